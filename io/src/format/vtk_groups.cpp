#include "format/vtk_groups.hpp"

#include "format/tables.hpp"

#include <algorithm>
#include <array>
#include <string>

namespace selvage::detail::io {
namespace {

constexpr int vtk_axes = 3;

hdf5::Node make_vtk_root(hdf5::Node const& root, std::string const& type) {
  hdf5::Node vtk = root.make_group("VTKHDF");
  vtk.set("Version", std::array<std::int64_t, 2>{2, 2});
  vtk.set_word("Type", type);
  return vtk;
}

/// Each axis's first and last cell.
std::vector<std::array<int, 2 * std::size_t{vtk_axes}>> vtk_boxes(SavedLevel const& level) {
  std::vector<std::array<int, 2 * std::size_t{vtk_axes}>> rows;
  rows.reserve(level.boxes.size());
  for (SavedBox const& box : level.boxes) {
    auto const& [lo, hi] = box.cells;
    rows.push_back({lo[0], hi[0] - 1, lo[1], hi[1] - 1, lo[2], hi[2] - 1});
  }
  return rows;
}

void make_vtk_cells(hdf5::Node const& group, std::int64_t count) {
  write_table<std::int64_t>(group, "NumberOfCells", std::vector{count});
  write_table<std::int64_t>(group, "NumberOfConnectivityIds", std::vector{count});
  hdf5::Dataset::make(group, "Connectivity", hdf5::type_of<std::int64_t>(), {count});
  hdf5::Dataset::make(group, "Offsets", hdf5::type_of<std::int64_t>(), {count + 1})
      .write(count, 1, &count);
}

}  // namespace

ShownGroups make_vtk_levels(hdf5::Node const& root, Header const& header) {
  ShownGroups cell_data;
  int const axes = header.mesh.dimension;
  auto const& levels = header.mesh.levels;
  // VTK's reader crashes on a level with no boxes, as a tree's coarsest may be.
  auto const has_boxes = [](SavedLevel const& level) { return !level.boxes.empty(); };
  if (axes > vtk_axes || std::ranges::none_of(levels, has_boxes)) return cell_data;

  hdf5::Node const vtk = make_vtk_root(root, "OverlappingAMR");
  std::array<double, vtk_axes> origin{};
  std::ranges::copy(header.origin, origin.begin());
  vtk.set("Origin", origin);

  // Along the axes that it lacks, every level is as thick as a cell of level 0 is long.
  std::vector<double> spacing = header.spacing;
  spacing.resize(vtk_axes, header.spacing[0]);
  for (int number = 0; number < std::ssize(levels); ++number) {
    SavedLevel const& level = levels[number];
    for (int d = 0; d < axes; ++d) spacing[d] /= level.ratio[d];
    if (!has_boxes(level)) continue;
    hdf5::Node const group = vtk.make_group("Level" + std::to_string(cell_data.size()));
    group.set("Spacing", spacing);
    write_table<int>(group, "AMRBox", vtk_boxes(level));
    group.make_group("PointData");
    group.make_group("FieldData");
    cell_data.emplace(number, group.make_group("CellData"));
    if (needs_cover_marks(header.mesh))
      hdf5::Dataset::make(cell_data.at(number), cover_marks_name, H5T_STD_U8LE, {level.cells()});
  }
  return cell_data;
}

ShownGroups make_vtk_points(hdf5::Node const& root, std::int64_t count) {
  hdf5::Node const vtk = make_vtk_root(root, "PolyData");
  write_table<std::int64_t>(vtk, "NumberOfPoints", std::vector{count});
  hdf5::Dataset::make(vtk, "Points", hdf5::type_of<double>(), {count, vtk_axes});
  make_vtk_cells(vtk.make_group("Vertices"), count);
  for (char const* const kind : {"Lines", "Polygons", "Strips"})
    make_vtk_cells(vtk.make_group(kind), 0);
  vtk.make_group("CellData");
  vtk.make_group("FieldData");

  ShownGroups point_data;
  point_data.emplace(0, vtk.make_group("PointData"));
  return point_data;
}

}  // namespace selvage::detail::io
