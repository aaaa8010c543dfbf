#pragma once

// From the fields that a user gives to where their points are on this rank.

#include "format/mesh.hpp"
#include "format/record.hpp"

#include <selvage/comm/communicator.hpp>
#include <selvage/comm/detail/engine/pack_engine.hpp>
#include <selvage/io/named_field.hpp>

#include <optional>
#include <string>
#include <vector>

namespace selvage::detail::io {

struct HeldBox {
  AnyBox cells;
  int id;
  int slot;  ///< in the field
};

/// This rank's boxes of one level, and the field that has them.
struct Holder {
  FieldRef field;
  AnyBox domain;
  std::vector<HeldBox> boxes{};
  std::optional<std::int64_t> first_odd_site{};  ///< if it is a SiteField
};

struct HeldArray {
  std::string name;
  Record record;
  std::vector<Holder> levels;
};

// These throw unless `exec` reaches the field, and it fits its boxes or has the particles.

HeldArray hold_field(ExecRef exec, Communicator const& comm, MeshRef mesh, std::string const& name,
                     GivenField const& given);

/// Its particles are a box of one axis.
HeldArray hold_particles(ExecRef exec, NamedField const& array, std::int64_t count);

/// One of those checks, for a set that has no array.
void require_count(std::int64_t particles);

}  // namespace selvage::detail::io
