#include <selvage/comm/detail/engine/kokkos_particle_engine.hpp>

namespace selvage::detail {

ParticleEngine const& default_particle_engine() {
  return particle_engine_for<Kokkos::DefaultExecutionSpace>();
}

ParticleEngine const& default_host_particle_engine() {
  return particle_engine_for<Kokkos::DefaultHostExecutionSpace>();
}

}  // namespace selvage::detail
