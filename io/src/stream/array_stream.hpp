#pragma once

#include "hdf5/dataset.hpp"
#include "stream/windows.hpp"

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace selvage::detail::io {

/// Moves a rank's parts of one array on one level between its field and its datasets, a window at
/// a time. It calls no collective.
class ArrayStream {
 public:
  /// Throws unless the datasets in `group` are as the index and the record say.
  ArrayStream(ExecRef exec, hdf5::Node const& group, int level, Record const& record,
              ArrayIndex index, Holder const& holder, std::vector<Part> parts);

  void write() &&;

  /// Throws at the first window with a damaged block, none of which has then reached the field.
  void read() &&;

 private:
  /// Calls `take(window, buffer)`.
  template <class Take>
  void through_buffer(Take const& take);

  std::vector<std::uint64_t> checksums_of(Window const& window, std::byte const* buffer) const;

  /// Calls `visit(run, rows_before, blocks, blocks_before)` for pieces that adjoin in the file.
  template <class Visit>
  void for_each_run(Window const& window, Visit const& visit) const;

  ExecRef exec_;
  ArrayIndex index_;
  Holder const& holder_;
  std::vector<Part> parts_;
  hdf5::Dataset values_;
  hdf5::Dataset checksums_;
};

}  // namespace selvage::detail::io
