#include "hdf5/handle.hpp"

#include <selvage/core/error.hpp>

#include <cerrno>
#include <string>
#include <system_error>

namespace selvage::detail::hdf5 {
namespace {

/// HDF5's text goes on after a colon with its innards, among which may be the system's message.
std::string_view cause_in(std::string_view text) {
  constexpr std::string_view of_system = "error message = '";
  if (std::size_t const at = text.find(of_system); at != std::string_view::npos) {
    text.remove_prefix(at + of_system.size());
    return text.substr(0, text.find('\''));
  }
  if (text.find("checksum") != std::string_view::npos)
    return "it is damaged, since a checksum differs";
  return text.substr(0, text.find(':'));
}

/// The deepest entry of the stack has the cause.
herr_t note_cause(unsigned depth, H5E_error2_t const* entry, void* result) {
  auto& cause = *static_cast<std::string*>(result);
  if (entry->min_num == H5E_NOTHDF5) {
    cause = "it is not an HDF5 file";
  } else if (entry->min_num == H5E_TRUNCATED) {
    cause = "it is cut short";
  } else if (depth == 0 && entry->desc != nullptr) {
    cause = cause_in(entry->desc);
  }
  return 0;
}

}  // namespace

Quiet::Quiet() : restores_(H5Eget_auto2(H5E_DEFAULT, &handler_, &argument_) >= 0) {
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  errno = 0;
}

Quiet::~Quiet() {
  if (restores_) H5Eset_auto2(H5E_DEFAULT, handler_, argument_);
}

void refuse(std::string_view doing, std::string_view object) {
  int const number = errno;
  std::string cause = "HDF5 gives no reason";
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, note_cause, &cause);
  H5Eclear2(H5E_DEFAULT);
  // MPI-IO reports these as any other failure.
  if (number == ENOSPC || number == EDQUOT || number == EFBIG || number == EIO)
    cause = std::generic_category().message(number);
  fail("cannot ", doing, object.empty() ? "" : " ", object, ": ", cause);
}

Handle::~Handle() {
  if (id_ < 0) return;
  // MPI_Finalize closes every identifier, and a Checkpoint may outlive it.
  Quiet const quiet;
  H5Idec_ref(id_);
}

Handle text_type(std::size_t bytes, H5T_cset_t letters) {
  Handle type(H5Tcopy(H5T_C_S1));
  checked(H5Tset_size(type, bytes));
  checked(H5Tset_strpad(type, H5T_STR_NULLPAD));
  checked(H5Tset_cset(type, letters));
  return type;
}

}  // namespace selvage::detail::hdf5
