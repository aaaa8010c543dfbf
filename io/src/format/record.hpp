#pragma once

#include "hdf5/node.hpp"

#include <selvage/containers/detail/field_shape.hpp>
#include <selvage/io/saved_field.hpp>

#include <cstdint>
#include <string>
#include <vector>

namespace selvage::detail::io {

/// All that a field has at one point, which is one row of its dataset.
struct Record {
  Record(Element const& element, std::int64_t components, std::vector<Centring> centred);

  ScalarKind kind;
  std::int64_t column_bytes;
  std::int64_t columns;  ///< 0 on a rank that cannot tell, for want of any point
  std::vector<Centring> centring;

  std::int64_t bytes() const { return columns * column_bytes; }
  hdf5::Handle column_type() const;
  SavedField described() const;

  /// What a box of cells holds.
  Box<max_dimension> points_in(Box<max_dimension> cells) const;
  bool is_staggered() const;
  bool is_plain_numbers() const {
    return kind != ScalarKind::unknown && kind != ScalarKind::complex;
  }
};

/// For errors: "3 x float64 on (node, cell)".
std::string in_words(SavedField const& field);

// As the attributes of an array's group.
void write_description(hdf5::Node const& group, SavedField const& field);
SavedField read_description(hdf5::Node const& group, int dimension);

}  // namespace selvage::detail::io
