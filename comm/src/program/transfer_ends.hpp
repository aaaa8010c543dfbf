#pragma once

#include "program/field_parts.hpp"
#include "program/message_builder.hpp"
#include "program/plain_blocks.hpp"
#include "program/region_compiler.hpp"

#include <algorithm>
#include <cstdlib>
#include <vector>

namespace selvage::detail {

/// Turns the region copies of one transfer into ends of loop nests, in its fields and in a buffer.
/// Every end's loops run along the destination's axes.
template <int Dim>
class TransferEnds {
 public:
  /// `is_backwards` says that it has been turned round, so that its source has the wrap factors.
  TransferEnds(std::span<FieldRef const> fields, Transfer<Dim> const& given, bool is_backwards,
               CompileOptions const& options)
      : transfer(given),
        pattern(*given.pattern),
        to_(shape_in(given.field_at(fields, given.to))),
        from_(shape_in(given.field_at(fields, given.from))),
        is_backwards_(is_backwards) {
    FieldRef const& from = given.field_at(fields, given.from);
    batches =
        batches_of(options.call, given.field_at(fields, given.to), from,
                   given.components.empty() ? options.components : std::span(given.components),
                   [&](int a, int b) { return !given.one_by_one && have_same_factors(to_, a, b); });
    if (given.from_component >= 0 && !batches.empty())
      batches[0].from =
          batches_of(options.call, from, from, {&given.from_component, 1}, never_alike)[0].to;
    passes = passes_of(std::get<BoxShape>(to_.storage), batches, options.format.on_host);
  }

  Element const& element() const { return to_.element; }

  bool is_in_place() const {
    return transfer.to == transfer.from &&
           (transfer.from_component < 0 || transfer.from_component == transfer.components[0]);
  }

  static PerLoop counts(RegionCopy<Dim> const& copy, Batch const& batch) {
    PerLoop each{1, 1, 1, 1, batch.to.count};
    for (int d = 0; d < Dim; ++d) each[d] = (copy.destination_region.extent(d) - 1) / copy.step + 1;
    return each;
  }

  End destination(RegionCopy<Dim> const& copy, Batch const& batch) const {
    Layout<Dim> const& layout = pattern.destination_layout();
    End end = end_in(to_, transfer.to, layout.slot(copy.destination),
                     copy.destination_region.lo - layout.box(copy.destination).lo, batch.to);
    for (int d = 0; d < Dim; ++d) end.strides[d] *= copy.step;
    return end;
  }

  End source(RegionCopy<Dim> const& copy, Batch const& batch) const {
    Layout<Dim> const& layout = pattern.source_layout();
    End end = end_in(from_, transfer.from, layout.slot(copy.source),
                     copy.source_region.lo - layout.box(copy.source).lo, batch.from);
    PerLoop const along_source = end.strides;
    for (int d = 0; d < Dim; ++d) {
      std::int64_t const stride = along_source[copy.source_axes[d]];
      if (copy.reversed[d]) end.offset += (copy.destination_region.extent(d) - 1) * stride;
      end.strides[d] = (copy.reversed[d] ? -stride : stride) * copy.step;
    }
    return end;
  }

  PlainBlocks<Dim> plain_blocks(Batch const& batch) const {
    return {pattern, to_, transfer.to, from_, transfer.from, batch, transfer.sign == 1};
  }

  /// Gives the region its place in a message. `own` is the end that this rank has.
  End in_message(MessageBuilder& builder, RegionCopy<Dim> const& copy, Batch const& batch,
                 End const& own) const {
    LoopOrder const order = order_in_message(copy, own);
    PerLoop const each = counts(copy, batch);
    End end = builder.next_end(transfer.to, element());
    std::int64_t const bytes = make_dense(end, each, order);
    sign(builder, batch, each, order);
    builder.add_piece(bytes, may_be_contiguous(copy, each, order));
    return end;
  }

  /// The same in the scratch memory, which it enlarges.
  End set_aside(CopyProgram& program, RegionCopy<Dim> const& copy, Batch const& batch) const {
    End const from = source(copy, batch);
    End end = scratch_end(program, from.element_bytes, from.scalar_bytes);
    program.tables.scratch_bytes +=
        make_dense(end, counts(copy, batch), order_in_message(copy, from));
    return end;
  }

  ConstantFormula factor(RegionCopy<Dim> const& copy, Batch const& batch) const {
    FieldShape const& shape = is_backwards_ ? from_ : to_;
    ConstantFormula formula;
    if (!shape.factors.empty())
      formula = ConstantFormula::of_wraps(shape, is_backwards_ ? transfer.from : transfer.to,
                                          (is_backwards_ ? batch.from : batch.to).number,
                                          copy.wraps.coordinates);
    formula.scale *= transfer.sign;
    return formula;
  }

  Transfer<Dim> transfer;
  Pattern<Dim> const& pattern;
  std::vector<Batch> batches;
  std::vector<Pass> passes;  ///< for what is not in the order of a message

 private:
  /// A region travels in the order of the source's memory. Where the two ends are alike, each can
  /// tell that from its own strides, and otherwise it has to go by the source's type.
  LoopOrder order_in_message(RegionCopy<Dim> const& copy, End const& own) const {
    PerLoop keys{};
    keys.fill(max_dimension);
    if (is_in_place() && copy.source_axes == same_axes<Dim>()) {
      std::ranges::transform(own.strides, keys.begin(),
                             [](std::int64_t stride) { return std::abs(stride); });
    } else {
      auto const& by_stride = std::get<BoxShape>(from_.storage).axis_order;
      for (int d = 0; d < Dim; ++d)
        keys[d] = std::ranges::find(by_stride, copy.source_axes[d]) - by_stride.begin();
    }
    LoopOrder order{0, 1, 2, 3, 4};
    std::ranges::sort(order, {}, [&](int loop) { return std::pair(keys[loop], loop); });
    return order;
  }

  /// Adds the loops to the message's signature, so that ends with unlike index orders disagree.
  ///
  /// Between two fields, ranks may batch the components differently. Those are then outermost, and
  /// so only the first batch's loops over points are signed.
  void sign(MessageBuilder& builder, Batch const& batch, PerLoop const& each,
            LoopOrder const& order) const {
    bool const signs_points = is_in_place() || &batch == batches.data();
    bool const signs_components = is_in_place();
    for (int const loop : order)
      if (each[loop] > 1 && (loop == component_loop ? signs_components : signs_points))
        builder.sign(loop, each[loop]);
  }

  /// Whether all its loops but the last run right across the source box and its ghosts.
  bool may_be_contiguous(RegionCopy<Dim> const& copy, PerLoop const& each,
                         std::span<int const> order) const {
    if (!transfer.ghosts || copy.step != 1) return false;
    Box<Dim> const whole = pattern.source_layout().box(copy.source).grow(*transfer.ghosts);
    bool has_gaps = false;
    for (int const loop : order) {
      if (each[loop] == 1) continue;  // the two ends may not agree on where it stands
      if (has_gaps) return false;
      has_gaps |= loop < Dim && each[loop] < whole.extent(loop);
    }
    return true;
  }

  FieldShape const& to_;
  FieldShape const& from_;
  bool is_backwards_;
};

}  // namespace selvage::detail
