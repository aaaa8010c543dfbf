#pragma once

// The group /Selvage, but for the arrays' datasets. docs/file-format.md describes it.

#include "format/mesh.hpp"
#include "hdf5/node.hpp"

#include <selvage/io/attribute.hpp>
#include <selvage/io/saved_field.hpp>

#include <map>
#include <string>
#include <vector>

namespace selvage::detail::io {

struct Header {
  SavedMesh mesh{};
  double time = 0;
  std::vector<double> spacing{};
  std::vector<double> origin{};
  SavedFields fields{};
  std::map<std::string, SavedParticles> particles{};
  std::map<std::string, std::vector<int>> particles_by_rank{};
};

void write_header(hdf5::Node const& root, Header const& header, Attributes const& attributes);

/// Throws if the file is foreign, newer or damaged. It leaves each set's `own` at 0.
Header read_header(hdf5::Node const& root, Attributes& attributes);

/// Throws unless the file has as many values as the header says, since users allocate by that.
void check_sizes(hdf5::Node const& root, Header const& header);

// The paths of arrays' groups, from the root.
std::string field_group(std::string const& name);
std::string particle_group(std::string const& set, std::string const& array);

}  // namespace selvage::detail::io
