#pragma once

#include <Kokkos_Macros.hpp>

#include <cstdint>

namespace selvage {

/// The indices from `begin` up to, and not including, `end`: a Box's counterpart for 1-D work.
struct Range {
  std::int64_t begin = 0;
  std::int64_t end = 0;

  KOKKOS_FUNCTION constexpr std::int64_t size() const { return end > begin ? end - begin : 0; }
};

}  // namespace selvage
