// A host's restriction at a ratio of 2.
#include <selvage/comm/detail/engine/family_kernel.hpp>
#include <selvage/core/detail/cache_line.hpp>

#include <array>

namespace selvage::detail {
namespace {

using Steps = std::array<std::int64_t, 3>;

/// Over two children along each of the first `Axes` steps.
template <int Axes, class T>
[[gnu::always_inline]] inline T sum_of_pairs(T const* first, Steps const& steps) {
  if constexpr (Axes == 0) {
    return *first;
  } else {
    return sum_of_pairs<Axes - 1>(first, steps) +
           sum_of_pairs<Axes - 1>(first + steps[Axes - 1], steps);
  }
}

template <int Axes, class T>
[[gnu::always_inline]] inline void ask_for_pairs(T const* first, Steps const& steps) {
  if constexpr (Axes == 0) {
    __builtin_prefetch(first);
  } else {
    ask_for_pairs<Axes - 1>(first, steps);
    if (steps[Axes - 1] != 1) ask_for_pairs<Axes - 1>(first + steps[Axes - 1], steps);
  }
}

template <class T, int Axes, bool Adds>
void sum_part(T const weight, Steps const pairs, Addresses const& addresses,
              FamilyBlock const& block, Box<3> const& part) {
  Steps to_steps{};
  Steps from_steps{};
  T* to = block.coarse.start<T>(addresses);
  T const* from = block.fine.start<T>(addresses);
  for (int d = 0; d < 3; ++d) {
    int const loop = block.loops.loop_of_axis[d];
    to_steps[loop] = block.coarse.strides[d];
    from_steps[loop] = block.fine.strides[d] * block.ratio[d];
    to += part.lo[loop] * to_steps[loop];
    from += part.lo[loop] * from_steps[loop];
  }

  Point<3> const turns = part.hi - part.lo;
  int const in_a_line = from_steps[0] <= 2 ? cache_line_bytes / sizeof(T) / 2 : 1;
  for (int c = 0; c < block.components; ++c) {
    for (int k = 0; k < turns[2]; ++k) {
      for (int j = 0; j < turns[1]; ++j) {
        T* const parents =
            to + c * block.coarse.component_stride + k * to_steps[2] + j * to_steps[1];
        T const* const children =
            from + c * block.fine.component_stride + k * from_steps[2] + j * from_steps[1];
        // Rows lie at strides that the hardware does not foresee.
        T const* const ahead =
            children +
            (k + 1 < turns[2] ? from_steps[2] : block.fine.component_stride - k * from_steps[2]);
        for (int i = 0; i < turns[0]; i += in_a_line)
          ask_for_pairs<Axes>(ahead + i * from_steps[0], pairs);
        for (int i = 0; i < turns[0]; ++i) {
          T const term = weight * sum_of_pairs<Axes>(children + i * from_steps[0], pairs);
          T& parent = parents[i * to_steps[0]];
          parent = Adds ? parent + term : term;
        }
      }
    }
  }
}

template <class T>
bool sum_block(SumStep const& step, Addresses const& addresses, FamilyBlock const& block,
               Box<3> const& part) {
  Steps pairs{};
  int axes = 0;
  for (int d = 0; d < 3; ++d) {
    if (block.is_nodal[d] || block.ratio[d] == 1) continue;
    if (block.ratio[d] != 2) return false;
    pairs[axes++] = block.fine.strides[d];
  }

  using Loops = decltype(&sum_part<T, 0, false>);
  static constexpr std::array<Loops, 4> assigning{sum_part<T, 0, false>, sum_part<T, 1, false>,
                                                  sum_part<T, 2, false>, sum_part<T, 3, false>};
  static constexpr std::array<Loops, 3> adding{sum_part<T, 0, true>, sum_part<T, 1, true>,
                                               sum_part<T, 2, true>};
  double const weight =
      step.result == SumStep::Result::mean ? 1.0 / (1 << axes) : step.weight_for(block);
  (step.result == SumStep::Result::added ? adding[axes] : assigning[axes])(
      static_cast<T>(weight), pairs, addresses, block, part);
  return true;
}

}  // namespace

bool run_rows(SumStep const& step, Addresses const& addresses, FamilyBlock const& block,
              Box<3> const& part) {
  return block.is_float ? sum_block<float>(step, addresses, block, part)
                        : sum_block<double>(step, addresses, block, part);
}

}  // namespace selvage::detail
