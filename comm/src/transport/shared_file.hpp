#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace selvage::detail {

/// A file in memory that processes on one node share. Its start is mapped, and the rest is reached
/// by `read` and `write`.
///
/// It has no name in any file system, so it ends with the last process that has it, however that
/// ends. It starts as zeros, and takes memory only where it is touched.
class SharedFile {
 public:
  /// How other processes find it.
  struct Handle {
    std::int64_t process = 0;
    std::int64_t descriptor = -1;
    std::uint64_t device = 0;
    std::uint64_t inode = 0;
  };

  SharedFile() = default;
  SharedFile(SharedFile const&) = delete;
  SharedFile& operator=(SharedFile const&) = delete;
  ~SharedFile();

  /// The longest that this process may make one.
  static std::int64_t longest();

  // None of these three throws. `map` is false if it or the step before it has failed.
  Handle create(std::int64_t mapped_bytes);
  void open(Handle const& handle);
  bool map(std::int64_t mapped_bytes);

  std::byte* mapping() const { return mapping_.data(); }

  /// Takes the pages of a part of the mapping now. False if there are none, when touching it would
  /// end the process.
  bool commit(std::int64_t offset, std::int64_t bytes) const;

  void write(std::int64_t offset, std::span<std::byte const> bytes) const;
  void read(std::int64_t offset, std::span<std::byte> bytes) const;
  /// Gives whole pages back to the system.
  void erase(std::int64_t offset, std::int64_t bytes) const;

 private:
  int descriptor_ = -1;
  std::span<std::byte> mapping_;
};

}  // namespace selvage::detail
