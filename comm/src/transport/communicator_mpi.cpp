#include "transport/mailboxes.hpp"
#include "transport/mpi_check.hpp"

#include <selvage/comm/communicator.hpp>
#include <selvage/comm/detail/transport/transport.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <optional>

namespace selvage {

using detail::check_mpi;

struct Communicator::State {
  static constexpr int word_bits = 64;

  MPI_Comm duplicate = MPI_COMM_NULL;
  std::array<std::uint64_t, detail::MessageTag::count / word_bits> tags_in_use{};
  std::optional<std::shared_ptr<detail::Mailboxes>> mailboxes;

  State() = default;
  State(State const&) = delete;
  State& operator=(State const&) = delete;
  ~State() {
    if (duplicate != MPI_COMM_NULL && detail::mpi_is_running()) MPI_Comm_free(&duplicate);
  }
};

Communicator::Communicator(MPI_Comm ranks) : state_(std::make_shared<State>()) {
  detail::require_mpi("selvage::Communicator");
  if (ranks == MPI_COMM_NULL) detail::fail("selvage::Communicator: MPI_COMM_NULL has no ranks");
  int between_groups = 0;
  MPI_Comm_test_inter(ranks, &between_groups);
  if (between_groups != 0) detail::fail("selvage::Communicator: not for an intercommunicator");

  check_mpi("MPI_Comm_dup", MPI_Comm_dup(ranks, &state_->duplicate));
  MPI_Comm_set_errhandler(native(), MPI_ERRORS_RETURN);
  MPI_Comm_rank(native(), &rank_);
  MPI_Comm_size(native(), &size_);
}

MPI_Comm Communicator::native() const {
  detail::require_mpi("selvage::Communicator");
  return state_->duplicate;
}

Communicator Communicator::world() {
  detail::require_mpi("selvage::Communicator::world");
  // Never destroyed, because a static object's destructor may be what calls MPI_Finalize.
  static Communicator const* const shared = [] {
    auto const* const comm = new Communicator(MPI_COMM_WORLD);
    // MPI_Finalize starts by deleting the attributes of MPI_COMM_SELF: the last chance to free it.
    auto const release = [](MPI_Comm, int, void* state, void*) {
      static_cast<State*>(state)->mailboxes.reset();
      return MPI_Comm_free(&static_cast<State*>(state)->duplicate);
    };
    int key = MPI_KEYVAL_INVALID;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, release, &key, nullptr);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, comm->state_.get());
    MPI_Comm_free_keyval(&key);
    return comm;
  }();
  return *shared;
}

Communicator Communicator::on_this_node() const {
  MPI_Comm node = MPI_COMM_NULL;
  check_mpi("MPI_Comm_split_type",
            MPI_Comm_split_type(native(), MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node));
  Communicator const duplicate(node);
  MPI_Comm_free(&node);
  return duplicate;
}

void Communicator::barrier() const { check_mpi("MPI_Barrier", MPI_Barrier(native())); }

template <class Wide>
Wide Communicator::all_reduce(Wide value, detail::Reduction how) const {
  MPI_Datatype type = std::is_signed_v<Wide> ? MPI_INT64_T : MPI_UINT64_T;
  if (std::is_floating_point_v<Wide>) type = MPI_DOUBLE;
  MPI_Op operation = how == detail::Reduction::min ? MPI_MIN : MPI_MAX;
  if (how == detail::Reduction::sum) operation = MPI_SUM;
  check_mpi("MPI_Allreduce", MPI_Allreduce(MPI_IN_PLACE, &value, 1, type, operation, native()));
  return value;
}

template double Communicator::all_reduce(double, detail::Reduction) const;
template std::int64_t Communicator::all_reduce(std::int64_t, detail::Reduction) const;
template std::uint64_t Communicator::all_reduce(std::uint64_t, detail::Reduction) const;

std::vector<int> Communicator::gather_counts(std::size_t count) const {
  std::vector<std::uint64_t> counts(size_, count);
  check_mpi("MPI_Allgather", MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, counts.data(), 1,
                                           MPI_UINT64_T, native()));
  auto const total = std::accumulate(counts.begin(), counts.end(), std::uint64_t{0});
  if (total > std::numeric_limits<int>::max())
    detail::fail("selvage::Communicator::all_gather: ", total, " values; the limit is 2^31 - 1");
  return {counts.begin(), counts.end()};
}

void Communicator::gather_bytes(void const* own, std::size_t element_bytes,
                                std::span<int const> counts, void* all) const {
  std::vector<int> starts(counts.size());
  std::exclusive_scan(counts.begin(), counts.end(), starts.begin(), 0);
  MPI_Datatype element = MPI_DATATYPE_NULL;
  MPI_Type_contiguous(static_cast<int>(element_bytes), MPI_BYTE, &element);
  MPI_Type_commit(&element);
  int const code = MPI_Allgatherv(own, counts[rank_], element, all, counts.data(), starts.data(),
                                  element, native());
  MPI_Type_free(&element);
  check_mpi("MPI_Allgatherv", code);
}

namespace detail {

std::shared_ptr<Mailboxes> mailboxes_of(Communicator const& comm) {
  auto& known = comm.state_->mailboxes;
  if (!known) {
    auto memory = NodeMemory::open(comm, Mailboxes::fixed_bytes);
    known = memory ? std::make_shared<Mailboxes>(std::move(memory)) : nullptr;
  }
  return *known;
}

// Ranks give tags back at different times, so a tag is free only if it is free on all.
MessageTag::MessageTag(Communicator const& comm) : comm_(comm) {
  auto& own = comm.state_->tags_in_use;
  auto anywhere = own;
  check_mpi("MPI_Allreduce", MPI_Allreduce(MPI_IN_PLACE, anywhere.data(), std::ssize(anywhere),
                                           MPI_UINT64_T, MPI_BOR, comm.native()));
  auto const word = std::ranges::find_if(anywhere, [](std::uint64_t bits) { return ~bits != 0; });
  if (word == anywhere.end())
    fail("selvage: a Communicator allows ", count, " exchange objects at a time, and has them");
  auto const index = static_cast<int>(word - anywhere.begin());
  int const bit = std::countr_one(*word);
  own[index] |= std::uint64_t{1} << bit;
  value_ = index * Communicator::State::word_bits + bit;
}

MessageTag::~MessageTag() {
  if (spoilt_) return;
  constexpr int bits = Communicator::State::word_bits;
  comm_.state_->tags_in_use[value_ / bits] &= ~(std::uint64_t{1} << value_ % bits);
}

}  // namespace detail
}  // namespace selvage
