#include "stream/cover_writer.hpp"

#include "format/vtk_groups.hpp"
#include "hdf5/dataset.hpp"

#include <algorithm>
#include <cstdint>
#include <vector>

namespace selvage::detail::io {
namespace {

constexpr std::uint8_t vtk_hidden_cell = 32;
constexpr int most_marks = 1 << 22;

/// Appends the marks of a box of one or two axes, in the order of its cells.
void append_marks(std::vector<std::uint8_t>& marks, AnyBox const& cells,
                  Layout<max_dimension> const& finer, AnyPoint const& ratio) {
  std::int64_t const first = std::ssize(marks);
  marks.resize(first + cells.size());
  std::vector<int> found;
  finer.find_intersecting(cells.refine(ratio), found);
  for (int const id : found) {
    AnyBox const covered = finer.box(id).coarsen(ratio).intersect(cells).shift(-cells.lo);
    for (std::int64_t j = covered.lo[1]; j < covered.hi[1]; ++j)
      std::fill_n(&marks[first + j * cells.extent(0) + covered.lo[0]], covered.extent(0),
                  vtk_hidden_cell);
  }
}

/// Calls `visit` with whole lines of a box, or parts of one, that are no more than a buffer.
template <class Visit>
void for_each_strip(AnyBox const& box, Visit const& visit) {
  int const lines = std::max(most_marks / box.extent(0), 1);
  for (int j = box.lo[1]; j < box.hi[1]; j += lines)
    for (int i = box.lo[0]; i < box.hi[0]; i += most_marks)
      visit(box.intersect({{i, j, 0, 0}, {i + most_marks, j + lines, 1, 1}}));
}

void write_level(hdf5::Dataset const& dataset, SavedLevel const& level, SavedLevel const& finer,
                 int rank) {
  Layout<max_dimension> const searched = searchable(finer);
  std::vector<std::uint8_t> marks;
  std::int64_t row = 0;  // of the first mark
  auto const flush = [&] {
    dataset.write(row, std::ssize(marks), marks.data());
    row += std::ssize(marks);
    marks.clear();
  };
  for (SavedBox const& box : level.boxes) {
    if (box.owner != rank) {
      flush();
      row += box.cells.size();
      continue;
    }
    for_each_strip(box.cells, [&](AnyBox const& strip) {
      append_marks(marks, strip, searched, finer.ratio);
      if (marks.size() >= most_marks) flush();
    });
  }
  flush();
}

}  // namespace

void write_cover_marks(hdf5::Node const& root, SavedMesh const& mesh, int rank) {
  // Patches are nested, so the levels that have boxes come first, and VTK numbers them as we do.
  for (std::size_t level = 0; level < mesh.levels.size() && !mesh.levels[level].boxes.empty();
       ++level) {
    SavedLevel const nothing{mesh.levels[level].domain};
    write_level({root, concatenate("VTKHDF/Level", level, "/CellData/", cover_marks_name)},
                mesh.levels[level],
                level + 1 < mesh.levels.size() ? mesh.levels[level + 1] : nothing, rank);
  }
}

}  // namespace selvage::detail::io
