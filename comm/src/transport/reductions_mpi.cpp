#include "transport/communicator_state.hpp"
#include "transport/mpi_check.hpp"

#include <selvage/comm/communicator.hpp>

#include <algorithm>
#include <vector>

namespace selvage {

namespace {

using detail::check_mpi;
using detail::WordOp;

MPI_Datatype type_for(WordOp op) {
  if (op == WordOp::least) return MPI_INT64_T;
  return op == WordOp::add_doubles ? MPI_DOUBLE : MPI_UINT64_T;  // which may wrap round
}

MPI_Op operation_for(WordOp op) { return op == WordOp::least ? MPI_MIN : MPI_SUM; }

// NOLINTNEXTLINE(readability-non-const-parameter): MPI fixes the signature
void keep_first_rows(void* others, void* kept, int* rows, MPI_Datatype* row_type) {
  int bytes = 0;
  MPI_Type_size(*row_type, &bytes);
  std::size_t const length = bytes / sizeof(std::int64_t);
  for (int r = 0; r < *rows; ++r) {
    std::span const other(static_cast<std::int64_t const*>(others) + r * length, length);
    std::span const own(static_cast<std::int64_t*>(kept) + r * length, length);
    if (std::ranges::lexicographical_compare(other, own)) std::ranges::copy(other, own.begin());
  }
}

int reduce_to_first_row(std::span<std::int64_t> words, MPI_Comm ranks) {
  MPI_Datatype row = MPI_DATATYPE_NULL;
  MPI_Op first = MPI_OP_NULL;
  MPI_Type_contiguous(static_cast<int>(words.size()), MPI_INT64_T, &row);
  MPI_Type_commit(&row);
  MPI_Op_create(keep_first_rows, 1, &first);
  int const code = MPI_Allreduce(MPI_IN_PLACE, words.data(), 1, row, first, ranks);
  MPI_Op_free(&first);
  MPI_Type_free(&row);
  return code;
}

// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): it cannot follow a request between calls
class Request final : public detail::WordsInFlight {
 public:
  Request(Communicator const& comm, std::span<std::int64_t const> words, WordOp op)
      : comm_(comm), words_(words.begin(), words.end()) {
    check_mpi("MPI_Iallreduce",
              MPI_Iallreduce(MPI_IN_PLACE, words_.data(), static_cast<int>(words_.size()),
                             type_for(op), operation_for(op), comm.native(), &request_));
  }

  Request(Request const&) = delete;
  Request& operator=(Request const&) = delete;

  ~Request() override {
    if (request_ != MPI_REQUEST_NULL && detail::mpi_is_running())
      MPI_Wait(&request_, MPI_STATUS_IGNORE);
  }

  bool test() override {
    int done = 1;
    if (is_pending()) check_mpi("MPI_Test", MPI_Test(&request_, &done, MPI_STATUS_IGNORE));
    return done != 0;
  }

  std::span<std::int64_t const> wait() override {
    if (is_pending()) check_mpi("MPI_Wait", MPI_Wait(&request_, MPI_STATUS_IGNORE));
    return words_;
  }

 private:
  bool is_pending() const {
    if (request_ != MPI_REQUEST_NULL) detail::require_mpi("selvage::PendingReduction");
    return request_ != MPI_REQUEST_NULL;
  }

  Communicator comm_;
  std::vector<std::int64_t> words_;
  MPI_Request request_ = MPI_REQUEST_NULL;
};
// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)

}  // namespace

void Communicator::reduce_words(std::span<std::int64_t> words, WordOp op) const {
  detail::confirm_all_is_well(*this);
  MPI_Comm ranks = native();
  if (size_ == 1 || words.empty()) return;
  check_mpi("MPI_Allreduce",
            op == WordOp::first_row
                ? reduce_to_first_row(words, ranks)
                : MPI_Allreduce(MPI_IN_PLACE, words.data(), static_cast<int>(words.size()),
                                type_for(op), operation_for(op), ranks));
}

std::shared_ptr<detail::WordsInFlight> Communicator::start_words(
    std::span<std::int64_t const> words, WordOp op) const {
  return std::make_shared<Request>(*this, words, op);
}

}  // namespace selvage
