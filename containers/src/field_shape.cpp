#include <selvage/containers/detail/field_shape.hpp>
#include <selvage/core/detail/hash.hpp>
#include <selvage/core/error.hpp>

#include <algorithm>
#include <cmath>

namespace selvage::detail {
namespace {

// A wrap downwards, and a sum, divide by the factor.
char const* why_not_a_factor(Element const& element, std::complex<double> value) {
  if (!std::isnormal(std::abs(value))) return "it has no inverse";
  if (element.kind == ScalarKind::unknown) return "its elements are not of a known scalar type";
  if (value == 1.0 || element.kind == ScalarKind::complex) return nullptr;
  if (value.imag() != 0) return "its elements are not complex";
  if (element.kind == ScalarKind::unsigned_integer) return "its elements are unsigned";
  return element.kind == ScalarKind::real || value == -1.0 ? nullptr
                                                           : "integers take only 1 and -1";
}

}  // namespace

std::optional<ComponentRun> ComponentRun::extended_by(ComponentRun const& single) const {
  if (!std::equal(first.begin() + 1, first.end(), single.first.begin() + 1)) return std::nullopt;
  int const gap = single.first[0] - first[0];
  if (count > 1 && gap != std::int64_t{count} * step) return std::nullopt;
  return ComponentRun{first, count + 1, count == 1 ? gap : step, number};
}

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

template <int Dim>
void set_exchange_options(FieldShape& shape, std::string const& subject, std::int64_t components,
                          std::optional<Ghosts<Dim>> const& exchanged,
                          std::vector<WrapFactor> const& factors) {
  if (exchanged) {
    for (int d = 0; d < Dim; ++d) {
      shape.exchanged.low[d] = exchanged->low[d];
      shape.exchanged.high[d] = exchanged->high[d];
      if (exchanged->low[d] < 0 || exchanged->low[d] > shape.ghosts.low[d] ||
          exchanged->high[d] < 0 || exchanged->high[d] > shape.ghosts.high[d])
        fail(subject, ": .exchanged is ", *exchanged, ", which is not within its .ghosts");
    }
  }
  for (WrapFactor const& factor : factors) {
    if (factor.axis < 0 || factor.axis >= Dim)
      fail(subject, ": a wrap factor is for axis ", factor.axis, " of ", Dim);
    for (int const c : factor.components)
      if (c < 0 || (components > 0 && c >= components))
        fail(subject, ": a wrap factor is for component ", c, " of ", components);
    if (char const* const reason = why_not_a_factor(shape.element, factor.value))
      fail(subject, " cannot take the wrap factor ", factor.value, ": ", reason);
  }
  shape.factors = factors;
}

#define SELVAGE_INSTANTIATE(Dim)                                                    \
  template FieldShape shape_on(std::span<Box<Dim> const>, Ghosts<Dim> const&,       \
                               PerAxis<Centring, Dim> const&);                      \
  template void set_exchange_options(FieldShape&, std::string const&, std::int64_t, \
                                     std::optional<Ghosts<(Dim)>> const&,           \
                                     std::vector<WrapFactor> const&);
SELVAGE_INSTANTIATE(1)
SELVAGE_INSTANTIATE(2)
SELVAGE_INSTANTIATE(3)
SELVAGE_INSTANTIATE(4)
#undef SELVAGE_INSTANTIATE

}  // namespace selvage::detail
