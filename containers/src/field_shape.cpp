#include <selvage/containers/detail/field_shape.hpp>
#include <selvage/core/detail/hash.hpp>

namespace selvage::detail {

template <int Dim>
FieldShape shape_on(std::span<Box<Dim> const> boxes, Ghosts<Dim> const& ghosts,
                    PerAxis<Centring, Dim> const& centring) {
  Hash hash;
  hash.add(Dim);
  for (auto const& box : boxes) hash.add(box);

  FieldShape shape;
  shape.boxes_hash = hash.value();
  shape.placements.reserve(boxes.size());
  for (int d = 0; d < Dim; ++d) {
    shape.ghosts.low[d] = ghosts.low[d];
    shape.ghosts.high[d] = ghosts.high[d];
    shape.centring[d] = centring[d];
  }
  return shape;
}

template FieldShape shape_on(std::span<Box<1> const>, Ghosts<1> const&,
                             PerAxis<Centring, 1> const&);
template FieldShape shape_on(std::span<Box<2> const>, Ghosts<2> const&,
                             PerAxis<Centring, 2> const&);
template FieldShape shape_on(std::span<Box<3> const>, Ghosts<3> const&,
                             PerAxis<Centring, 3> const&);
template FieldShape shape_on(std::span<Box<4> const>, Ghosts<4> const&,
                             PerAxis<Centring, 4> const&);

}  // namespace selvage::detail
