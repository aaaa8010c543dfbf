#include <selvage/comm/detail/engine/slide_kernel.hpp>

#include <cstdlib>
#include <cstring>

namespace selvage::detail {

void slide_rows(std::byte* first, SlideBlock const& block, Box<4> const& part, int cells) {
  std::int64_t const bytes = block.element_bytes;
  std::int64_t const stride = block.line_stride;
  bool const lines_are_contiguous = std::abs(stride) == bytes;
  std::int64_t const row = !lines_are_contiguous && block.strides[0] == bytes ? part.extent(0) : 1;

  walk_rows<Kokkos::LayoutLeft>(part, [&](int begin, int end, auto const& line_at) {
    for (std::int64_t i = begin; i < end; i += row) {
      Point<4> const line = line_at(static_cast<int>(i));
      std::byte* to = first;
      for (int level = 0; level < 4; ++level) to += line[level] * block.strides[level];

      if (lines_are_contiguous) {
        if (stride < 0) to += (block.line_length - 1) * stride;
        std::memmove(to, to + cells * stride, block.line_length * bytes);
        continue;
      }
      for (int t = 0; t < block.line_length; ++t, to += stride)
        std::memcpy(to, to + cells * stride, row * bytes);
    }
  });
}

}  // namespace selvage::detail
