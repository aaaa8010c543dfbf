#pragma once

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <ostream>
#include <string>
#include <vector>

namespace selvage::test {

class MockDevice;

class MockMemory {
 public:
  using memory_space = MockMemory;
  using execution_space = MockDevice;
  using device_type = Kokkos::Device<MockDevice, MockMemory>;
  using size_type = std::size_t;
  using index_type = std::int64_t;

  static constexpr char const* name() { return "MockMemory"; }

  /// The last `payload` bytes are the device's. Kokkos keeps a header for the host before them.
  static void* allocate(char const* label, std::size_t bytes, std::size_t payload);
  static void* allocate(char const* label, std::size_t bytes) {
    return allocate(label, bytes, bytes);
  }
  static void* allocate(MockDevice const& /*exec*/, char const* label, std::size_t bytes,
                        std::size_t payload) {
    return allocate(label, bytes, payload);
  }

  /// Waits for every stream, as freeing does on a GPU.
  static void deallocate(char const* label, void* address, std::size_t bytes, std::size_t payload);
  static void deallocate(char const* label, void* address, std::size_t bytes) {
    deallocate(label, address, bytes, bytes);
  }
};

/// Memory that both the host and the mock device reach.
class MockPinned : public Kokkos::HostSpace {
 public:
  using memory_space = MockPinned;
  using device_type = Kokkos::Device<execution_space, MockPinned>;

  static constexpr char const* name() { return "MockPinned"; }
};

class MockDevice {
 public:
  using execution_space = MockDevice;
  using memory_space = MockMemory;
  using device_type = Kokkos::Device<MockDevice, MockMemory>;
  using array_layout = Kokkos::LayoutLeft;
  using size_type = std::size_t;
  using index_type = std::int64_t;
  using scratch_memory_space = Kokkos::ScratchMemorySpace<MockDevice>;

  struct Stream;

  /// The default stream.
  MockDevice();
  static MockDevice on_new_stream();

  static constexpr char const* name() { return "MockDevice"; }
  static int concurrency() { return 2048; }

  void enqueue(std::function<void()> work) const;
  void fence(std::string const& label = "MockDevice::fence") const;
  bool is_idle() const;

  /// A place in a stream, which is passed once the work before it has run.
  struct Mark {
    std::shared_ptr<Stream> stream;
    std::int64_t position;

    bool is_passed() const;
    /// Runs the stream up to here and no further.
    void reach() const;
  };

  Mark mark() const;
  Stream const* stream() const { return stream_.get(); }

  /// What `sequence` enqueues, which does not run. A fence meanwhile throws.
  std::vector<std::function<void()>> capture(std::function<void()> const& sequence) const;

  /// Runs `work` after all that the streams hold, with the device's memory open to it.
  static void run_now(std::function<void()> const& work);

  friend bool operator==(MockDevice const&, MockDevice const&) = default;

  // What Kokkos asks of a backend.
  static void print_configuration(std::ostream& /*out*/, bool /*verbose*/ = false) {}
  static void impl_initialize(Kokkos::InitializationSettings const& /*settings*/) {}
  static void impl_finalize() {}
  static bool impl_is_initialized() { return true; }
  static void impl_static_fence(std::string const& label);
  static std::uint32_t impl_instance_id() { return 1; }

 private:
  std::shared_ptr<Stream> stream_;
};

}  // namespace selvage::test
