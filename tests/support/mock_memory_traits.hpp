#pragma once

// How Kokkos is to treat MockMemory. This relies on Kokkos::Impl, and so stays in the tests.

#include "mock_spaces.hpp"

#include <cstring>
#include <type_traits>

namespace selvage::test {

template <class Exec>
struct MockCopy {
  MockCopy(void* to, void const* from, std::size_t bytes) {
    MockDevice::run_now([=] { std::memcpy(to, from, bytes); });
  }

  MockCopy(Exec const& exec, void* to, void const* from, std::size_t bytes) {
    if constexpr (std::is_base_of_v<MockDevice, Exec>) {
      exec.enqueue([=] { std::memcpy(to, from, bytes); });
    } else {
      MockCopy(to, from, bytes);
    }
  }
};

template <bool Accessible>
struct MockAccess {
  static constexpr bool assignable = false;
  static constexpr bool accessible = Accessible;
  static constexpr bool deepcopy = true;
};

}  // namespace selvage::test

// Kokkos lets a CPU run kernels only on memory that this calls accessible…
template <>
struct Kokkos::Impl::MemorySpaceAccess<Kokkos::HostSpace, selvage::test::MockMemory>
    : selvage::test::MockAccess<true> {};

template <>
struct Kokkos::Impl::MemorySpaceAccess<selvage::test::MockMemory, Kokkos::HostSpace>
    : selvage::test::MockAccess<false> {};

template <>
struct Kokkos::Impl::MemorySpaceAccess<Kokkos::HostSpace, selvage::test::MockPinned>
    : selvage::test::MockAccess<true> {};

template <>
struct Kokkos::Impl::MemorySpaceAccess<selvage::test::MockMemory, selvage::test::MockPinned>
    : selvage::test::MockAccess<true> {};

// …whereas Selvage and DualView ask this.
template <>
struct Kokkos::SpaceAccessibility<Kokkos::HostSpace, selvage::test::MockMemory>
    : selvage::test::MockAccess<false> {
  using space = Kokkos::HostSpace;
};

template <>
struct Kokkos::Impl::HostMirror<selvage::test::MockMemory> {
  using Space = Kokkos::HostSpace;
};

template <>
struct Kokkos::Impl::HostMirror<selvage::test::MockDevice::device_type> {
  using Space = Kokkos::HostSpace;
};

template <class Exec>
struct Kokkos::Impl::DeepCopy<selvage::test::MockMemory, Kokkos::HostSpace, Exec>
    : selvage::test::MockCopy<Exec> {
  using selvage::test::MockCopy<Exec>::MockCopy;
};

template <class Exec>
struct Kokkos::Impl::DeepCopy<Kokkos::HostSpace, selvage::test::MockMemory, Exec>
    : selvage::test::MockCopy<Exec> {
  using selvage::test::MockCopy<Exec>::MockCopy;
};

template <class Exec>
struct Kokkos::Impl::DeepCopy<selvage::test::MockMemory, selvage::test::MockMemory, Exec>
    : selvage::test::MockCopy<Exec> {
  using selvage::test::MockCopy<Exec>::MockCopy;
};

template <>
struct Kokkos::Impl::ZeroMemset<selvage::test::MockDevice> {
  ZeroMemset(selvage::test::MockDevice const& exec, void* address, std::size_t bytes) {
    exec.enqueue([=] { std::memset(address, 0, bytes); });
  }
};

KOKKOS_IMPL_SHARED_ALLOCATION_SPECIALIZATION(selvage::test::MockMemory);

#define KOKKOS_IMPL_PUBLIC_INCLUDE
#include <impl/Kokkos_SharedAlloc_timpl.hpp>
#undef KOKKOS_IMPL_PUBLIC_INCLUDE
