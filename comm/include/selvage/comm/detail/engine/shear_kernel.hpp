#pragma once

#include <selvage/comm/detail/engine/edge_blocks.hpp>
#include <selvage/comm/detail/engine/operands.hpp>
#include <selvage/comm/detail/engine/scalar_ops.hpp>
#include <selvage/comm/detail/words/roles.hpp>
#include <selvage/core/for_each_chunk.hpp>

#include <Kokkos_Core.hpp>

#include <cstring>
#include <type_traits>

namespace selvage::detail {

struct ShearLaunch {
  void const* blocks;  ///< a TagList of ShearBlocks
  RingSegment const* segments;
  Operands operands;
  Constants const& constants;
};

template <class Remap>
KOKKOS_FUNCTION constexpr int reach_of() {
  if constexpr (requires { Remap::reach; }) {
    static_assert(Remap::reach >= 0 && Remap::reach <= 2, "a remap reaches 0 to 2 cells");
    return Remap::reach;
  } else {
    return 2;
  }
}

/// Gives each ghost the value that lies the exchange's shift further round its ring.
template <class Remap>
struct ShearKernel {
  Addresses addresses;
  RingSegment const* segments;
  Constants constants;
  Remap remap;

  KOKKOS_FUNCTION void operator()(Box<4> const& part, ShearBlock const& block, Lane lane) const {
    KOKKOS_IF_ON_HOST((if (block.is_plain && lane.count == 1) {
      return block.type == Scalars::f64 ? set_lines<double>(part, block)
                                        : set_lines<float>(part, block);
    }))
    with_types(block.type, [&]<class To, class From>(Types<To, From> /*types*/) {
      if constexpr (std::is_same_v<To, From>)
        walk_in_lanes<Kokkos::LayoutLeft>(part, lane, [&](Point<4> const& point) {
          for (int s = 0; s < block.scalars; ++s) set_scalar<To>(block, point, s);
        });
    });
  }

 private:
  static constexpr int reach = reach_of<Remap>();
  /// The cells that a ghost reads: the two that it overlaps, and their neighbours.
  static constexpr int stencil = 2 * reach + 2;

  KOKKOS_FORCEINLINE_FUNCTION Constant constant(std::uint16_t number) const {
    return constants.of({Op::assign, {}, number});
  }

  /// What leaves the cell at `centre` for the one below.
  KOKKOS_FORCEINLINE_FUNCTION double flux(double const* centre, double fraction,
                                          int stride = 1) const {
    return fraction * remap(CellsAround(centre, stride), fraction);
  }

  KOKKOS_FORCEINLINE_FUNCTION double remapped(double const* cells, double fraction) const {
    return cells[reach] + (flux(cells + reach + 1, fraction) - flux(cells + reach, fraction));
  }

  KOKKOS_FORCEINLINE_FUNCTION std::byte* ghost(ShearBlock const& block,
                                               Point<4> const& point) const {
    std::byte* address = addresses.of(block.field, block.slot) + block.to;
    for (int level = 0; level < 4; ++level) address += point[level] * block.strides[level];
    return address;
  }

  KOKKOS_FORCEINLINE_FUNCTION RingSegment const* segment_at(ShearBlock const& block,
                                                            std::int64_t index) const {
    RingSegment const* found = segments + block.first_segment;
    for (int count = block.segments; count > 1; count -= count / 2)
      if (found[count / 2].first <= index) found += count / 2;
    return found;
  }

  /// The ring's cell `index`, on the line that goes with a ghost.
  KOKKOS_FORCEINLINE_FUNCTION std::byte const* cell(ShearBlock const& block,
                                                    RingSegment const& segment,
                                                    Point<4> const& point,
                                                    std::int64_t index) const {
    std::byte const* address = addresses.of(block.field, segment.slot) + segment.offset +
                               (index - segment.first) * segment.strides[0];
    for (int level = 1; level < 4; ++level)
      address += (block.corner[level] + point[level] * block.step) * segment.strides[level];
    return address;
  }

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION void multiply(T& value, std::uint16_t number) const {
    if (number == 0) return;
    Constant const factor = constant(number);
    apply_op(Op::assign, value, value, &factor);
  }

