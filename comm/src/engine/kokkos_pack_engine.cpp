#include <selvage/comm/detail/engine/kokkos_pack_engine.hpp>

namespace selvage::detail {

Backend const& default_backend() { return make_backend<Kokkos::DefaultExecutionSpace>(); }

Backend const& default_host_backend() { return make_backend<Kokkos::DefaultHostExecutionSpace>(); }

}  // namespace selvage::detail
