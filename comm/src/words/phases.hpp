#pragma once

#include <Kokkos_Profiling_ScopedRegion.hpp>

#include <array>
#include <cstdint>
#include <string>

namespace selvage::detail {

enum class Phase : std::uint8_t { pattern, plan, pack, copy, wait, unpack };

/// A Kokkos Tools region, which lasts as long as the result.
inline Kokkos::Profiling::ScopedRegion enter(Phase phase) {
  // Made once, since Kokkos takes a std::string, and never destroyed, since a static object's
  // destructor may end an exchange.
  static auto const* const names =
      new std::array<std::string, 6>{"selvage::pattern", "selvage::plan", "selvage::pack",
                                     "selvage::copy",    "selvage::wait", "selvage::unpack"};
  return Kokkos::Profiling::ScopedRegion((*names)[static_cast<std::size_t>(phase)]);
}

}  // namespace selvage::detail
