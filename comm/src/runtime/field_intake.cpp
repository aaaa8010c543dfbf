#include "runtime/field_intake.hpp"

#include "program/field_parts.hpp"

#include <selvage/core/detail/recording_scope.hpp>

namespace selvage::detail {

Fields FieldIntake::take(ExecRef exec, Fields given, Reading const& reading, int first) {
  if (!Kokkos::is_initialized()) fail(call_, ": Kokkos is not initialized");
  bool any_is_bare = false;
  for (FieldRef const& field : given) {
    if (!field) fail(call_, ": field ", first + (&field - given.data()), " is empty or moved from");
    SpaceInfo const& space = FieldAccess::info(field)->space;
    if (!exec.factory->reaches(space))
      fail(naming(call_, field), " is in ", space.name, " memory, which ", exec.factory->name,
           " cannot reach");
    any_is_bare |= std::holds_alternative<ViewInfo>(shape_in(field).storage);
  }
  if (!any_is_bare) return given;

  // The last call's are overwritten, since a few atomic counts are a twentieth of a small exchange.
  RecordingScope::keep(described_);
  described_.resize(given.size());
  for (std::size_t f = 0; f < given.size(); ++f) {
    FieldRef const& field = given[f];
    auto const* const view = std::get_if<ViewInfo>(&shape_in(field).storage);
    FieldAccess::read_as(
        field, view != nullptr ? describe(field, *view, reading) : FieldAccess::info(field),
        described_[f]);
  }
  return described_;
}

std::shared_ptr<FieldInfo const> const& FieldIntake::describe(FieldRef const& bare,
                                                              ViewInfo const& view,
                                                              Reading const& reading) {
  FieldInfo const& given = *FieldAccess::info(bare);
  auto const is_like = [&](Known const& known) {
    return known.view == view && known.info->space.name == given.space.name;
  };
  auto const read = [&] {
    return Known{
        view, std::make_shared<FieldInfo>(
                  "", given.space, reading(view, naming_view(call_, bare.label())), view.bytes())};
  };
  return known_.find_or_add(given.hash, is_like, read).info;
}

}  // namespace selvage::detail
