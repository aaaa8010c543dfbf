#include "partial_file.hpp"

#include <selvage/core/error.hpp>

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cmath>
#include <cstdint>
#include <fstream>
#include <iomanip>
#include <random>
#include <string>
#include <system_error>
#include <utility>

namespace selvage::detail::io {
namespace {

namespace fs = std::filesystem;

constexpr int random_digits = 8;

[[noreturn]] void refuse_for(int number, char const* doing) {
  fail("cannot ", doing, ": ", std::generic_category().message(number));
}

/// A link keeps pointing where it did, so it is that file which is replaced.
fs::path replaceable(fs::path const& given) {
  if (!given.has_filename()) fail("that is no name for a file");
  fs::path target = fs::absolute(given);
  if (fs::file_status const found = fs::status(target); fs::exists(found)) {
    if (!fs::is_regular_file(found))
      fail(fs::is_directory(found) ? "it is a folder" : "it is not a plain file");
    if (access(target.c_str(), W_OK) != 0) refuse_for(errno, "replace it");
  }
  while (fs::is_symlink(target)) target = target.parent_path() / fs::read_symlink(target);
  return target;
}

std::string partial_prefix(fs::path const& target) {
  return target.filename().string() + ".partial-";
}

void remove_leftovers(fs::path const& target) {
  std::string const prefix = partial_prefix(target);
  std::error_code ignored;
  for (auto const& entry : fs::directory_iterator(target.parent_path(), ignored)) {
    std::string const name = entry.path().filename().string();
    if (name.starts_with(prefix) && name.size() == prefix.size() + random_digits &&
        name.find_first_not_of("0123456789abcdef", prefix.size()) == std::string::npos)
      fs::remove(entry, ignored);
  }
}

}  // namespace

// Two runs that save under one name at once must not write into one file.
PartialFile::PartialFile(fs::path target)
    : target_(std::move(target)),
      path_(target_.parent_path() / concatenate(partial_prefix(target_), std::hex,
                                                std::setfill('0'), std::setw(random_digits),
                                                std::uint32_t{std::random_device()()})) {
  remove_leftovers(target_);
  int const file = ::open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (file < 0) refuse_for(errno, "make it");
  close(file);
}

// Once the other constructor has ended, a failure here removes the file.
PartialFile::PartialFile(fs::path const& target, FileBytes const& bytes)
    : PartialFile(replaceable(target)) {
  // Some file systems have no permissions, or no sizes.
  std::error_code ignored;
  if (fs::exists(target_)) fs::permissions(path_, fs::status(target_).permissions(), ignored);
  if (fs::space_info const room = fs::space(path_, ignored);
      room.capacity > 0 && static_cast<double>(room.available) < bytes.all)
    fail("No space left on device: it needs ", std::ceil(bytes.all / 0x1p20), " MiB, but ",
         room.available >> 20U, " MiB are free");

  // HDF5 cannot close a file whose own tables it fails to write, and a quota shows only on writing.
  std::ofstream trial(path_);
  std::string const zeros(1 << 16, '\0');
  while (trial && static_cast<double>(trial.tellp()) < bytes.skeleton) trial << zeros;
  trial.close();
  if (!trial) refuse_for(errno, "write it");
  fs::resize_file(path_, static_cast<std::uintmax_t>(bytes.all));
}

PartialFile::~PartialFile() {
  std::error_code ignored;
  fs::remove(path_, ignored);
}

void PartialFile::commit(bool sync) const {
  fs::rename(path_, target_);
  if (sync && access(target_.parent_path().c_str(), R_OK) == 0) sync_to_disk(target_.parent_path());
}

void sync_to_disk(fs::path const& path) {
  int const file = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) refuse_for(errno, "open it");
  int const failure = fsync(file) == 0 ? 0 : errno;
  close(file);
  // That is how a file system says that it has nothing to wait for.
  if (failure != 0 && failure != EINVAL) refuse_for(failure, "write it to the disk");
}

}  // namespace selvage::detail::io
