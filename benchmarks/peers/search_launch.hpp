#pragma once

#include <selvage/core.hpp>

#include <bit>
#include <vector>

namespace selvage::bench {

template <class Launch, class Function>
struct SearchKernel {
  Launch launch;
  Function function;

  KOKKOS_FUNCTION void operator()(int thread) const { launch.run_thread(thread, function); }
  KOKKOS_FUNCTION void operator()(int thread, double& partial) const {
    launch.run_thread(thread, function, partial);
  }
};

/// A peer: one launch over many regions, with a thread for each cell. Each warp finds its region by
/// binary search. This is how AMReX launches over tags, but here the tables stay on the device.
template <class Tag>
class SearchLaunch {
 public:
  using Exec = Kokkos::DefaultExecutionSpace;

  SearchLaunch(Exec const& exec, std::vector<Tag> const& tags)
      : warp_shift_(std::countr_zero<unsigned>(device_info(exec).warp_size)) {
    std::vector<int> first_warps{0};
    for (Tag const& tag : tags)
      first_warps.push_back(first_warps.back() +
                            static_cast<int>((tag.box().size() - 1) >> warp_shift_) + 1);
    threads_ = first_warps.back() << warp_shift_;
    tags_ = on_device(exec, tags);
    first_warps_ = on_device(exec, first_warps);
  }

  /// Calls `function(cell, tag)`.
  template <class Function>
  void run(Exec const& exec, Function const& function) const {
    Kokkos::parallel_for(Policy(exec, 0, threads_),
                         SearchKernel<SearchLaunch, Function>{*this, function});
  }

  /// Calls `function(cell, tag, partial)`.
  template <class Function>
  void sum(Exec const& exec, Function const& function, double& total) const {
    Kokkos::parallel_reduce(Policy(exec, 0, threads_),
                            SearchKernel<SearchLaunch, Function>{*this, function}, total);
  }

  template <class Function, class... Partial>
  KOKKOS_FORCEINLINE_FUNCTION void run_thread(int thread, Function const& function,
                                              Partial&... partial) const {
    int const warp = thread >> warp_shift_;
    int low = 0;
    for (int high = tags_.extent_int(0); high - low > 1;) {
      int const middle = (low + high) / 2;
      bool const is_below = first_warps_(middle) > warp;
      high = is_below ? middle : high;
      low = is_below ? low : middle;
    }
    Tag const& tag = tags_(low);
    Box<3> const box = tag.box();
    int const index = thread - (first_warps_(low) << warp_shift_);
    int const row = index / box.extent(0);
    int const plane = row / box.extent(1);
    if (plane >= box.extent(2)) return;
    function(box.lo + Point<3>{index - row * box.extent(0), row - plane * box.extent(1), plane},
             tag, partial...);
  }

 private:
  using Policy = Kokkos::RangePolicy<Exec, Kokkos::IndexType<int>, Kokkos::LaunchBounds<256>,
                                     Kokkos::Experimental::WorkItemProperty::HintLightWeight_t>;

  template <class T>
  static Kokkos::View<T const*> on_device(Exec const& exec, std::vector<T> const& values) {
    Kokkos::View<T*> const copy(Kokkos::view_alloc(exec, Kokkos::WithoutInitializing, "search"),
                                values.size());
    copy_to_device(exec, std::span(copy.data(), copy.size()), values);
    return copy;
  }

  Kokkos::View<Tag const*> tags_;
  Kokkos::View<int const*> first_warps_;
  int warp_shift_;
  int threads_ = 0;
};

}  // namespace selvage::bench