  template <class T>
  KOKKOS_FUNCTION T read(ShearBlock const& block, Point<4> const& point, std::int64_t index,
                         int scalar) const {
    int wraps = 0;
    for (; index < 0; --wraps) index += block.ring_length;
    for (; index >= block.ring_length; ++wraps) index -= block.ring_length;
    RingSegment const& segment = *segment_at(block, index);
    T value = read_as<T>(segment.scalars, cell(block, segment, point, index) +
                                              std::ptrdiff_t{scalar} * segment.scalar_bytes);
    multiply(value, segment.factor);
    for (; wraps < 0; ++wraps) multiply(value, block.factor_down);
    for (; wraps > 0; --wraps) multiply(value, block.factor_up);
    return value;
  }

  template <class T>
  KOKKOS_FUNCTION void set_scalar(ShearBlock const& block, Point<4> const& point,
                                  int scalar) const {
    auto const [whole, fraction] = constant(block.shift);
    std::int64_t const index =
        block.corner[0] + std::int64_t{point[0]} * block.step + static_cast<std::int64_t>(whole);

    T value{};
    if (std::is_integral_v<T> || fraction == 0) {
      value = read<T>(block, point, index, scalar);
    } else if constexpr (std::is_floating_point_v<T>) {
      double cells[stencil];
      for (int k = 0; k < stencil; ++k) cells[k] = read<T>(block, point, index + k - reach, scalar);
      value = static_cast<T>(remapped(cells, fraction));
    } else if constexpr (!std::is_integral_v<T>) {
      double parts[2][stencil];
      for (int k = 0; k < stencil; ++k) {
        T const each = read<T>(block, point, index + k - reach, scalar);
        parts[0][k] = each.re;
        parts[1][k] = each.im;
      }
      value = {static_cast<decltype(T::re)>(remapped(parts[0], fraction)),
               static_cast<decltype(T::re)>(remapped(parts[1], fraction))};
    }

    multiply(value, block.factor);
    if constexpr (std::is_floating_point_v<T>) {
      if (block.offset != 0) value += static_cast<T>(constant(block.offset).re);
    }
    reinterpret_cast<T*>(ghost(block, point))[scalar] = value;
  }

  /// So many cells of a line are in the nearest cache together.
  static constexpr int stretch = 160;

  template <class T>
  void set_lines(Box<4> const& part, ShearBlock const& block) const {
    int const depth = block.lines_are_adjacent ? part.extent(1) : 1;
    if (depth == 2) return set_lines<T, 2>(part, block);
    if (depth == 3) return set_lines<T, 3>(part, block);
    depth == 4 ? set_lines<T, 4>(part, block) : set_lines<T, 1>(part, block);
  }

  // A host gathers a stretch of `Depth` lines that lie side by side, so that the remap vectorises.
  template <class T, int Depth>
  void set_lines(Box<4> const& part, ShearBlock const& block) const {
    Point<4> at{};
    for (at[3] = part.lo[3]; at[3] < part.hi[3]; ++at[3])
      for (at[2] = part.lo[2]; at[2] < part.hi[2]; ++at[2])
        for (at[0] = part.lo[0]; at[0] < part.hi[0]; at[0] += stretch)
          for (at[1] = part.lo[1]; at[1] < part.hi[1]; at[1] += Depth)
            set_stretch<T, Depth>(block, at,
                                  part.hi[0] - at[0] < stretch ? part.hi[0] - at[0] : stretch);
  }

