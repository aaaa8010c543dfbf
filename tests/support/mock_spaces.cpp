#include "mock_device.hpp"

#define KOKKOS_IMPL_PUBLIC_INCLUDE
#include <impl/Kokkos_ExecSpaceManager.hpp>
#undef KOKKOS_IMPL_PUBLIC_INCLUDE

#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
#include <deque>
#include <limits>
#include <list>
#include <map>
#include <mutex>
#include <stdexcept>
#include <utility>

namespace selvage::test {

struct MockDevice::Stream {
  std::deque<std::function<void()>> queue;
  std::int64_t ended = 0;
  std::vector<std::function<void()>>* captured = nullptr;
};

namespace {

struct Hardware {
  std::recursive_mutex mutex;
  std::map<std::byte*, std::size_t> payloads;
  std::list<std::shared_ptr<MockDevice::Stream>> streams{std::make_shared<MockDevice::Stream>()};
  int openings = 0;
};

Hardware& hardware() {
  static auto* const only = new Hardware;
  return *only;
}

/// Lets the host touch the device's memory, for as long as it lives.
class OpenMemory {
 public:
  OpenMemory() {
    if (hardware().openings++ == 0) protect(PROT_READ | PROT_WRITE);
  }
  OpenMemory(OpenMemory const&) = delete;
  OpenMemory& operator=(OpenMemory const&) = delete;
  ~OpenMemory() {
    if (--hardware().openings == 0) protect(PROT_NONE);
  }

 private:
  static void protect(int access) {
    for (auto const& [address, bytes] : hardware().payloads) mprotect(address, bytes, access);
  }

  std::scoped_lock<std::recursive_mutex> lock_{hardware().mutex};
};

void drain(MockDevice::Stream& stream,
           std::int64_t until = std::numeric_limits<std::int64_t>::max()) {
  std::scoped_lock const lock(hardware().mutex);
  if (stream.captured != nullptr)
    throw std::runtime_error("a stream was fenced during its capture");
  if (stream.queue.empty()) return;
  OpenMemory const open;
  for (; !stream.queue.empty() && stream.ended < until; ++stream.ended) {
    auto const work = std::move(stream.queue.front());
    stream.queue.pop_front();
    work();
  }
}

// The newest stream goes first, since tests tend to make the dependent one last.
void drain_all() {
  std::scoped_lock const lock(hardware().mutex);
  for (auto const& stream : hardware().streams) drain(*stream);
}

std::size_t page_bytes() { return static_cast<std::size_t>(sysconf(_SC_PAGESIZE)); }

// Registered so that Kokkos::fence covers the mock streams too.
int const registered = Kokkos::Impl::initialize_space_factory<MockDevice>("900_MockDevice");

}  // namespace

void* MockMemory::allocate(char const* label, std::size_t bytes, std::size_t payload) {
  void* const pages = mmap(nullptr, page_bytes() + payload, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) throw std::runtime_error("MockMemory is exhausted");
  std::byte* const start = static_cast<std::byte*>(pages) + page_bytes();
  std::memset(start, 0xA5, payload);

  std::scoped_lock const lock(hardware().mutex);
  hardware().payloads[start] = payload;
  if (hardware().openings == 0) mprotect(start, payload, PROT_NONE);
  std::byte* const address = start - (bytes - payload);
  Kokkos::Tools::allocateData(Kokkos::Tools::make_space_handle(name()), label, address, payload);
  return address;
}

void MockMemory::deallocate(char const* label, void* address, std::size_t bytes,
                            std::size_t payload) {
  std::scoped_lock const lock(hardware().mutex);
  drain_all();
  Kokkos::Tools::deallocateData(Kokkos::Tools::make_space_handle(name()), label, address, payload);
  std::byte* const start = static_cast<std::byte*>(address) + (bytes - payload);
  hardware().payloads.erase(start);
  munmap(start - page_bytes(), page_bytes() + payload);
}

MockDevice::MockDevice() {
  std::scoped_lock const lock(hardware().mutex);
  stream_ = hardware().streams.back();
}

MockDevice MockDevice::on_new_stream() {
  std::scoped_lock const lock(hardware().mutex);
  MockDevice device;
  device.stream_ = hardware().streams.emplace_front(std::make_shared<Stream>());
  return device;
}

void MockDevice::enqueue(std::function<void()> work) const {
  std::scoped_lock const lock(hardware().mutex);
  if (stream_->captured != nullptr) return stream_->captured->push_back(std::move(work));
  stream_->queue.push_back(std::move(work));
}

MockDevice::Mark MockDevice::mark() const {
  std::scoped_lock const lock(hardware().mutex);
  return {stream_, stream_->ended + std::ssize(stream_->queue)};
}

bool MockDevice::Mark::is_passed() const {
  std::scoped_lock const lock(hardware().mutex);
  return stream->ended >= position;
}

void MockDevice::Mark::reach() const { drain(*stream, position); }

std::vector<std::function<void()>> MockDevice::capture(
    std::function<void()> const& sequence) const {
  std::vector<std::function<void()>> work;
  stream_->captured = &work;
  std::shared_ptr<void> const at_exit(nullptr, [&](void*) { stream_->captured = nullptr; });
  sequence();
  return work;
}

void MockDevice::fence(std::string const& label) const {
  Kokkos::Tools::Experimental::Impl::profile_fence_event<MockDevice>(
      label, Kokkos::Tools::Experimental::Impl::DirectFenceIDHandle{impl_instance_id()},
      [&] { drain(*stream_); });
}

bool MockDevice::is_idle() const {
  std::scoped_lock const lock(hardware().mutex);
  return stream_->queue.empty();
}

void MockDevice::run_now(std::function<void()> const& work) {
  OpenMemory const open;
  drain_all();
  work();
}

void MockDevice::impl_static_fence(std::string const& /*label*/) { drain_all(); }

}  // namespace selvage::test
