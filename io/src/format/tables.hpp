#pragma once

// Datasets that rank 0 writes and every rank reads whole, each with one checksum.

#include "hdf5/dataset.hpp"

#include <selvage/io/attribute.hpp>

#include <cstddef>
#include <span>
#include <string>
#include <vector>

namespace selvage::detail::io {

void write_whole(hdf5::Node const& parent, std::string const& name, hid_t type,
                 hdf5::Shape const& shape, std::span<std::byte const> bytes);

/// `bytes` has the table's `plausible_bytes()`.
void read_whole(hdf5::Dataset const& table, std::span<std::byte> bytes);

/// A Row is one Number or a struct of them.
template <class Number, class Row = Number>
void write_table(hdf5::Node const& parent, std::string const& name, std::vector<Row> const& rows) {
  constexpr std::size_t number_bytes = sizeof(Number);
  write_whole(parent, name, hdf5::type_of<Number>(), {std::ssize(rows), sizeof(Row) / number_bytes},
              std::as_bytes(std::span(rows)));
}

template <class Number, class Row = Number>
std::vector<Row> read_table(hdf5::Dataset const& table) {
  constexpr std::size_t number_bytes = sizeof(Number);
  table.require(hdf5::type_of<Number>(),
                {table.shape().rows, sizeof(Row) / number_bytes, table.shape().is_scalar});
  std::vector<Row> rows(table.plausible_bytes() / sizeof(Row));
  read_whole(table, std::as_writable_bytes(std::span(rows)));
  return rows;
}

void write_attributes(hdf5::Node const& group, Attributes const& attributes);
Attributes read_attributes(hdf5::Node const& group);

/// Those of its value in a file.
std::span<std::byte const> bytes_of(Attribute const& attribute);

}  // namespace selvage::detail::io
