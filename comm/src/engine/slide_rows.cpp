#include <selvage/comm/detail/engine/slide_kernel.hpp>

#include <cstdlib>
#include <cstring>

namespace selvage::detail {

void slide_rows(std::byte* first, SlideBlock const& block, Box<4> const& part, int cells) {
  std::int64_t const bytes = block.element_bytes;
  std::int64_t const stride = block.line_stride;
  bool const lines_are_contiguous = std::abs(stride) == bytes;
  std::int64_t const row = !lines_are_contiguous && block.strides[0] == bytes ? part.extent(0) : 1;

  auto const slide_line = [&](std::byte* to) {
    if (lines_are_contiguous) {
      if (stride < 0) to += (block.line_length - 1) * stride;
      std::memmove(to, to + cells * stride, block.line_length * bytes);
      return;
    }
    for (int t = 0; t < block.line_length; ++t, to += stride)
      std::memcpy(to, to + cells * stride, row * bytes);
  };

  auto const& [along_i, along_j, along_k, along_l] = block.strides;
  for (int l = part.lo[3]; l < part.hi[3]; ++l)
    for (int k = part.lo[2]; k < part.hi[2]; ++k)
      for (int j = part.lo[1]; j < part.hi[1]; ++j)
        for (std::int64_t i = part.lo[0]; i < part.hi[0]; i += row)
          slide_line(first + i * along_i + j * along_j + k * along_k + l * along_l);
}

}  // namespace selvage::detail
