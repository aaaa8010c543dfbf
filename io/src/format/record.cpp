#include "format/record.hpp"

#include "program/field_parts.hpp"

#include <selvage/core/error.hpp>
#include <selvage/io/named_field.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

namespace selvage::detail::io {
namespace {

hid_t real_type(std::int64_t bytes) {
  return bytes == sizeof(float) ? H5T_IEEE_F32LE : H5T_IEEE_F64LE;
}

hid_t integer_type(std::int64_t bytes, bool is_signed) {
  auto const types = is_signed
                         ? std::array{H5T_STD_I8LE, H5T_STD_I16LE, H5T_STD_I32LE, H5T_STD_I64LE}
                         : std::array{H5T_STD_U8LE, H5T_STD_U16LE, H5T_STD_U32LE, H5T_STD_U64LE};
  return types[std::countr_zero(static_cast<std::uint64_t>(bytes))];
}

/// HDF5 has no common type for reals of half precision.
ScalarKind stored_kind(Element const& element) {
  bool const has_reals = element.kind == ScalarKind::real || element.kind == ScalarKind::complex;
  return has_reals && real_bytes(element) < 4 ? ScalarKind::unknown : element.kind;
}

}  // namespace

Record::Record(Element const& element, std::int64_t components, std::vector<Centring> centred)
    : kind(stored_kind(element)),
      column_bytes(element.bytes / (kind == ScalarKind::unknown ? 1 : element.scalars)),
      columns(components * (element.bytes / column_bytes)),
      centring(std::move(centred)) {}

hdf5::Handle Record::column_type() const {
  auto const size = static_cast<std::size_t>(column_bytes);
  if (kind == ScalarKind::unknown) return hdf5::Handle(H5Tcreate(H5T_OPAQUE, size));
  if (kind == ScalarKind::real) return hdf5::Handle(H5Tcopy(real_type(column_bytes)));
  if (kind != ScalarKind::complex)
    return hdf5::Handle(H5Tcopy(integer_type(column_bytes, kind == ScalarKind::signed_integer)));

  // These are the members that h5py takes for a complex number.
  hdf5::Handle pair(H5Tcreate(H5T_COMPOUND, size));
  hdf5::checked(H5Tinsert(pair, "r", 0, real_type(column_bytes / 2)));
  hdf5::checked(H5Tinsert(pair, "i", size / 2, real_type(column_bytes / 2)));
  return pair;
}

SavedField Record::described() const {
  constexpr std::array by_kind{"bytes", "int", "uint", "float", "complex"};
  std::int64_t const size = kind == ScalarKind::unknown ? column_bytes : 8 * column_bytes;
  return {by_kind[static_cast<int>(kind)] + std::to_string(size), static_cast<int>(columns),
          centring};
}

Box<max_dimension> Record::points_in(Box<max_dimension> cells) const {
  for (int d = 0; d < std::ssize(centring); ++d) cells.hi[d] += centring[d] == node_centred ? 1 : 0;
  return cells;
}

bool Record::is_staggered() const { return std::ranges::count(centring, node_centred) > 0; }

std::string in_words(SavedField const& field) {
  std::string words = concatenate(field.components, " x ", field.type);
  for (std::size_t d = 0; d < field.centring.size(); ++d)
    words +=
        concatenate(d == 0 ? " on (" : ", ", field.centring[d] == node_centred ? "node" : "cell");
  return field.centring.empty() ? words : words + ')';
}

void write_description(hdf5::Node const& group, SavedField const& field) {
  group.set_word("Type", field.type);
  group.set("Components", field.components);
  std::vector<int> nodes;
  nodes.reserve(field.centring.size());
  for (Centring const each : field.centring) nodes.push_back(each == node_centred ? 1 : 0);
  if (!nodes.empty()) group.set("Nodes", nodes);
}

SavedField read_description(hdf5::Node const& group, int dimension) {
  SavedField field{group.word("Type"), group.number_within("Components", 1, max_point_bytes)};
  if (dimension > 0)
    for (int const node : group.numbers<int>("Nodes", dimension))
      field.centring.push_back(node != 0 ? node_centred : cell_centred);
  return field;
}

}  // namespace selvage::detail::io
