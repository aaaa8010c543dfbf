#pragma once

#include <selvage/core/range.hpp>

#include <filesystem>

namespace selvage::detail::io {

/// Has the disk take what has been written while a rank copies the rest, so that less is left to
/// wait for. It changes no result, and so does nothing where it cannot.
class Writeback {
 public:
  Writeback() = default;
  explicit Writeback(std::filesystem::path const& path);
  Writeback(Writeback const&) = delete;
  Writeback& operator=(Writeback const&) = delete;
  ~Writeback();

  void start(Range bytes) const;

 private:
  int file_ = -1;
};

}  // namespace selvage::detail::io
