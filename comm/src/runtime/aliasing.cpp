#include "runtime/aliasing.hpp"

#include "program/field_parts.hpp"

#include <selvage/core/detail/function_ref.hpp>

#include <algorithm>

namespace selvage::detail {
namespace {

using AddressTest = FunctionRef<bool(std::intptr_t)>;

ByteRange addresses_of(FieldRef const& field, ByteRange FieldInfo::* which) {
  auto const base = reinterpret_cast<std::intptr_t>(FieldAccess::data(field));
  ByteRange const range = *FieldAccess::info(field).*which;
  return {base + range.begin, base + range.end};
}

bool meet(FieldRef const& a, FieldRef const& b, ByteRange FieldInfo::* which) {
  ByteRange const first = addresses_of(a, which);
  ByteRange const second = addresses_of(b, which);
  return std::max(first.begin, second.begin) < std::min(first.end, second.end);
}

bool any_in_first_entry(EntryShape const& entries, std::intptr_t address, AddressTest test,
                        int index = 0) {
  if (index == std::ssize(entries.extents)) return test(address);
  for (std::int64_t i = 0; i < (index == entries.along ? 1 : entries.extents[index]); ++i)
    if (any_in_first_entry(entries, address + i * entries.strides[index], test, index + 1))
      return true;
  return false;
}

/// Whether the address of any component of the field's first point, or first entry, passes.
bool any_at_first_point(FieldRef const& field, AddressTest test) {
  std::intptr_t const view = addresses_of(field, &FieldInfo::first_view).begin;
  FieldShape const& shape = shape_in(field);
  if (auto const* const entries = std::get_if<EntryShape>(&shape.storage))
    return any_in_first_entry(*entries, view, test);
  if (boxes_in(field).placements.empty()) return false;
  for (ComponentRun const& run : boxes_in(field).components) {
    End const first = end_in<1>(shape, 0, 0, {}, run);
    for (int c = 0; c < run.count; ++c)
      if (test(view + first.offset + c * first.strides[component_loop])) return true;
  }
  return false;
}

bool repeats(FieldRef const& field, FieldRef const& other) {
  return meet(field, other, &FieldInfo::first_view) &&
         any_at_first_point(field, [&](std::intptr_t own) {
           return any_at_first_point(other,
                                     [own](std::intptr_t address) { return address == own; });
         });
}

}  // namespace

bool may_overlap(FieldRef const& a, FieldRef const& b) { return meet(a, b, &FieldInfo::all_views); }

bool have_one_address(FieldRef const& a, FieldRef const& b) {
  if (FieldAccess::data(a) != FieldAccess::data(b)) return false;
  return FieldAccess::data(a) != nullptr || FieldAccess::info(a) == FieldAccess::info(b);
}

void refuse_repeats(char const* call, ExchangeArguments const& arguments) {
  auto const fields = arguments.fields;
  for (std::size_t f = 1; f < fields.size(); ++f)
    for (FieldRef const& earlier : fields.first(f))
      if (arguments.role(f).turning != Turning::filler && repeats(fields[f], earlier))
        fail(naming(call, fields[f]),
             " is passed twice, so its values would be added or moved twice");
}

}  // namespace selvage::detail
