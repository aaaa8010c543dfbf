// The shapes of fields whose entries are numbered: lattice sites, and the cells of a mesh.

#include <selvage/containers/along.hpp>
#include <selvage/containers/site_field.hpp>

#include <limits>
#include <utility>

namespace selvage::detail {

FieldShape shape_along(std::string const& subject, ViewInfo const& view, int index) {
  if (index < 0 || index >= view.rank)
    fail(subject, " has rank ", view.rank, ", and so no index ", index);
  EntryShape entries{.along = index};
  for (int i = 0; i < view.rank; ++i) {
    entries.extents.push_back(view.extents[i]);
    entries.strides.push_back(view.strides[i] * view.element.bytes);
  }
  if (view.bytes() > 0 && !view.allocated) fail(subject, " has no data");
  if (entries.strides[index] > std::numeric_limits<int>::max())
    fail(subject, " has entries ", entries.strides[index], " bytes apart; the limit is 2^31 - 1");
  return {view.element, std::move(entries)};
}

template <int Dim>
FieldShape shape_of_sites(std::string const& subject, Lattice<Dim> const& lattice,
                          ViewInfo const& view, int planes,
                          std::vector<WrapFactor> const& factors) {
  if (lattice.size() > 0 && (view.extents[0] < lattice.size() || view.extents[1] != planes))
    fail(subject, " is ", view.extents[0], " x ", view.extents[1], ", but needs ", lattice.size(),
         " sites x ", planes, " planes");
  if (lattice.size() > 0 && view.strides[0] != 1)
    fail(subject, " has stride ", view.strides[0], " along its sites, not 1; make it LayoutLeft");
  if (planes > 1 && view.strides[1] < lattice.size()) fail(subject, " has planes that overlap");
  FieldShape shape = shape_along(subject, view, 0);
  std::get<EntryShape>(shape.storage).lattice_hash = lattice.hash();
  check_factors(subject, factors, shape.element, Dim, planes);
  shape.factors = factors;
  for (WrapFactor const& factor : factors)
    if (lattice.options().without_factors[factor.axis])
      fail(subject, " has a wrap factor on axis ", factor.axis,
           ", where its lattice is .without_factors");
  return shape;
}

template FieldShape shape_of_sites(std::string const&, Lattice<1> const&, ViewInfo const&, int,
                                   std::vector<WrapFactor> const&);
template FieldShape shape_of_sites(std::string const&, Lattice<2> const&, ViewInfo const&, int,
                                   std::vector<WrapFactor> const&);
template FieldShape shape_of_sites(std::string const&, Lattice<3> const&, ViewInfo const&, int,
                                   std::vector<WrapFactor> const&);
template FieldShape shape_of_sites(std::string const&, Lattice<4> const&, ViewInfo const&, int,
                                   std::vector<WrapFactor> const&);

}  // namespace selvage::detail
