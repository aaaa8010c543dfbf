#include "petsc_objects.hpp"
#include "petsc_peer.hpp"

#include <petscdmswarm.h>

#include <optional>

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

/// The number of the cubic box that holds a position, which a user has to work out for a swarm.
PetscInt box_of(Triple const& x, double boxes_a_unit) {
  PetscInt box = 0;
  for (double const along : x) box = 1024 * box + static_cast<PetscInt>(along * boxes_a_unit);
  return box;
}

void name_ranks(DM swarm, Slabs const& slabs, int edge) {
  SwarmField<PetscInt> const ranks(swarm, DMSwarmField_rank);
  Triple const length{slabs.length(0), slabs.length(1), slabs.length(2)};
  double const slabs_a_unit = slabs.ranks / length[0];
  std::optional<SwarmField<PetscInt>> boxes;
  if (edge < slabs.cells[1]) boxes.emplace(swarm, "box");
  double const boxes_a_unit = 1.0 / edge;
  PetscInt next = 0;
  for_each_in(swarm, [&](Triple& x, Triple const& /*v*/, PetscInt64 /*id*/) {
    for (int d = 0; d < 3; ++d) {
      if (x[d] < 0) x[d] += length[d];
      if (x[d] >= length[d]) x[d] -= length[d];
    }
    if (boxes) (*boxes)[next] = box_of(x, boxes_a_unit);
    ranks[next++] = static_cast<PetscInt>(x[0] * slabs_a_unit);
  });
}

}  // namespace

Migrating petsc_migrating(Slabs const& slabs, int edge, std::vector<Particle> const& particles,
                          int spare) {
  DM made = nullptr;
  check_petsc(DMCreate(PETSC_COMM_WORLD, &made));
  auto const swarm = owned_by(DMDestroy, made);
  check_petsc(DMSetType(made, DMSWARM));
  check_petsc(DMSetDimension(made, 3));
  check_petsc(DMSwarmInitializeFieldRegister(made));
  for (char const* const name : {"x", "v"})
    check_petsc(DMSwarmRegisterPetscDatatypeField(made, name, 3, PETSC_REAL));
  if (edge < slabs.cells[1])
    check_petsc(DMSwarmRegisterPetscDatatypeField(made, "box", 1, PETSC_INT));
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
          [swarm, slabs, edge] {
            name_ranks(swarm.get(), slabs, edge);
            check_petsc(DMSwarmMigrate(swarm.get(), PETSC_TRUE));
          },
          [swarm](ParticleVisitor const& visit) {
            for_each_in(swarm.get(), [&](Triple const& x, Triple const& v, PetscInt64 id) {
              visit({x, v, id});
            });
          }};
}

}  // namespace selvage::bench
