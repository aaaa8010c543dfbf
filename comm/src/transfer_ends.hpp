#pragma once

#include "compiler.hpp"
#include "field_parts.hpp"

#include <selvage/core/detail/hash.hpp>

#include <algorithm>
#include <complex>
#include <cstdlib>
#include <vector>

namespace selvage::detail {

/// Turns the region copies of one transfer into ends of loop nests, in its fields and in a buffer.
/// Every end's loops run along the destination's axes.
template <int Dim>
class TransferEnds {
 public:
  TransferEnds(std::span<FieldRef const> fields, Transfer<Dim> const& transfer,
               Pattern<Dim> const& copies, Recipe const& recipe)
      : pattern(copies),
        to_field(transfer.to),
        from_field_(transfer.from),
        to_(shape_in(fields[transfer.to])),
        from_(shape_in(fields[transfer.from])),
        narrowing_(recipe.wire.as_floats && can_narrow(to_.element) ? 2 : 1) {
    batches = batches_of(recipe.call, fields[to_field], fields[from_field_], recipe.components,
                         [&](int a, int b) { return factors_of(a) == factors_of(b); });
  }

  Element const& element() const { return to_.element; }
  bool is_in_place() const { return to_field == from_field_; }

  static PerLoop counts(RegionCopy<Dim> const& copy, Batch const& batch) {
    PerLoop each{1, 1, 1, 1, batch.to.count};
    for (int d = 0; d < Dim; ++d) each[d] = (copy.destination_region.extent(d) - 1) / copy.step + 1;
    return each;
  }

  End destination(RegionCopy<Dim> const& copy, Batch const& batch) const {
    Layout<Dim> const& layout = pattern.destination_layout();
    End end = end_in(to_, to_field, layout.slot(copy.destination),
                     copy.destination_region.lo - layout.box(copy.destination).lo, batch.to);
    for (int d = 0; d < Dim; ++d) end.strides[d] *= copy.step;
    return end;
  }

  End source(RegionCopy<Dim> const& copy, Batch const& batch) const {
    Layout<Dim> const& layout = pattern.source_layout();
    End end = end_in(from_, from_field_, layout.slot(copy.source),
                     copy.source_region.lo - layout.box(copy.source).lo, batch.from);
    PerLoop const along_source = end.strides;
    for (int d = 0; d < Dim; ++d) {
      std::int64_t const stride = along_source[copy.source_axes[d]];
      if (copy.reversed[d]) end.offset += (copy.destination_region.extent(d) - 1) * stride;
      end.strides[d] = (copy.reversed[d] ? -stride : stride) * copy.step;
    }
    return end;
  }

  /// Moves `offset` past the region. `own` is the end that this rank has.
  ///
  /// A region travels in the order of the source's memory. Where the two ends are alike, each can
  /// tell that from its own strides, and otherwise it has to go by the source's type.
  End in_buffer_at(std::int64_t& offset, RegionCopy<Dim> const& copy, Batch const& batch,
                   End const& own, Hash& signature) const {
    PerLoop keys{};
    keys.fill(max_dimension);
    if (is_in_place() && copy.source_axes == same_axes<Dim>()) {
      std::ranges::transform(own.strides, keys.begin(),
                             [](std::int64_t stride) { return std::abs(stride); });
    } else {
      for (int d = 0; d < Dim; ++d)
        keys[d] =
            std::ranges::find(from_.axis_order, copy.source_axes[d]) - from_.axis_order.begin();
    }
    std::array<int, component_loop + 1> order{0, 1, 2, 3, 4};
    std::ranges::sort(order, {}, [&](int loop) { return std::pair(keys[loop], loop); });

    End end{to_field,
            in_buffer,
            offset,
            {},
            own.element_bytes / narrowing_,
            own.scalar_bytes / narrowing_};
    PerLoop const each = counts(copy, batch);
    std::int64_t bytes = end.element_bytes;
    for (int const loop : order) {
      end.strides[loop] = bytes;
      bytes *= each[loop];
      // Two fields' batches may differ between ranks, but their components are outermost.
      bool const counted = is_in_place() || &batch == batches.data();
      if (each[loop] > 1 && counted && (is_in_place() || loop != component_loop))
        signature.add(loop, each[loop]);
    }
    offset += bytes;
    return end;
  }

  /// By repeated squaring, so that a sign stays exact.
  std::complex<double> factor(RegionCopy<Dim> const& copy, Batch const& batch) const {
    std::complex<double> product = 1;
    if (to_.factors.empty()) return product;
    auto const factors = factors_of(batch.to.number);
    for (int d = 0; d < Dim; ++d) {
      std::complex<double> base = copy.wraps[d] < 0 ? 1.0 / factors[d] : factors[d];
      for (auto power = std::abs(std::int64_t{copy.wraps[d]}); power > 0; power /= 2, base *= base)
        if (power % 2 == 1) product *= base;
    }
    return product;
  }

  Pattern<Dim> const& pattern;
  int to_field;
  std::vector<Batch> batches;

 private:
  std::array<std::complex<double>, max_dimension> factors_of(int component) const {
    std::array<std::complex<double>, max_dimension> by_axis{1, 1, 1, 1};
    for (WrapFactor const& each : to_.factors)
      if (each.components.empty() || std::ranges::count(each.components, component) > 0)
        by_axis[each.axis] *= each.value;
    return by_axis;
  }

  int from_field_;
  FieldShape const& to_;
  FieldShape const& from_;
  int narrowing_;
};

}  // namespace selvage::detail
