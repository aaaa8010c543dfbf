#pragma once

// Tells a fault of Kokkos on some device from one of Selvage's. Nothing here uses Selvage.

#include <Kokkos_Core.hpp>
#include <gtest/gtest.h>

namespace selvage::test {

struct CountIterations {
  KOKKOS_FUNCTION void operator()(int /*i*/, int& count) const { ++count; }
};

/// The length of a loop that Kokkos's own reduction miscounts, or 0 if none is found.
template <class Exec>
int miscounted_length() {
  for (int const length : {2, 100, 5000, 300'000}) {
    int count = 0;
    Kokkos::parallel_reduce(Kokkos::RangePolicy<Exec>(0, length), CountIterations{}, count);
    if (count != length) return length;
  }
  return 0;
}

}  // namespace selvage::test

#define SELVAGE_SKIP_IF_KOKKOS_CANNOT_REDUCE(Exec)                              \
  if (int const length = selvage::test::miscounted_length<Exec>(); length != 0) \
  GTEST_SKIP() << testing::UnitTest::GetInstance()->current_test_info()->name() \
               << " is skipped: plain Kokkos miscounts a loop of " << length << " here"