  /// It asks for the same cells of the next plane, which the hardware would not foresee.
  template <class T, int Depth>
  void gather(ShearBlock const& block, Point<4> const& point, std::int64_t index, int count,
              double* cells) const {
    while (index < 0) index += block.ring_length;
    while (index >= block.ring_length) index -= block.ring_length;
    RingSegment const* const first = segments + block.first_segment;
    RingSegment const* const last = first + block.segments - 1;

    for (RingSegment const* segment = segment_at(block, index); count > 0;) {
      std::int64_t const end = segment == last ? block.ring_length : segment[1].first;
      std::int64_t const stride = segment->strides[0];
      std::int64_t const ahead = segment->strides[Depth == 1 ? 1 : 2];
      std::byte const* from = cell(block, *segment, point, index);
      auto const run = static_cast<int>(end - index < count ? end - index : count);
      for (int j = 0; j < run; ++j, from += stride, cells += Depth) {
        __builtin_prefetch(from + ahead);
        T row[Depth];
        std::memcpy(row, from, sizeof row);
        for (int i = 0; i < Depth; ++i) cells[i] = row[i];
      }
      count -= run;
      index = segment == last ? 0 : end;
      segment = segment == last ? first : segment + 1;
    }
  }

  template <class T, int Depth>
  void set_stretch(ShearBlock const& block, Point<4> const& point, int count) const {
    auto const [whole, fraction] = constant(block.shift);
    alignas(64) double cells[(stretch + stencil) * Depth];
    alignas(64) double fluxes[(stretch + 1) * Depth];
    gather<T, Depth>(block, point,
                     block.corner[0] + point[0] + static_cast<std::int64_t>(whole) - reach,
                     count + stencil - 1, cells);

    double const* values = cells + reach * Depth;
    auto const offset = static_cast<T>(block.offset != 0 ? constant(block.offset).re : -0.0);
    std::int64_t const stride = block.strides[0];
    std::int64_t const ahead = block.strides[Depth == 1 ? 1 : 2];
    std::byte* to = ghost(block, point);
    auto const scatter = [&](auto const& value_at) {
      for (int j = 0; j < count * Depth; j += Depth, to += stride) {
        __builtin_prefetch(to + ahead, 1);
        T row[Depth];
        for (int i = 0; i < Depth; ++i) row[i] = static_cast<T>(value_at(j + i)) + offset;
        std::memcpy(to, row, sizeof row);
      }
    };

    if (fraction == 0) return scatter([&](int i) { return values[i]; });
    for (int i = 0; i < (count + 1) * Depth; ++i) fluxes[i] = flux(values + i, fraction, Depth);
    scatter([&](int i) { return values[i] + (fluxes[i + Depth] - fluxes[i]); });
  }
};

template <class Exec, class Remap>
void run_shear(void const* remap, void const* exec, ShearLaunch const& launch) {
  ShearKernel<Remap> kernel{
      {}, launch.segments, launch.constants, *static_cast<Remap const*>(remap)};
  launch.operands.enter_in(kernel.addresses);
  // As for the copies before it, so that a small box stays in one thread's cache.
  constexpr double effort = 0.25;
  launch_chunks(
      "selvage::Exchange::shear", *static_cast<Exec const*>(exec),
      *static_cast<TagList<ShearBlock, typename Exec::memory_space> const*>(launch.blocks), effort,
      kernel);
}

// The library holds these, so that users' flags cannot change their rounding.
extern template void run_shear<Kokkos::DefaultExecutionSpace, LinearRemap>(void const*, void const*,
                                                                           ShearLaunch const&);
extern template void run_shear<Kokkos::DefaultExecutionSpace, LimitedRemap>(void const*,
                                                                            void const*,
                                                                            ShearLaunch const&);

template <class Exec, class Remap>
Remapper erase_remap(Remap const& remap) {
  static_assert(std::is_invocable_r_v<double, Remap const&, CellsAround, double>,
                "a remap takes a selvage::CellsAround and a fraction, and returns a mean");
  static_assert(std::is_trivially_copy_constructible_v<Remap> &&
                    std::is_trivially_destructible_v<Remap> &&
                    sizeof(Remap) <= sizeof(Remapper::remap),
                "a remap holds up to 128 bytes of numbers and pointers, and no View");
  Remapper erased{{}, run_shear<Exec, Remap>};
  if constexpr (!std::is_empty_v<Remap>) std::memcpy(erased.remap.data(), &remap, sizeof remap);
  return erased;
}

}  // namespace selvage::detail
