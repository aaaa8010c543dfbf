#include <selvage/comm/detail/engine/shear_kernel.hpp>

namespace selvage::detail {

template void run_shear<Kokkos::DefaultExecutionSpace, LinearRemap>(void const*, void const*,
                                                                    ShearLaunch const&);
template void run_shear<Kokkos::DefaultExecutionSpace, LimitedRemap>(void const*, void const*,
                                                                     ShearLaunch const&);

}  // namespace selvage::detail
