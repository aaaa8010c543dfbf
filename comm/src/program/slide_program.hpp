#pragma once

#include "program/compile_options.hpp"
#include "program/field_parts.hpp"

#include <algorithm>
#include <array>

namespace selvage::detail {

/// Adds the blocks that move a field's own points along an axis, once its ghosts hold what enters.
template <int Dim>
void compile_slide(CopyProgram& program, Layout<Dim> const& layout, int rank,
                   ExchangeArguments const& call, int index, CompileOptions const& options) {
  FieldRef const& field = call.fields[index];
  int const axis = call.slide.axis;
  auto& launches = program.tables.edges.slides;
  launches.resize(program.tables.pack.size());

  auto const batches =
      batches_of(options.call, field, field, options.components, [](int, int) { return true; });
  for (int const id : layout.ids_of(rank)) {
    Box<Dim> const own = points_of(layout.box(id), centring_of<Dim>(field));
    Point<Dim> start{};
    if (call.slide.cells < 0) start[axis] = own.extent(axis) - 1;

    for (Batch const& batch : batches) {
      End const end = end_in(shape_in(field), index, layout.slot(id), start, batch.to);
      PerLoop counts = counts_of(own, batch.to.count);
      counts[axis] = 1;
      std::array loops{0, 1, 2, 3, 4};
      std::ranges::sort(loops, {},
                        [&](int loop) { return std::pair(counts[loop] == 1, end.strides[loop]); });

      // A complex number is aligned only as its parts are.
      bool const is_complex = shape_in(field).element.kind == ScalarKind::complex;
      SlideBlock& block = launches[index / fields_per_launch].emplace_back(
          SlideBlock{end.offset,
                     {},
                     {},
                     call.slide.cells < 0 ? -end.strides[axis] : end.strides[axis],
                     own.extent(axis),
                     end.slot,
                     index % fields_per_launch,
                     static_cast<int>(end.element_bytes),
                     static_cast<int>(end.scalar_bytes / (is_complex ? 2 : 1))});
      for (int level = 0; level < 4; ++level) {
        block.strides[level] = end.strides[loops[level]];
        block.extents[level] = static_cast<int>(counts[loops[level]]);
      }
    }
  }
}

}  // namespace selvage::detail
