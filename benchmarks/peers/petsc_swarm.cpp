#include "petsc_objects.hpp"
#include "petsc_peer.hpp"

#include <petscdmswarm.h>

namespace selvage::bench {
namespace {

/// One of a swarm's fields, for as long as this lives.
template <class T>
class SwarmField {
 public:
  SwarmField(DM swarm, char const* name) : swarm_(swarm), name_(name) {
    check_petsc(DMSwarmGetField(swarm, name, nullptr, nullptr, reinterpret_cast<void**>(&data_)));
  }
  SwarmField(SwarmField const&) = delete;
  SwarmField& operator=(SwarmField const&) = delete;
  ~SwarmField() {
    DMSwarmRestoreField(swarm_, name_, nullptr, nullptr, reinterpret_cast<void**>(&data_));
  }

  T& operator[](PetscInt i) const { return data_[i]; }

 private:
  DM swarm_;
  char const* name_;
  T* data_ = nullptr;
};

/// Calls `visit(x, v, id)` for each particle, by reference.
template <class Visit>
void for_each_in(DM swarm, Visit const& visit) {
  PetscInt count = 0;
  check_petsc(DMSwarmGetLocalSize(swarm, &count));
  SwarmField<Triple> const x(swarm, "x");
  SwarmField<Triple> const v(swarm, "v");
  SwarmField<PetscInt64> const ids(swarm, DMSwarmField_pid);
  for (PetscInt i = 0; i < count; ++i) visit(x[i], v[i], ids[i]);
}

void name_ranks(DM swarm, Slabs const& slabs) {
  SwarmField<PetscInt> const ranks(swarm, DMSwarmField_rank);
  Triple const length{slabs.length(0), slabs.length(1), slabs.length(2)};
  double const slabs_a_unit = slabs.ranks / length[0];
  PetscInt next = 0;
  for_each_in(swarm, [&](Triple& x, Triple const& /*v*/, PetscInt64 /*id*/) {
    for (int d = 0; d < 3; ++d) {
      if (x[d] < 0) x[d] += length[d];
      if (x[d] >= length[d]) x[d] -= length[d];
    }
    ranks[next++] = static_cast<PetscInt>(x[0] * slabs_a_unit);
  });
}

}  // namespace

Migrating petsc_migrating(Slabs const& slabs, std::vector<Particle> const& particles, int spare) {
  DM made = nullptr;
  check_petsc(DMCreate(PETSC_COMM_WORLD, &made));
  auto const swarm = owned_by(DMDestroy, made);
  check_petsc(DMSetType(made, DMSWARM));
  check_petsc(DMSetDimension(made, 3));
  check_petsc(DMSwarmInitializeFieldRegister(made));
  for (char const* const name : {"x", "v"})
    check_petsc(DMSwarmRegisterPetscDatatypeField(made, name, 3, PETSC_REAL));
  check_petsc(DMSwarmFinalizeFieldRegister(made));
  auto const count = static_cast<PetscInt>(particles.size());
  check_petsc(DMSwarmSetLocalSizes(made, count, spare));
  auto given = particles.begin();
  for_each_in(made, [&](Triple& x, Triple& v, PetscInt64& id) {
    x = given->x;
    v = given->v;
    id = given++->id;
  });

  return {[swarm](Push const& push) {
            for_each_in(swarm.get(), [&](Triple& x, Triple const& v, PetscInt64 id) {
              push(id, {x.data(), &x[1], &x[2]}, v);
            });
          },
          [swarm, slabs] {
            name_ranks(swarm.get(), slabs);
            check_petsc(DMSwarmMigrate(swarm.get(), PETSC_TRUE));
          },
          [swarm](ParticleVisitor const& visit) {
            for_each_in(swarm.get(), [&](Triple const& x, Triple const& v, PetscInt64 id) {
              visit({x, v, id});
            });
          }};
}

}  // namespace selvage::bench
