#include "halo/halo_regions.hpp"
#include "halo/halo_state.hpp"

#include <selvage/containers/detail/box_places.hpp>

#include <cmath>
#include <limits>

namespace selvage {

namespace {

constexpr char const* sum_call = "selvage::Halo's exact sums";

void check_terms(FieldRef const& x, FieldRef const& y, detail::FieldSum what) {
  using detail::ScalarKind;
  auto const refuse = [&](auto const&... parts) {
    detail::fail(detail::naming(sum_call, x), parts...);
  };
  detail::Element const& element = detail::shape_in(x).element;
  if (element.kind != ScalarKind::real &&
      (element.kind != ScalarKind::complex || what != detail::FieldSum::norm))
    refuse(
        " is not real; a sum and a dot product take floats and doubles, and a norm complex numbers "
        "too");
  if (element != detail::shape_in(y).element ||
      detail::boxes_in(x).centring != detail::boxes_in(y).centring)
    refuse(" has another element type or centring than \"", y.label(), '"');
}

/// The bytes of one real number, of which a complex one has two.
std::int64_t real_bytes(detail::Element const& element) {
  return element.bytes / element.scalars / (element.kind == detail::ScalarKind::complex ? 2 : 1);
}

/// Blocks whose two ends are the same points of the two fields, counted from their first Views.
template <int Dim>
std::vector<detail::BlockCopy> blocks_of_terms(detail::HaloPlanner<Dim>& planner,
                                               detail::Fields fields,
                                               std::span<int const> components) {
  auto const batches =
      detail::batches_of(sum_call, fields[0], fields[1], components, [](int, int) { return true; });
  auto const pieces = detail::unique_points(planner, detail::centring_of<Dim>(fields[0]));
  std::vector<detail::BlockCopy> blocks;
  for (int const id : planner.layout.ids_of(planner.rank)) {
    int const slot = planner.layout.slot(id);
    auto const end_at = [&](FieldRef const& field, Point<Dim> const& point,
                            detail::ComponentRun const& run) {
      detail::FieldInfo const& info = *detail::FieldAccess::info(field);
      detail::End end = detail::end_in(info.shape, 0, slot, point - planner.layout.box(id).lo, run);
      end.offset += info.view_offsets.empty() ? 0 : info.view_offsets[slot];
      end.scalar_bytes = real_bytes(info.shape.element);
      return end;
    };
    for (Box<Dim> const& piece : pieces[slot]) {
      for (detail::Batch const& batch : batches) {
        detail::Term const second{end_at(fields[1], piece.lo, batch.from), {detail::Op::add}};
        append_blocks(blocks, end_at(fields[0], piece.lo, batch.to),
                      detail::counts_of(piece, batch.to.count), {&second, 1});
      }
    }
  }
  return blocks;
}

}  // namespace

template <int Dim>
double Halo<Dim>::sum_erased(detail::ExecRef exec, detail::FieldSummer summer,
                             detail::FieldSum what, std::span<FieldRef const> given) const {
  detail::FieldTerms terms{};
  void const* blocks = nullptr;
  try {
    detail::Fields const fields = state_->take(exec, given);
    // With one View per box, where those lie is a part of the blocks.
    detail::SumJob job{selection_->number, what == detail::FieldSum::norm};
    for (int f = 0; f < 2; ++f)
      if (auto const& info = detail::FieldAccess::info(fields[f]); !info->view_offsets.empty())
        job.scattered[f] = info;
    blocks = state_->summed
                 .find_or_make(exec, job, fields,
                               [&] {
                                 state_->planner.check_boxes_of(fields);
                                 check_terms(fields[0], fields[1], what);
                                 return summer.upload(
                                     exec.instance, blocks_of_terms(state_->planner, fields,
                                                                    selection_->value.components));
                               })
                 .get();
    terms = {detail::first_view_of(fields[0]), detail::first_view_of(fields[1]),
             what != detail::FieldSum::sum,
             real_bytes(detail::shape_in(fields[0]).element) == sizeof(float)};
  } catch (Error const&) {
    // The other ranks wait for this one's part.
    communicator().sum(ExactSum() += std::numeric_limits<double>::quiet_NaN());
    throw;
  }

  auto const total = [&] {
    return communicator().sum(summer.sum(exec.instance, blocks, terms)).value();
  };
  double const plain = total();
  if (what != detail::FieldSum::norm) return plain;

  // Above this, squares too small to hold could not have changed the sum, however many they were.
  constexpr double least_safe = 0x1p-900;
  if (plain >= least_safe && std::isfinite(plain)) return std::sqrt(plain);
  terms.scale = plain < least_safe ? 0x1p600 : 0x1p-600;
  return std::sqrt(total()) / terms.scale;
}

#define SELVAGE_INSTANTIATE(Dim)                                                                \
  template double Halo<Dim>::sum_erased(detail::ExecRef, detail::FieldSummer, detail::FieldSum, \
                                        std::span<FieldRef const>) const;
SELVAGE_INSTANTIATE(1)
SELVAGE_INSTANTIATE(2)
SELVAGE_INSTANTIATE(3)
SELVAGE_INSTANTIATE(4)
#undef SELVAGE_INSTANTIATE

}  // namespace selvage
