#pragma once

#include "hdf5/dataset.hpp"
#include "stream/windows.hpp"
#include "stream/writeback.hpp"

namespace selvage::detail::io {

/// Moves a rank's parts of one array on one level between its field and its datasets, a window at
/// a time. It calls no collective.
class ArrayStream {
 public:
  /// Throws unless the datasets in `group` are as the index and the record say.
  ArrayStream(ExecRef exec, hdf5::Node const& group, int level, Record const& record,
              ArrayIndex const& index, Holder const& holder);

  void write(PartSource const& parts, Writeback const& writeback) const;

  /// Throws if a block is damaged. No value of its window has then reached the field.
  void read(PartSource const& parts) const;

 private:
  void read_on_threads(PartSource const& parts) const;

  ExecRef exec_;
  ArrayIndex const& index_;
  Holder const& holder_;
  hdf5::Dataset values_;
  hdf5::Dataset checksums_;
};

}  // namespace selvage::detail::io
