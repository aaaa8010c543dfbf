#include <selvage/comm/detail/engine/family_kernel.hpp>

namespace selvage::detail {

template void run_step<Kokkos::DefaultExecutionSpace, ProlongStep>(void const*, void const*,
                                                                   LevelLaunch const&);
template void run_step<Kokkos::DefaultExecutionSpace, SumStep>(void const*, void const*,
                                                               LevelLaunch const&);

}  // namespace selvage::detail
