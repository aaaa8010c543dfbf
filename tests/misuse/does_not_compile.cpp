// Calls that must not compile. The compiler has to print the text after each "says:".

#include <selvage/comm.hpp>

using Exec = Kokkos::DefaultExecutionSpace;
using Grid = Kokkos::View<double***>;
using Tag = selvage::ArrayTag<double, 3>;

void exchanges(Exec const& exec, selvage::Halo<3> const& halo, Grid const& u) {
  // says: describe a vector of one View a box with selvage::wrap
  halo.fill(exec, std::vector{u, u});
  // says: pass the execution space instance, and then the fields
  halo.fill(exec);
  // says: ExecutionSpace
  halo.fill(u);
  // says: an exchange writes to its fields, so they cannot be const
  halo.fill(exec, Grid::const_type(u));
  // says: a View needs an index for each axis of the layout
  halo.fill(exec, Kokkos::View<double**>());
  // says: a field's elements must be trivially copyable
  halo.fill(exec, Kokkos::View<std::string***, Kokkos::HostSpace>());
}

struct HoldsAView {
  Grid u;
  selvage::Box<3> box() const;
};

void launches(Exec const& exec, selvage::TagList<Tag> const& tags, double& sum) {
  // says: the function takes an index for each axis
  selvage::parallel_for("no tag", exec, tags, KOKKOS_LAMBDA(int, int, int){});
  // says: take the partial result by reference
  selvage::parallel_reduce("copy", exec, tags, KOKKOS_LAMBDA(int, int, int, Tag const&, double){},
                           sum);
  // says: a tag holds BoxViews or pointers, not Views
  selvage::TagList<HoldsAView> const views;
  // says: a tag needs box() or size()
  selvage::TagList<int> const numbers;
}

void containers(Exec const& exec, selvage::SiteField<double> const& field,
                std::vector<float>& floats) {
  // says: this SiteView is read_only
  field.view(selvage::read_only).set(0, 1);
  // says: a copy does not convert
  selvage::copy_to_host(exec, floats, std::vector<double>());
}

void edges(Exec const& exec, selvage::Halo<3> const& halo, selvage::Exchange<3> const& exchange,
           Grid const& u) {
  // says: only a Halo takes walls, vectors and shears
  exchange.fill(exec, selvage::as_vector(u, u, u));
  // says: a function for the values of walls takes a selvage::WallPoint<Dim>
  halo.fill(exec, selvage::with_walls(u, {{}}, KOKKOS_LAMBDA(int) { return 1.0; }));
  // says: a remap holds up to 128 bytes
  halo.fill(
      exec,
      selvage::shear(1, KOKKOS_LAMBDA(selvage::CellsAround, double) { return u(0, 0, 0); }), u);
}

void particles(Exec const& exec, selvage::Migration<1> const& migration,
               Kokkos::View<double*> const& x, Kokkos::View<float*> const& y) {
  // says: exactly one of the fields must be marked with selvage::positions
  migration.migrate(exec, {.count = 1}, x);
  // says: positions have the Geometry's type, or are ints that count cells
  migration.migrate(exec, {.count = 1}, selvage::positions(y));
  // says: the components are all double, all float or all int
  selvage::positions(x, y);
  // says: slots and ranks are ints, and marks are bools or bytes
  selvage::ParticleSet const set{.slots = y};
}
