#include <selvage/comm/detail/runtime/role_list.hpp>
#include <selvage/core/detail/recording_scope.hpp>
#include <selvage/core/error.hpp>

namespace selvage::detail {

void FieldsWithRoles::clear() {
  RecordingScope::keep(fields_);
  fields_.clear();
  roles_.clear();
}

void FieldsWithRoles::add(FieldRef const& field, Role const& role) {
  fields_.push_back(field);
  roles_.push_back(role);
}

void FieldsWithRoles::make_room_in_launch(int count) {
  while (std::ssize(fields_) % fields_per_launch + count > fields_per_launch)
    add(FieldRef(fields_.back()), {.turning = Turning::filler});
}

void RoleList::clear() {
  fields_.clear();
  shear_.reset();
  views_in_use_ = 0;
}

void RoleList::set_shear(ShearArgument const& shear) {
  if (shear_) fail("selvage::Halo: a call takes one shear, which is for all of its fields");
  shear_ = shear;
}

void RoleList::set_offset(Role& role, double offset, int component) {
  if (role.offset_component) fail("selvage::with_offset: a field takes one offset");
  role.offset = offset;
  role.offset_component = component;
}

void RoleList::begin_turning(Role& role, bool has_signs, int parts) {
  if (role.turning != Turning::scalar) fail("selvage::as_vector: a part is itself a vector");
  role.turning = has_signs ? Turning::vector : Turning::pair;
  role.parts = parts;
}

void RoleList::end_turning(std::size_t fields, std::size_t parts) {
  if (fields != parts) fail("selvage::as_vector: each part is one field, and not a list");
}

}  // namespace selvage::detail
