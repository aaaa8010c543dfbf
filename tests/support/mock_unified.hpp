#pragma once

// The mock device with memory that the host reaches, as a GH200's or an MI300A's. Its kernels do
// not reach the host's ordinary memory, and the host does not reach its plain allocations.

#include "mock_device.hpp"

namespace selvage::test {

class MockUnified;

class MockUnifiedMemory : public Kokkos::HostSpace {
 public:
  using memory_space = MockUnifiedMemory;
  using execution_space = MockUnified;
  using device_type = Kokkos::Device<MockUnified, MockUnifiedMemory>;

  static constexpr char const* name() { return "MockUnifiedMemory"; }
};

class MockUnified : public MockDevice {
 public:
  using execution_space = MockUnified;
  using memory_space = MockUnifiedMemory;
  using device_type = Kokkos::Device<MockUnified, MockUnifiedMemory>;

  static constexpr char const* name() { return "MockUnified"; }
};

}  // namespace selvage::test

template <>
struct Kokkos::Tools::Experimental::DeviceTypeTraits<selvage::test::MockUnified>
    : DeviceTypeTraits<selvage::test::MockDevice> {};

template <>
struct Kokkos::Impl::MemorySpaceAccess<Kokkos::HostSpace, selvage::test::MockUnifiedMemory>
    : selvage::test::MockAccess<true> {};

template <>
struct Kokkos::Impl::MemorySpaceAccess<selvage::test::MockUnifiedMemory, Kokkos::HostSpace>
    : selvage::test::MockAccess<false> {};

template <class Exec>
struct Kokkos::Impl::DeepCopy<selvage::test::MockUnifiedMemory, Kokkos::HostSpace, Exec>
    : selvage::test::MockCopy<Exec> {
  using selvage::test::MockCopy<Exec>::MockCopy;
};

template <class Exec>
struct Kokkos::Impl::DeepCopy<Kokkos::HostSpace, selvage::test::MockUnifiedMemory, Exec>
    : selvage::test::MockCopy<Exec> {
  using selvage::test::MockCopy<Exec>::MockCopy;
};

template <class Exec>
struct Kokkos::Impl::DeepCopy<selvage::test::MockUnifiedMemory, selvage::test::MockUnifiedMemory,
                              Exec> : selvage::test::MockCopy<Exec> {
  using selvage::test::MockCopy<Exec>::MockCopy;
};

template <>
struct Kokkos::Impl::ZeroMemset<selvage::test::MockUnified>
    : ZeroMemset<selvage::test::MockDevice> {
  using ZeroMemset<selvage::test::MockDevice>::ZeroMemset;
};

template <class Functor, class... Properties>
class Kokkos::Impl::ParallelFor<Functor, Kokkos::RangePolicy<Properties...>,
                                selvage::test::MockUnified>
    : public ParallelFor<Functor, Kokkos::RangePolicy<Properties...>, selvage::test::MockDevice> {
 public:
  using ParallelFor<Functor, Kokkos::RangePolicy<Properties...>,
                    selvage::test::MockDevice>::ParallelFor;
};

KOKKOS_IMPL_SHARED_ALLOCATION_SPECIALIZATION(selvage::test::MockUnifiedMemory);

template <>
struct selvage::detail::Native<selvage::test::MockUnified> : Portable<test::MockUnified> {
  using pinned_space = test::MockPinned;
  using managed_space = test::MockPinned;
  using Event = Native<test::MockDevice>::Event;

  static bool is_busy(test::MockUnified const& exec) { return !exec.is_idle(); }

  static void* allocate_plain(std::size_t bytes) {
    return test::MockMemory::allocate("selvage::Arena::block", bytes);
  }
  static void free_plain(void* block, std::size_t bytes) {
    test::MockMemory::deallocate("selvage::Arena::block", block, bytes);
  }
};
