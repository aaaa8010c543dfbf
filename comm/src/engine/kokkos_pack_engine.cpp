#include <selvage/comm/detail/engine/kokkos_pack_engine.hpp>

namespace selvage::detail {

EngineFactory const& default_engine_factory() {
  return engine_factory_for<Kokkos::DefaultExecutionSpace>();
}

EngineFactory const& default_host_engine_factory() {
  return engine_factory_for<Kokkos::DefaultHostExecutionSpace>();
}

}  // namespace selvage::detail
