#include <selvage/containers/detail/curve.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <limits>
#include <utility>

namespace selvage::detail {
namespace {

/// The distance along a Hilbert curve of a point with `bits` bits an axis (Skilling's method).
template <int Dim>
std::uint64_t hilbert_distance(std::array<std::uint32_t, Dim> point, int bits) {
  std::uint64_t gray = 0;
  for (int bit = bits - 1; bit >= 0; --bit) {
    // Each level's orthant gives Dim digits, and turns or mirrors the levels below it.
    std::uint32_t const below = (1U << bit) - 1;
    for (int d = 0; d < Dim; ++d) {
      std::uint32_t const digit = (point[d] >> bit) & 1U;
      gray = (gray << 1U) | digit;
      std::uint32_t const mirrored = below & -digit;  // no branch, since none would be predicted
      std::uint32_t const exchanged = (point[0] ^ point[d]) & below & ~mirrored;
      point[0] ^= mirrored | exchanged;
      point[d] ^= exchanged;
    }
  }
  for (unsigned shift = 1; shift < 64; shift *= 2) gray ^= gray >> shift;
  return gray;
}

}  // namespace

template <int Dim>
std::vector<int> curve_order(std::span<Box<Dim> const> boxes) {
  Box<Dim> hull;
  int shortest = std::numeric_limits<int>::max();
  for (auto const& box : boxes) {
    hull = hull.hull(box);
    shortest = std::min(shortest, std::ranges::min(box.extents().coordinates));
  }
  std::int64_t const side = std::ranges::max(hull.extents().coordinates);
  // The centres of disjoint boxes are the shortest edge apart, so finer levels change no order.
  auto const steps = static_cast<std::uint64_t>(side / std::max(shortest, 1));
  int const bits = std::min({30, 64 / Dim, 64 - std::countl_zero(steps)});

  std::vector<std::pair<std::uint64_t, int>> distances;
  distances.reserve(boxes.size());
  for (auto const& box : boxes) {
    std::array<std::uint32_t, Dim> centre{};
    for (int d = 0; d < Dim; ++d) {
      std::int64_t const doubled = 2 * std::int64_t{box.lo[d] - hull.lo[d]} + box.extent(d);
      // Halving along the last axis first leaves cuts that rows along axis 0 do not cross.
      centre[Dim - 1 - d] = static_cast<std::uint32_t>((doubled << bits) / (2 * side));
    }
    distances.emplace_back(hilbert_distance<Dim>(centre, bits), static_cast<int>(distances.size()));
  }
  std::ranges::sort(distances);

  std::vector<int> order;
  order.reserve(boxes.size());
  for (auto const& [distance, index] : distances) order.push_back(index);
  return order;
}

template std::vector<int> curve_order(std::span<Box<1> const>);
template std::vector<int> curve_order(std::span<Box<2> const>);
template std::vector<int> curve_order(std::span<Box<3> const>);
template std::vector<int> curve_order(std::span<Box<4> const>);

}  // namespace selvage::detail
