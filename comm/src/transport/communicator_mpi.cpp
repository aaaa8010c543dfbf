#include "transport/communicator_state.hpp"
#include "transport/leftovers.hpp"
#include "transport/mpi_check.hpp"

#include <selvage/comm/communicator.hpp>
#include <selvage/comm/detail/transport/all_or_none.hpp>

#include <atomic>
#include <bit>
#include <cmath>
#include <limits>
#include <mutex>
#include <new>
#include <numeric>

namespace selvage {
namespace detail {
CommunicatorState::CommunicatorState(MPI_Comm own) : to_retire{{own, 0}} { watch_for_strays(own); }

CommunicatorState::~CommunicatorState() {
  if (duplicate().comm == MPI_COMM_NULL || !mpi_is_running()) return;
  int size = 0;
  MPI_Comm_size(duplicate().comm, &size);
  size == 1 ? close() : retire(to_retire);
}

void CommunicatorState::close() noexcept {
  mailboxes.reset();
  free_duplicate(duplicate().comm);
}

CommunicatorState& state_of(Communicator const& comm) { return *comm.state_; }

}  // namespace detail

using detail::check_mpi;

Communicator::Communicator(MPI_Comm ranks) {
  detail::require_mpi("selvage::Communicator");
  if (ranks == MPI_COMM_NULL) detail::fail("selvage::Communicator: MPI_COMM_NULL has no ranks");
  int between_groups = 0;
  MPI_Comm_test_inter(ranks, &between_groups);
  if (between_groups != 0) detail::fail("selvage::Communicator: not for an intercommunicator");

  MPI_Comm duplicate = MPI_COMM_NULL;
  check_mpi("MPI_Comm_dup", MPI_Comm_dup(ranks, &duplicate));
  MPI_Comm_set_errhandler(duplicate, MPI_ERRORS_RETURN);
  MPI_Comm_rank(duplicate, &rank_);
  MPI_Comm_size(duplicate, &size_);

  detail::free_retired(duplicate);

  // `on_all_or_none` needs the state, so this takes a vote of its own.
  static std::atomic<std::int64_t> made = 0;
  struct {
    std::int64_t first_short;
    std::int64_t minus_first_tag;
    std::int64_t minus_number;
  } least{size_, -detail::MessageTag::after_latest(), rank_ == 0 ? -++made : 0};
  try {
    state_ = std::make_shared<detail::CommunicatorState>(duplicate);
  } catch (std::bad_alloc const&) {
    least.first_short = rank_;
  }
  check_mpi("MPI_Allreduce",
            MPI_Allreduce(MPI_IN_PLACE, &least, 3, MPI_INT64_T, MPI_MIN, duplicate));
  if (least.first_short < size_) {
    state_ ? state_->close() : detail::free_duplicate(duplicate);
    detail::fail("selvage: out of memory on rank ", least.first_short);
  }
  state_->tags.next = static_cast<int>(-least.minus_first_tag);
  state_->duplicate().number = -least.minus_number;
}

MPI_Comm Communicator::native() const {
  detail::require_mpi("selvage::Communicator");
  return state_->duplicate().comm;
}

Communicator Communicator::world() {
  detail::require_mpi("selvage::Communicator::world");
  // Never destroyed, because a static object's destructor may be what calls MPI_Finalize.
  static Communicator const* shared = nullptr;
  static std::once_flag made;
  std::call_once(made, [] {
    shared = new Communicator(MPI_COMM_WORLD);
    detail::at_mpi_finalize([] {
      detail::CommunicatorState& state = *shared->state_;
      detail::discard_strays_until_all_end(state.duplicate().comm);
      detail::free_retired(state.duplicate().comm);
      state.close();
    });
  });
  return *shared;
}

Communicator Communicator::on_this_node() const {
  MPI_Comm node = MPI_COMM_NULL;
  detail::confirm_all_is_well(*this);
  check_mpi("MPI_Comm_split_type",
            MPI_Comm_split_type(native(), MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node));
  std::unique_ptr<MPI_Comm, int (*)(MPI_Comm*)> const owner(&node, MPI_Comm_free);
  return Communicator(node);
}

void Communicator::barrier() const {
  detail::confirm_all_is_well(*this);
  check_mpi("MPI_Barrier", MPI_Barrier(native()));
}

void Communicator::gather_bytes(void const* own, std::size_t count, std::size_t element_bytes,
                                detail::FunctionRef<void*(std::size_t)> make_room) const {
  detail::on_all_or_none(*this, [&] {
    std::vector<std::uint64_t> wide_counts(size_, count);
    detail::confirm_all_is_well(*this);
    check_mpi("MPI_Allgather", MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, wide_counts.data(),
                                             1, MPI_UINT64_T, native()));
    auto const total = std::accumulate(wide_counts.begin(), wide_counts.end(), std::uint64_t{0});
    if (total > std::numeric_limits<int>::max())
      detail::fail("selvage::Communicator::all_gather: ", total, " values; the limit is 2^31 - 1");
    std::vector<int> const counts(wide_counts.begin(), wide_counts.end());
    std::vector<int> starts(size_);
    std::exclusive_scan(counts.begin(), counts.end(), starts.begin(), 0);
    void* const all = make_room(total);

    detail::confirm_all_is_well(*this);
    MPI_Datatype element = MPI_DATATYPE_NULL;
    MPI_Type_contiguous(static_cast<int>(element_bytes), MPI_BYTE, &element);
    MPI_Type_commit(&element);
    int const code = MPI_Allgatherv(own, counts[rank_], element, all, counts.data(), starts.data(),
                                    element, native());
    MPI_Type_free(&element);
    check_mpi("MPI_Allgatherv", code);
  });
}

}  // namespace selvage
