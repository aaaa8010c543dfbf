#pragma once

// HDF5's identifiers as owners, and its failures as Errors.

#include <hdf5.h>

#include <bit>
#include <cstdint>
#include <string_view>
#include <type_traits>
#include <utility>

namespace selvage::detail::hdf5 {

static_assert(std::endian::native == std::endian::little,
              "checksums are of the bytes in the file, which are little-endian");

/// Keeps HDF5 from printing its stack, and then gives the application its own handler back.
class Quiet {
 public:
  Quiet();
  Quiet(Quiet const&) = delete;
  Quiet& operator=(Quiet const&) = delete;
  ~Quiet();

 private:
  H5E_auto2_t handler_ = nullptr;
  void* argument_ = nullptr;
  bool restores_;
};

/// Throws for the call that has just failed. `doing` follows "cannot", and `object` follows that.
[[noreturn]] void refuse(std::string_view doing, std::string_view object);

template <class Result>
Result checked(Result result, std::string_view doing = "call HDF5", std::string_view object = {}) {
  if (result < 0) refuse(doing, object);
  return result;
}

/// Any kind of identifier.
class Handle {
 public:
  Handle() = default;
  explicit Handle(hid_t id, std::string_view doing = "call HDF5", std::string_view object = {})
      : id_(checked(id, doing, object)) {}

  Handle(Handle&& other) noexcept : id_(other.release()) {}
  Handle& operator=(Handle&& other) noexcept {
    std::swap(id_, other.id_);
    return *this;
  }
  ~Handle();

  operator hid_t() const { return id_; }
  hid_t release() { return std::exchange(id_, H5I_INVALID_HID); }

 private:
  hid_t id_ = H5I_INVALID_HID;
};

template <class T>
hid_t type_of() {
  if constexpr (std::is_same_v<T, double>) {
    return H5T_IEEE_F64LE;
  } else if constexpr (std::is_same_v<T, std::uint64_t>) {
    return H5T_STD_U64LE;
  } else {
    static_assert(std::is_same_v<T, std::int32_t> || std::is_same_v<T, std::int64_t>);
    return sizeof(T) == sizeof(std::int32_t) ? H5T_STD_I32LE : H5T_STD_I64LE;
  }
}

Handle text_type(std::size_t bytes, H5T_cset_t letters);

}  // namespace selvage::detail::hdf5
