#include "transport/shared_file.hpp"

#include <selvage/core/error.hpp>

#ifdef __linux__
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>
#endif

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <limits>
#include <system_error>
#include <utility>

namespace selvage::detail {

#ifdef __linux__

namespace {

template <class Byte, class Call>
void transfer_all(Call const& call, int descriptor, std::int64_t offset, std::span<Byte> bytes) {
  while (!bytes.empty()) {
    ssize_t const done = call(descriptor, bytes.data(), bytes.size(), offset);
    if (done < 0 && errno == EINTR) continue;
    if (done <= 0)
      fail("selvage: a message through shared memory failed: ",
           std::generic_category().message(errno));
    offset += done;
    bytes = bytes.subspan(done);
  }
}

}  // namespace

SharedFile::~SharedFile() {
  if (!mapping_.empty()) munmap(mapping_.data(), mapping_.size());
  if (descriptor_ >= 0) close(descriptor_);
}

std::int64_t SharedFile::longest() {
  rlimit most{};
  getrlimit(RLIMIT_FSIZE, &most);
  return static_cast<std::int64_t>(
      std::min<rlim_t>(most.rlim_cur, std::numeric_limits<off_t>::max()));
}

// MPI's shared windows will not do: freeing one waits for every rank, and they live in /dev/shm,
// which is small in a container and kills a process that overruns it.
SharedFile::Handle SharedFile::create(std::int64_t mapped_bytes) {
  descriptor_ = memfd_create("selvage", MFD_CLOEXEC);
  struct stat status{};
  if (ftruncate(descriptor_, mapped_bytes) == 0 && fstat(descriptor_, &status) == 0)
    return {getpid(), descriptor_, status.st_dev, status.st_ino};
  close(std::exchange(descriptor_, -1));
  return {};
}

void SharedFile::open(Handle const& handle) {
  std::array<char, 64> path{};
  std::snprintf(path.data(), path.size(), "/proc/%d/fd/%d", static_cast<int>(handle.process),
                static_cast<int>(handle.descriptor));
  // In another process namespace, the same path may be some other file.
  struct stat status{};
  if (stat(path.data(), &status) == 0 && status.st_dev == handle.device &&
      status.st_ino == handle.inode)
    descriptor_ = ::open(path.data(), O_RDWR | O_CLOEXEC);
}

bool SharedFile::map(std::int64_t mapped_bytes) {
  // The mapping must not take the address space that the application needs.
  rlimit most{};
  if (getrlimit(RLIMIT_AS, &most) != 0 || std::cmp_less(most.rlim_cur / 16, mapped_bytes))
    return false;
  void* const base =
      mmap(nullptr, mapped_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor_, 0);
  if (base == MAP_FAILED) return false;
  madvise(base, mapped_bytes, MADV_DONTDUMP);
  mapping_ = std::span(static_cast<std::byte*>(base), mapped_bytes);
  return true;
}

bool SharedFile::commit([[maybe_unused]] std::int64_t offset,
                        [[maybe_unused]] std::int64_t bytes) const {
#ifdef MADV_POPULATE_WRITE
  std::int64_t const into_page = offset % sysconf(_SC_PAGESIZE);
  // A kernel before 5.14 does not know the request.
  return madvise(mapping() + offset - into_page, bytes + into_page, MADV_POPULATE_WRITE) == 0 ||
         errno == EINVAL;
#else
  return true;
#endif
}

void SharedFile::write(std::int64_t offset, std::span<std::byte const> bytes) const {
  transfer_all(pwrite, descriptor_, offset, bytes);
}

void SharedFile::read(std::int64_t offset, std::span<std::byte> bytes) const {
  transfer_all(pread, descriptor_, offset, bytes);
}

void SharedFile::erase(std::int64_t offset, std::int64_t bytes) const {
  fallocate(descriptor_, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, offset, bytes);
}

#else

// Elsewhere no file can be mapped, so the other calls are never reached.
SharedFile::~SharedFile() = default;
std::int64_t SharedFile::longest() { return 0; }
SharedFile::Handle SharedFile::create(std::int64_t) { return {}; }
void SharedFile::open(Handle const&) {}
bool SharedFile::map(std::int64_t) { return false; }
bool SharedFile::commit(std::int64_t, std::int64_t) const { return false; }
void SharedFile::write(std::int64_t, std::span<std::byte const>) const {}
void SharedFile::read(std::int64_t, std::span<std::byte>) const {}
void SharedFile::erase(std::int64_t, std::int64_t) const {}

#endif

}  // namespace selvage::detail
