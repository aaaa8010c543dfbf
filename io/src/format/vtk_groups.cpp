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

std::vector<hdf5::Node> make_vtk_levels(hdf5::Node const& root, Header const& header) {
  std::vector<hdf5::Node> cell_data;
  int const axes = header.mesh.dimension;
  if (axes > vtk_axes) return cell_data;

  hdf5::Node const vtk = make_vtk_root(root, "OverlappingAMR");
  std::array<double, vtk_axes> origin{};
  std::ranges::copy(header.origin, origin.begin());
  vtk.set("Origin", origin);

  std::vector<double> spacing = header.spacing;
  spacing.resize(vtk_axes, spacing[0]);
  for (SavedLevel const& level : header.mesh.levels) {
    for (int d = 0; d < axes; ++d) spacing[d] /= level.ratio[d];
    hdf5::Node const group = vtk.make_group("Level" + std::to_string(cell_data.size()));
    group.set("Spacing", spacing);
    write_table<int>(group, "AMRBox", vtk_boxes(level));
    group.make_group("PointData");
    group.make_group("FieldData");
    cell_data.push_back(group.make_group("CellData"));
  }
  return cell_data;
}

std::vector<hdf5::Node> make_vtk_points(hdf5::Node const& root, std::int64_t count) {
  hdf5::Node const vtk = make_vtk_root(root, "PolyData");
  write_table<std::int64_t>(vtk, "NumberOfPoints", std::vector{count});
  hdf5::Dataset::make(vtk, "Points", hdf5::type_of<double>(), {count, vtk_axes});
  make_vtk_cells(vtk.make_group("Vertices"), count);
  for (char const* const kind : {"Lines", "Polygons", "Strips"})
    make_vtk_cells(vtk.make_group(kind), 0);
  vtk.make_group("CellData");
  vtk.make_group("FieldData");

  std::vector<hdf5::Node> point_data;
  point_data.push_back(vtk.make_group("PointData"));
  return point_data;
}

}  // namespace selvage::detail::io
