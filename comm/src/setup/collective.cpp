#include <selvage/comm/detail/setup/collective.hpp>
#include <selvage/core/detail/hash.hpp>
#include <selvage/core/error.hpp>

#include <exception>
#include <new>
#include <string_view>

namespace selvage::detail {
namespace {

std::string text_of(Communicator const& comm, int rank, std::string_view own) {
  auto const letters = comm.all_gather(comm.rank() == rank ? own : std::string_view());
  return {letters.begin(), letters.end()};
}

}  // namespace

void on_all_or_none(Communicator const& comm, std::function<void()> const& step) {
  std::exception_ptr thrown;
  std::string message;
  try {
    step();
  } catch (Error const& error) {
    thrown = std::current_exception();
    message = error.what();
  } catch (std::bad_alloc const&) {
    message = concatenate("out of memory on rank ", comm.rank());
  } catch (std::exception const& error) {
    message = concatenate(error.what(), " (on rank ", comm.rank(), ')');
  }

  int const first = comm.min(thrown || !message.empty() ? comm.rank() : comm.size());
  if (first == comm.size()) return;
  std::string const agreed = text_of(comm, first, message);
  // A rank that met the same error keeps its own, which may be of a class that says more.
  if (thrown && message == agreed) std::rethrow_exception(thrown);
  throw Error(agreed);
}

void require_agreement(Communicator const& comm, char const* call, std::string const& description) {
  Hash hash;
  for (char const letter : description) hash.add(letter);
  if (comm.min(hash.value()) == comm.max(hash.value())) return;

  std::string const first = text_of(comm, 0, description);
  int const other = comm.min(description == first ? comm.size() : comm.rank());
  fail(call, ": ranks disagree. Rank 0 has ", first, ", but rank ", other, " has ",
       text_of(comm, other, description));
}

}  // namespace selvage::detail
