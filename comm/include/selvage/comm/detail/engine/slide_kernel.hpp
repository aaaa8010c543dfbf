#pragma once

#include <selvage/comm/detail/engine/addresses.hpp>
#include <selvage/comm/detail/engine/copy_kernel.hpp>
#include <selvage/comm/detail/engine/edge_blocks.hpp>
#include <selvage/core/detail/walk.hpp>

#include <Kokkos_Core.hpp>

namespace selvage::detail {

/// A host thread moves whole rows.
void slide_rows(std::byte* first, SlideBlock const& block, Box<4> const& part, int cells);

/// One thread takes a whole line from its start, so each value is read before it is overwritten.
struct SlideKernel {
  Addresses addresses;
  int cells;

  KOKKOS_FUNCTION void operator()(Box<4> const& part, SlideBlock const& block, Lane lane) const {
    std::byte* const first = addresses.of(block.field, block.slot) + block.first;
    KOKKOS_IF_ON_HOST((if (lane.count == 1) return slide_rows(first, block, part, cells);))

    with_word(block.word_bytes, [&]<class Word>(Word) {
      walk_in_lanes<Kokkos::LayoutLeft>(part, lane, [&](Point<4> const& line) {
        std::byte* to = first;
        for (int level = 0; level < 4; ++level) to += line[level] * block.strides[level];
        for (int i = 0; i < block.line_length; ++i, to += block.line_stride)
          for (int at = 0; at < block.element_bytes; at += block.word_bytes)
            *reinterpret_cast<Word*>(to + at) =
                *reinterpret_cast<Word const*>(to + at + cells * block.line_stride);
      });
    });
  }
};

}  // namespace selvage::detail
