#include "format/header.hpp"

#include "format/array_index.hpp"
#include "format/link_names.hpp"
#include "format/record.hpp"
#include "format/tables.hpp"

#include <selvage/io/checkpoint.hpp>

#include <algorithm>
#include <limits>

namespace selvage::detail::io {
namespace {

void write_point(hdf5::Node const& node, char const* name, AnyPoint const& point, int dimension) {
  node.set(name, std::span(point.coordinates).first(dimension));
}

/// `rest` is for the axes that it lacks.
AnyPoint read_point(hdf5::Node const& node, char const* name, int dimension, int rest) {
  AnyPoint point{rest, rest, rest, rest};
  std::ranges::copy(node.numbers<int>(name, dimension), point.coordinates);
  return point;
}

void write_mesh(hdf5::Node const& ours, Header const& header) {
  SavedMesh const& mesh = header.mesh;
  ours.set("Levels", static_cast<int>(mesh.levels.size()));
  ours.set("Spacing", header.spacing);
  ours.set("Origin", header.origin);
  write_point(ours, "Periodic", mesh.periodic, mesh.dimension);
  write_point(ours, "Block", mesh.block, mesh.dimension);
  for (std::size_t number = 0; number < mesh.levels.size(); ++number) {
    SavedLevel const& level = mesh.levels[number];
    hdf5::Node const group = ours.make_group("Level" + std::to_string(number));
    write_point(group, "Low", level.domain.lo, mesh.dimension);
    write_point(group, "High", level.domain.hi, mesh.dimension);
    write_point(group, "Ratio", level.ratio, mesh.dimension);
    write_table<int>(group, "Boxes", level.boxes);
  }
}

void read_mesh(hdf5::Node const& ours, Header& header) {
  SavedMesh& mesh = header.mesh;
  int const axes = mesh.dimension;
  header.spacing = ours.numbers<double>("Spacing", axes);
  header.origin = ours.numbers<double>("Origin", axes);
  mesh.periodic = read_point(ours, "Periodic", axes, 0);
  mesh.block = read_point(ours, "Block", axes, 0);
  int const levels = ours.number_within("Levels", 1, max_levels);
  for (int number = 0; number < levels; ++number) {
    hdf5::Node const group = ours.open("Level" + std::to_string(number));
    mesh.levels.push_back({{read_point(group, "Low", axes, 0), read_point(group, "High", axes, 1)},
                           read_point(group, "Ratio", axes, 1),
                           read_table<int, SavedBox>({group, "Boxes"})});
    check_level(mesh.levels.back());
  }
}

void write_descriptions(hdf5::Node const& group, SavedFields const& fields) {
  for (auto const& [name, field] : fields)
    write_description(group.make_group(link_name(name)), field);
}

SavedFields read_descriptions(hdf5::Node const& group, int dimension) {
  SavedFields fields;
  for (std::string const& link : group.children())
    fields[name_from_link(link)] = read_description(group.open(link), dimension);
  return fields;
}

void read_particles(hdf5::Node const& sets, Header& header) {
  for (std::string const& link : sets.children()) {
    hdf5::Node const group = sets.open(link);
    auto const& counts = header.particles_by_rank[name_from_link(link)] =
        read_table<int>({group, "Counts"});
    if (std::ssize(counts) != header.mesh.ranks || std::ranges::min(counts) < 0)
      fail(group.path(), " lacks a count for some rank");
    SavedParticles& set = header.particles[name_from_link(link)];
    for (int const count : counts) set.total += count;
    set.arrays = read_descriptions(group.open("Arrays"), 0);
  }
}

void check_values(hdf5::Node const& group, int level, double rows, SavedField const& field) {
  constexpr double most_of_gzip = 1032;
  hdf5::Dataset const values(group, values_name(level));
  // No dataset has that many.
  values.require(values.type(),
                 {static_cast<std::int64_t>(std::min(rows, 0x1p62)), field.components});
  values.plausible_bytes(most_of_gzip);
}

double rows_of(SavedLevel const& level, SavedField const& field) {
  double rows = 0;
  for (SavedBox const& box : level.boxes) {
    double points = 1;
    for (int d = 0; d < std::ssize(field.centring); ++d)
      points *= box.cells.extent(d) + (field.centring[d] == node_centred ? 1 : 0);
    rows += points;
  }
  return rows;
}

}  // namespace

void write_header(hdf5::Node const& root, Header const& header, Attributes const& attributes) {
  hdf5::Node const ours = root.make_group("Selvage");
  ours.set("Version", checkpoint_version);
  ours.set("Dimension", header.mesh.dimension);
  ours.set("Ranks", header.mesh.ranks);
  ours.set("Time", header.time);
  if (header.mesh.dimension > 0) write_mesh(ours, header);
  write_descriptions(ours.make_group("Fields"), header.fields);
  hdf5::Node const sets = ours.make_group("Particles");
  for (auto const& [name, set] : header.particles) {
    hdf5::Node const group = sets.make_group(link_name(name));
    write_table<int>(group, "Counts", header.particles_by_rank.at(name));
    write_descriptions(group.make_group("Arrays"), set.arrays);
  }
  write_attributes(ours.make_group("Attributes"), attributes);
}

Header read_header(hdf5::Node const& root, Attributes& attributes) {
  constexpr int any = std::numeric_limits<int>::max();
  if (!root.has("Selvage")) fail("it is not a checkpoint of Selvage's, since it has no /Selvage");
  hdf5::Node const ours = root.open("Selvage");
  if (int const version = ours.number_within("Version", 1, any); version > checkpoint_version)
    fail("its format is version ", version, ", which is newer than this Selvage's ",
         checkpoint_version);

  Header header;
  header.mesh.dimension = ours.number_within("Dimension", 0, max_dimension);
  header.mesh.ranks = ours.number_within("Ranks", 1, any);
  header.time = ours.number<double>("Time");
  if (header.mesh.dimension > 0) read_mesh(ours, header);
  header.fields = read_descriptions(ours.open("Fields"), header.mesh.dimension);
  read_particles(ours.open("Particles"), header);
  attributes = read_attributes(ours.open("Attributes"));
  return header;
}

void check_sizes(hdf5::Node const& root, Header const& header) {
  for (auto const& [name, field] : header.fields) {
    hdf5::Node const group = root.open(field_group(name));
    for (int level = 0; level < std::ssize(header.mesh.levels); ++level)
      check_values(group, level, rows_of(header.mesh.levels[level], field), field);
  }
  for (auto const& [name, set] : header.particles)
    for (auto const& [array, field] : set.arrays)
      check_values(root.open(particle_group(name, array)), 0, static_cast<double>(set.total),
                   field);
}

std::string field_group(std::string const& name) { return "Selvage/Fields/" + link_name(name); }

std::string particle_group(std::string const& set, std::string const& array) {
  return "Selvage/Particles/" + link_name(set) + "/Arrays/" + link_name(array);
}

}  // namespace selvage::detail::io
