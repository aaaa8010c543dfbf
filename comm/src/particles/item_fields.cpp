#include <selvage/comm/detail/particles/item_fields.hpp>
#include <selvage/core/detail/hash.hpp>
#include <selvage/core/error.hpp>

#include <utility>

namespace selvage::detail {
namespace {

constexpr std::int64_t most_item_bytes = std::int64_t{1} << 30U;

int word_of(ItemArray const& array) { return std::min(array.alignment, 8); }

int bytes_of_number(NumberKind kind) {
  return kind == NumberKind::float64 || kind == NumberKind::int64 ? 8 : 4;
}

}  // namespace

void ItemFields::take(ParticleExec exec, FieldAdder add, VectorSizes const& sizes) {
  sizes_ = sizes;
  fields_.clear();
  roles_.clear();
  add(*this, exec.instance);
  if (fields_.empty()) fail(call_, ": there is no field");
  Hash hash;
  hash.add(exec.engine->on_host);
  for (Field const& field : fields_) {
    check_space(exec, field.array);
    Element const& element = field.array.view.element;
    hash.add(field.record, element.bytes, element.kind, word_of(field.array));
  }
  lay_out();

  positions_ = {};
  velocities_ = {};
  int velocities = 0;
  for (Role const& role : roles_) {
    if (role.components < dim_)
      fail(naming(fields_[role.fields[0]].array), " gives ", role.components, " components of ",
           role.role == ItemRole::positions ? "positions" : "velocities", ", but there are ", dim_,
           " axes");
    if (role.role == ItemRole::velocities && velocities == most_velocities)
      fail(call_, ": a call takes at most ", most_velocities, " sets of velocities");
    (role.role == ItemRole::positions ? positions_ : velocities_[velocities++]) =
        coordinates_of(role);
    hash.add(role.role, role.kind);
    for (int d = 0; d < dim_; ++d) hash.add(role.fields[d], role.offsets[d]);
  }
  signature_ = hash.value();
}

int ItemFields::add(ItemArray const& array) {
  for (Field const& field : fields_)
    if (field.array.object == array.object) return static_cast<int>(&field - fields_.data());
  std::int64_t record = array.view.element.bytes;
  for (int index = 1; index < array.view.rank; ++index)
    record = std::min(record, most_item_bytes + 1) *
             std::min(array.view.extents[index], most_item_bytes + 1);
  fields_.push_back({array, static_cast<int>(std::min(record, most_item_bytes + 1))});
  return static_cast<int>(fields_.size()) - 1;
}

void ItemFields::begin_role(ItemRole role, NumberKind kind) { roles_.push_back({role, kind}); }

void ItemFields::add_components(int field, std::int64_t offset, std::int64_t bytes) {
  Role& role = roles_.back();
  if (role.components == 0) role.fields[0] = field;
  for (std::int64_t at = 0; at < bytes && role.components < dim_;
       at += bytes_of_number(role.kind)) {
    role.fields[role.components] = field;
    role.offsets[role.components++] = static_cast<int>(offset + at);
  }
}

// Sections go by falling alignment, so that each is aligned however many items a parcel has.
void ItemFields::lay_out() {
  std::int64_t bytes = 0;
  for (int word = 8; word > 0; word /= 2) {
    for (Field& field : fields_) {
      if (word_of(field.array) != word) continue;
      field.section = static_cast<int>(bytes);
      bytes += field.record;
      if (bytes > most_item_bytes) fail(naming(field.array), " makes an item larger than 1 GiB");
    }
  }
  if (bytes == 0) fail(naming(first()), " has no components");
  item_bytes_ = static_cast<int>(bytes);
  columns_.clear();
  for (Field const& field : fields_)
    if (field.record > 0) add_columns(field);
}

// A record has an item's elements with the last index fastest, whatever the View's layout.
void ItemFields::add_columns(Field const& field) {
  ViewInfo const& view = field.array.view;
  std::int64_t const element = view.element.bytes;
  int last = view.rank - 1;
  std::int64_t run = 1;
  for (; last > 0 && (view.strides[last] == run || view.extents[last] == 1); --last)
    run *= view.extents[last];

  Column column{{{field.array.data, view.strides[0] * element}, field.section, field.record, 0},
                last > 0 ? static_cast<int>(view.extents[last]) : 1,
                view.strides[last] * element,
                static_cast<int>(run * element),
                static_cast<std::uint8_t>(word_of(field.array)),
                field.array.addends};
  for (int number = 0; column.offset < field.record; ++number) {
    std::int64_t offset = 0;
    std::int64_t rest = number;
    for (int index = last - 1; index > 0; rest /= view.extents[index--])
      offset += rest % view.extents[index] * view.strides[index] * element;
    column.in_array.data = view.extents[0] > 0 ? field.array.data + offset : nullptr;
    if (view.extents[0] == 0) column.in_array.stride = column.part_stride = 0;
    columns_.push_back(column);
    column.offset += column.parts * column.part_bytes;
  }
}

Coordinates ItemFields::coordinates_of(Role const& role) const {
  Coordinates coordinates{role.kind};
  for (int d = 0; d < dim_; ++d) {
    int const section = fields_[role.fields[d]].section;
    for (Column const& column : columns_) {
      int const within = role.offsets[d] - column.offset;
      if (column.section != section || within < 0) continue;
      coordinates.axes[d] = column;
      coordinates.axes[d].offset = role.offsets[d];
      if (column.in_array.data != nullptr)
        coordinates.axes[d].in_array.data +=
            within / column.part_bytes * column.part_stride + within % column.part_bytes;
    }
  }
  return coordinates;
}

std::string ItemFields::describe() const {
  std::string text;
  for (Field const& field : fields_)
    text += concatenate(text.empty() ? "\"" : ", \"", field.array.label(), "\" of ", field.record,
                        " bytes");
  return text;
}

ItemArray const* ItemFields::shorter_than(std::int64_t items, bool even_if_it_can_grow) const {
  for (Field const& field : fields_)
    if (field.array.view.extents[0] < items && (even_if_it_can_grow || !field.array.can_grow))
      return &field.array;
  return nullptr;
}

bool ItemFields::any_can_grow() const {
  return std::ranges::any_of(fields_, [](Field const& field) { return field.array.can_grow; });
}

Column const* ItemFields::column_with(void const* address, Column const* other_than) const {
  for (Column const& column : columns_) {
    for (int part = 0; part < column.parts && &column != other_than; ++part) {
      std::uintptr_t const offset = reinterpret_cast<std::uintptr_t>(address) -
                                    reinterpret_cast<std::uintptr_t>(column.in_array.data) -
                                    part * column.part_stride;
      if (address != nullptr && std::cmp_less(offset, column.part_bytes)) return &column;
    }
  }
  return nullptr;
}

void ItemFields::require_distinct() const {
  for (Column const& column : columns_) {
    if (column_with(column.in_array.data, &column) == nullptr) continue;
    auto const is_its = [&](Field const& field) {
      return field.section == column.section && field.record > 0;
    };
    fail(naming(std::ranges::find_if(fields_, is_its)->array),
         " is passed twice, or is a part of another field");
  }
}

void ItemFields::require_addends() const {
  for (Field const& field : fields_)
    if (field.array.addends == NumberKind::none)
      fail(naming(field.array),
           " cannot be summed, since it is not made of one type of number with 4 or 8 bytes; "
           "selvage::members picks a member of structs");
}

void ItemFields::check_space(ParticleExec exec, ItemArray const& array) const {
  if (!exec.engine->reaches(array.space))
    fail(naming(array), " is in ", array.space.name, " memory, which ", exec.engine->name,
         " cannot reach");
}

}  // namespace selvage::detail
