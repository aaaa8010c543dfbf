#include <selvage/comm/buffers.hpp>
#include <selvage/comm/detail/transport/mpi_support.hpp>

#include <cstdlib>
#include <string_view>

namespace selvage {

BufferChoice choose_buffers(Buffers wanted) {
  return detail::choose_buffers(wanted, std::getenv("SELVAGE_BUFFERS"),
                                detail::mpi_reads_device_memory());
}

BufferChoice detail::choose_buffers(Buffers wanted, char const* variable, Answer answer) {
  std::string asker = "the .buffers option";
  if (std::string_view const text = variable != nullptr ? variable : "";
      wanted == Buffers::automatic && !text.empty()) {
    if (text != "direct" && text != "staged")
      fail("selvage: SELVAGE_BUFFERS is \"", text, "\", but may only be direct or staged");
    wanted = text == "direct" ? Buffers::direct : Buffers::staged;
    asker = "SELVAGE_BUFFERS";
  }
  if (wanted == Buffers::direct && answer == Answer::no)
    fail("selvage: ", asker,
         " asks for direct buffers, but MPI says that it cannot read device memory");
  if (wanted != Buffers::automatic) return {wanted == Buffers::direct, asker + " asks for it"};
  if (answer == Answer::unknown)
    return {false, "MPI does not say whether it can read device memory"};
  return {answer == Answer::yes,
          concatenate("MPI says that it ", answer == Answer::yes ? "can" : "cannot",
                      " read device memory")};
}

}  // namespace selvage
