#include <selvage/containers/detail/curve.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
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
      std::uint32_t const exchanged = digit != 0 ? 0 : (point[0] ^ point[d]) & below;
      point[0] ^= digit != 0 ? below : exchanged;
      point[d] ^= exchanged;
    }
  }
  for (unsigned shift = 1; shift < 64; shift *= 2) gray ^= gray >> shift;
  return gray;
}

}  // namespace

template <int Dim>
std::vector<int> curve_order(std::span<Box<Dim> const> boxes) {
  constexpr int bits = std::min(30, 64 / Dim);
  Box<Dim> hull;
  for (auto const& box : boxes) hull = hull.hull(box);
  std::int64_t const side = std::ranges::max(hull.extents().coordinates);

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
