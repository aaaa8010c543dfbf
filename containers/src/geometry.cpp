#include <selvage/containers/detail/first_where.hpp>
#include <selvage/containers/geometry.hpp>

#include <cmath>

namespace selvage {

template <int Dim, class Real>
void Geometry<Dim, Real>::lay_out(Corner const& lo, Corner const& hi) {
  int const finest = levels().size() - 1;
  Box<Dim> const& domain = levels()[finest].domain();
  for (int d = 0; d < Dim; ++d) {
    Real const length = hi[d] - lo[d];
    Real const inverse_dx = length > 0 ? static_cast<Real>(domain.extent(d)) / length : 0;
    if (!std::isnormal(inverse_dx) || !std::isfinite(length))
      detail::fail("selvage::Geometry: axis ", d, " reaches from ", lo[d], " to ", hi[d],
                   ", but it needs a finite, positive length for its ", domain.extent(d), " cells");
    axes_[d] = {lo[d], hi[d], inverse_dx, domain.lo[d], domain.extent(d)};
    for (int level = 0; level <= finest; ++level)
      finest_cells_[level][d] = levels().refinement(finest)[d] / levels().refinement(level)[d];
  }
}

template <int Dim, class Real>
Real Geometry<Dim, Real>::face(int axis, int cell) const {
  if (axis < 0 || axis >= Dim)
    detail::fail("selvage::Geometry::face: there is no axis ", axis, " in ", Dim, " dimensions");
  return detail::first_where<Real>([&](Real x) { return axes_[axis].cell(x) >= cell; });
}

// Only these, since instantiating the whole class for an AMD GPU crashes Clang 17.
template void Geometry<1, double>::lay_out(Corner const&, Corner const&);
template void Geometry<2, double>::lay_out(Corner const&, Corner const&);
template void Geometry<3, double>::lay_out(Corner const&, Corner const&);
template void Geometry<1, float>::lay_out(Corner const&, Corner const&);
template void Geometry<2, float>::lay_out(Corner const&, Corner const&);
template void Geometry<3, float>::lay_out(Corner const&, Corner const&);
template void Geometry<1, int>::lay_out(Corner const&, Corner const&);
template void Geometry<2, int>::lay_out(Corner const&, Corner const&);
template void Geometry<3, int>::lay_out(Corner const&, Corner const&);
template double Geometry<1, double>::face(int, int) const;
template double Geometry<2, double>::face(int, int) const;
template double Geometry<3, double>::face(int, int) const;
template float Geometry<1, float>::face(int, int) const;
template float Geometry<2, float>::face(int, int) const;
template float Geometry<3, float>::face(int, int) const;
template int Geometry<1, int>::face(int, int) const;
template int Geometry<2, int>::face(int, int) const;
template int Geometry<3, int>::face(int, int) const;

}  // namespace selvage
