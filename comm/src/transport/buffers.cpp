#include <selvage/comm/buffers.hpp>
#include <selvage/comm/detail/transport/mpi_support.hpp>

#include <cstdlib>
#include <string_view>

namespace selvage {

BufferChoice choose_buffers(Buffers wanted) {
  return detail::choose_buffers(wanted, std::getenv("SELVAGE_BUFFERS"),
                                detail::mpi_reads_device_memory());
}

bool detail::may_use_ucx_without_gpus(std::string_view mappings, char const* pml) {
  auto const has = [](std::string_view text, char const* part) {
    return text.find(part) != std::string_view::npos;
  };
  // Open MPI takes a list of components, or after a ^ those to leave out.
  std::string_view const named = pml != nullptr ? pml : "";
  bool const is_ruled_out = !named.empty() && has(named, "ucx") == named.starts_with('^');
  return !is_ruled_out && has(mappings, "/libucp.") && !has(mappings, "/libuct_cuda") &&
         !has(mappings, "/libuct_rocm");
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
  if (answer == Answer::doubtful)
    return {false, "MPI says that it can read device memory, but its UCX has no module for that"};
  if (answer == Answer::no) return {false, "MPI says that it cannot read device memory"};
  return {true, "MPI says that it can read device memory"};
}

}  // namespace selvage
