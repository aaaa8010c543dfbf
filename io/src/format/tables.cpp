#include "format/tables.hpp"

#include "format/checksum.hpp"
#include "format/link_names.hpp"

#include <selvage/core/error.hpp>

#include <type_traits>
#include <utility>

namespace selvage::detail::io {
namespace {

template <class Number>
Attribute read_numbers(hdf5::Dataset const& table) {
  std::vector<Number> numbers = read_table<Number>(table);
  if (table.shape().is_scalar) return numbers[0];
  return numbers;
}

Attribute read_text(hdf5::Dataset const& table) {
  table.require(hdf5::text_type(H5Tget_size(table.type()), H5T_CSET_UTF8), {.is_scalar = true});
  std::string text(table.plausible_bytes(), '\0');
  read_whole(table, std::as_writable_bytes(std::span(text)));
  text.pop_back();
  return text;
}

}  // namespace

void write_whole(hdf5::Node const& parent, std::string const& name, hid_t type,
                 hdf5::Shape const& shape, std::span<std::byte const> bytes) {
  auto const table = hdf5::Dataset::make(parent, name, type, shape);
  table.write(0, shape.rows, bytes.data());
  table.set("Checksum", checksum(bytes));
}

void read_whole(hdf5::Dataset const& table, std::span<std::byte> bytes) {
  table.read(0, table.shape().rows, bytes.data());
  if (checksum(bytes) != table.number<std::uint64_t>("Checksum"))
    fail(table.path(), " is damaged, since its checksum differs");
}

std::span<std::byte const> bytes_of(Attribute const& attribute) {
  auto const bytes = []<class Value>(Value const& value) -> std::span<std::byte const> {
    if constexpr (std::is_arithmetic_v<Value>) {
      return std::as_bytes(std::span(&value, 1));
    } else {
      // HDF5 has no string of no bytes, so each keeps its terminator.
      return std::as_bytes(
          std::span(value.data(), value.size() + (std::is_same_v<Value, std::string> ? 1 : 0)));
    }
  };
  return std::visit(bytes, attribute);
}

void write_attributes(hdf5::Node const& group, Attributes const& attributes) {
  for (auto const& entry : attributes) {
    std::string const link = link_name(entry.first);
    auto const bytes = bytes_of(entry.second);
    auto const write = [&]<class Value>(Value const& value) {
      if constexpr (std::is_arithmetic_v<Value>) {
        write_whole(group, link, hdf5::type_of<Value>(), {.is_scalar = true}, bytes);
      } else if constexpr (std::is_same_v<Value, std::string>) {
        write_whole(group, link, hdf5::text_type(bytes.size(), H5T_CSET_UTF8), {.is_scalar = true},
                    bytes);
      } else {
        write_table<typename Value::value_type>(group, link, value);
      }
    };
    std::visit(write, entry.second);
  }
}

Attributes read_attributes(hdf5::Node const& group) {
  Attributes attributes;
  for (std::string const& link : group.children()) {
    hdf5::Dataset const table(group, link);
    Attribute& value = attributes[name_from_link(link)];
    if (H5Tget_class(table.type()) == H5T_STRING) {
      value = read_text(table);
    } else if (table.has_type(hdf5::type_of<double>())) {
      value = read_numbers<double>(table);
    } else {
      value = read_numbers<std::int64_t>(table);
    }
  }
  return attributes;
}

}  // namespace selvage::detail::io
