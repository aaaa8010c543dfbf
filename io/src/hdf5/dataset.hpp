#pragma once

#include "hdf5/node.hpp"

#include <selvage/core/range.hpp>

#include <cstdint>
#include <string>

namespace selvage::detail::hdf5 {

/// A dataset has as few axes as it can: none for a single value, and one for a single column.
struct Shape {
  std::int64_t rows = 1;
  std::int64_t columns = 1;
  bool is_scalar = false;

  friend bool operator==(Shape const&, Shape const&) = default;
};

/// Rows of values that are read and written as they are, with no conversion.
class Dataset : public Node {
 public:
  /// Has its whole place in the file from the start, so that ranks can write it independently.
  static Dataset make(Node const& parent, std::string const& name, hid_t type, Shape const& shape);

  /// Throws unless it is a dataset of at most two axes, whose values are in this file.
  Dataset(Node const& parent, std::string const& name);

  Shape const& shape() const { return shape_; }
  hid_t type() const { return type_; }
  bool has_type(hid_t type) const { return checked(H5Tequal(type_, type)) > 0; }
  void require(hid_t type, Shape const& shape) const;

  /// Its bytes, once they are known to be no more than the file can hold. Another program may have
  /// compressed it.
  std::size_t plausible_bytes(double most_compression = 64) const;

  /// Where some rows are. It is for a dataset that `make` made.
  Range bytes_in_file(Range rows) const;

  void write(std::int64_t first_row, std::int64_t rows, void const* values) const;
  void read(std::int64_t first_row, std::int64_t rows, void* values) const;

 private:
  explicit Dataset(Node node);

  struct Selection {
    Handle in_memory;
    Handle in_file;
  };

  Selection select(std::int64_t first_row, std::int64_t rows) const;

  Handle type_;
  Shape shape_;
  bool is_compressed_ = false;
};

}  // namespace selvage::detail::hdf5
