#pragma once

#include <filesystem>

namespace selvage::detail::io {

/// No fewer than a file will have.
struct FileBytes {
  double skeleton;  ///< without the ranks' values
  double all;
};

/// A new file beside a target, which takes the target's name only once it is complete. One rank
/// has it. It is removed unless it is committed, or by the next of that target if the run is
/// killed.
class PartialFile {
 public:
  /// Throws at once if the target cannot be replaced, or if there is no room for `bytes`.
  PartialFile(std::filesystem::path const& target, FileBytes const& bytes);
  PartialFile(PartialFile const&) = delete;
  PartialFile& operator=(PartialFile const&) = delete;
  ~PartialFile();

  /// It is absolute.
  std::filesystem::path const& path() const { return path_; }

  void commit(bool sync) const;

 private:
  explicit PartialFile(std::filesystem::path target);

  std::filesystem::path target_;
  std::filesystem::path path_;
};

/// Waits until the disk has what this node wrote to a file or a folder.
void sync_to_disk(std::filesystem::path const& path);

}  // namespace selvage::detail::io
