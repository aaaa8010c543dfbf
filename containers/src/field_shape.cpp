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
  if (!has_range_for(element, value) || !has_range_for(element, 1.0 / value))
    return "it or its inverse is too large for a float";
  if (value == 1.0 || element.kind == ScalarKind::complex) return nullptr;
  if (value.imag() != 0) return "its elements are not complex";
  if (element.kind == ScalarKind::unsigned_integer) return "its elements are unsigned";
  return element.kind == ScalarKind::real || value == -1.0 ? nullptr
                                                           : "integers take only 1 and -1";
}

bool is_same_storage(BoxShape const& a, BoxShape const& b) { return a == b; }
bool is_same_storage(ViewInfo const& a, ViewInfo const& b) { return a == b; }

/// A plan never reaches the spare entries. Only with none or one can strides hide the index order.
std::int64_t planned_extent(EntryShape const& entries, int index) {
  return index == entries.along ? std::min<std::int64_t>(entries.count(), 2)
                                : entries.extents[index];
}

bool is_same_storage(EntryShape const& a, EntryShape const& b) {
  if (a.lattice_hash != b.lattice_hash || a.along != b.along || a.strides != b.strides)
    return false;
  for (int index = 0; index < std::ssize(a.extents); ++index)
    if (planned_extent(a, index) != planned_extent(b, index)) return false;
  return true;
}

// Shapes that share a hash are then compared in full, so a hash need not cover all of them.

void add_storage(Hash& hash, BoxShape const& boxes) {
  hash.add(boxes.boxes_hash, boxes.exchanged.low, boxes.exchanged.high);
  for (ComponentRun const& run : boxes.components) hash.add(run.number, run.count, run.step);
  for (Placement const& placement : boxes.placements) hash.add(placement.offset);
  if (boxes.placements.empty()) return;
  for (std::int64_t const stride : boxes.placements[0].strides) hash.add(stride);
  hash.add(boxes.placements[0].component_strides[0]);
}

void add_storage(Hash& hash, EntryShape const& entries) {
  for (int index = 0; index < std::ssize(entries.extents); ++index)
    hash.add(planned_extent(entries, index), entries.strides[index]);
}

void add_storage(Hash& hash, ViewInfo const& view) {
  for (int index = 0; index < view.rank; ++index)
    hash.add(view.extents[index] << 32U ^ view.strides[index]);
}

}  // namespace

std::optional<ComponentRun> ComponentRun::extended_by(ComponentRun const& single) const {
  if (!std::equal(first.begin() + 1, first.end(), single.first.begin() + 1)) return std::nullopt;
  int const gap = single.first[0] - first[0];
  if (count > 1 && gap != std::int64_t{count} * step) return std::nullopt;
  return ComponentRun{first, count + 1, count == 1 ? gap : step, number};
}

bool can_share_plans(FieldShape const& a, FieldShape const& b) {
  auto const is_same_factor = [](WrapFactor const& x, WrapFactor const& y) {
    return x.axis == y.axis && x.components == y.components &&
           (x.value == y.value || (!is_sign(x) && !is_sign(y)));
  };
  auto const is_same_as_bs = [&]<class Storage>(Storage const& storage) {
    auto const* const other = std::get_if<Storage>(&b.storage);
    return other != nullptr && is_same_storage(storage, *other);
  };
  return a.element == b.element && std::ranges::equal(a.factors, b.factors, is_same_factor) &&
         std::visit(is_same_as_bs, a.storage);
}

std::uint64_t plan_hash(FieldShape const& shape) {
  Hash hash;
  hash.add(shape.element.bytes);
  for (WrapFactor const& factor : shape.factors) hash.add(factor.axis, is_sign(factor));
  std::visit([&](auto const& storage) { add_storage(hash, storage); }, shape.storage);
  return hash.value();
}

bool has_range_for(Element const& element, std::complex<double> number) {
  std::size_t const bytes = element.bytes / element.scalars;
  bool const is_float = (element.kind == ScalarKind::real && bytes == sizeof(float)) ||
                        (element.kind == ScalarKind::complex && bytes == 2 * sizeof(float));
  auto const overflows = [](double part) {
    return std::isfinite(part) && std::abs(part) > std::numeric_limits<float>::max();
  };
  return !is_float || (!overflows(number.real()) && !overflows(number.imag()));
}

template <int Dim>
std::uint64_t hash_of_boxes(std::span<Box<Dim> const> boxes) {
  Hash hash;
  hash.add(Dim);
  for (auto const& box : boxes) hash.add(box);
  return hash.value();
}

template <int Dim>
BoxShape shape_on(std::span<Box<Dim> const> boxes, std::string const& subject,
                  Ghosts<Dim> const& ghosts, PerAxis<Centring, Dim> const& centring,
                  std::optional<Ghosts<Dim>> const& exchanged) {
  BoxShape shape;
  shape.boxes_hash = hash_of_boxes(boxes);
  shape.placements.reserve(boxes.size());
  for (int d = 0; d < Dim; ++d) {
    shape.ghosts.low[d] = ghosts.low[d];
    shape.ghosts.high[d] = ghosts.high[d];
    shape.centring[d] = centring[d];
    if (!exchanged) continue;
    shape.exchanged.low[d] = exchanged->low[d];
    shape.exchanged.high[d] = exchanged->high[d];
    if (exchanged->low[d] < 0 || exchanged->low[d] > ghosts.low[d] || exchanged->high[d] < 0 ||
        exchanged->high[d] > ghosts.high[d])
      fail(subject, ": .exchanged is ", *exchanged, ", which is not within its .ghosts");
  }
  return shape;
}

void check_factors(std::string const& subject, std::span<WrapFactor const> factors,
                   Element const& element, int dimension, std::int64_t components) {
  for (WrapFactor const& factor : factors) {
    if (factor.axis < 0 || factor.axis >= dimension)
      fail(subject, ": a wrap factor is for axis ", factor.axis, " of ", dimension);
    for (int const c : factor.components)
      if (c < 0 || (components > 0 && c >= components))
        fail(subject, ": a wrap factor is for component ", c, " of ", components);
    if (char const* const reason = why_not_a_factor(element, factor.value))
      fail(subject, " cannot take the wrap factor ", factor.value, ": ", reason);
  }
}

#define SELVAGE_INSTANTIATE(Dim)                                                                \
  template std::uint64_t hash_of_boxes(std::span<Box<Dim> const>);                              \
  template BoxShape shape_on(std::span<Box<Dim> const>, std::string const&, Ghosts<Dim> const&, \
                             PerAxis<Centring, Dim> const&, std::optional<Ghosts<(Dim)>> const&);
SELVAGE_INSTANTIATE(1)
SELVAGE_INSTANTIATE(2)
SELVAGE_INSTANTIATE(3)
SELVAGE_INSTANTIATE(4)
#undef SELVAGE_INSTANTIATE

}  // namespace selvage::detail
