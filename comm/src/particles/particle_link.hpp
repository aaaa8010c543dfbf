#pragma once

// What the objects for particles have in common.

#include "pattern/locator_tables.hpp"
#include "runtime/shipment.hpp"
#include "setup/describe_domain.hpp"

#include <selvage/comm/detail/engine/kokkos_particle_engine.hpp>
#include <selvage/comm/particle_fields.hpp>

#include <iomanip>
#include <limits>
#include <memory>
#include <string>
#include <vector>

namespace selvage::detail {

/// Collective, within `on_all_or_none`.
inline Link link_for_particles(Communicator const& comm, char const* call,
                               FunctionRef<std::string()> describe, MessageOptions const& options) {
  if (options.send_as_floats) fail(call, ": particles travel exactly, so not with send_as_floats");
  if (!Kokkos::is_initialized()) fail(call, ": Kokkos is not initialized");
  // Their inboxes need no guard, so parts may be as long as any.
  return {comm, call, describe, options, std::numeric_limits<std::int64_t>::max()};
}

/// A shipment for messages that hold no items.
inline Shipment for_headers(Link const& link, Neighbours const& neighbours) {
  return {link, neighbours, for_particles(Kokkos::DefaultHostExecutionSpace())};
}

template <int Dim>
std::string describe_geometry(Levels<Dim> const& levels, Frame const& frame) {
  std::string text = levels.size() > 1 ? describe_levels(levels) : describe_layout(levels[0]);
  for (int d = 0; d < Dim; ++d)
    text += concatenate(std::setprecision(17), d == 0 ? ", from " : " and ", frame.axes[d].lo,
                        " to ", frame.axes[d].hi);
  return frame.kind == NumberKind::float32 ? text + " in floats" : text;
}

/// The count of a call, once it is known to be within all its fields.
inline int checked_count(char const* call, ParticleCount count, ItemFields const& fields) {
  if (!count.value)
    fail(fields.naming(fields.first()), " may hold ghosts or spare entries, so give the .count");
  std::int64_t const items = *count.value;
  if (items < 0 || items >= std::numeric_limits<int>::max())
    fail(call, ": a count of ", items, "; it must be from 0 to 2^31 - 2");
  if (ItemArray const* const array = fields.shorter_than(items, true))
    fail(fields.naming(*array), " has ", array->view.extents[0], " entries, but the count is ",
         items);
  return static_cast<int>(items);
}

/// A particle's position in words, for an error.
inline std::string describe_position(ParticleExec exec, Coordinates const& positions, int dim,
                                     int item) {
  std::string text;
  for (int d = 0; d < dim; ++d)
    text += with_position_type(positions.kind, [&](auto x) {
      exec.engine->read(exec.instance, &x, positions.axes[d].in_array.address(item), sizeof x);
      return concatenate(d == 0 ? "(" : ", ", std::setprecision(9), x);
    });
  return text + ')';
}

/// A pattern's tables, where one engine's kernels read them. The pattern outlives them.
class UploadedTables {
 public:
  template <class T>
  T const* add(ParticleExec exec, std::vector<T> const& table) {
    if (exec.engine->on_host) return table.data();
    owners_.push_back(exec.engine->upload(exec.instance, std::as_bytes(std::span(table))));
    return static_cast<T const*>(owners_.back().get());
  }

  Locator add(ParticleExec exec, LocatorTables const& tables) {
    return {add(exec, tables.grids), add(exec, tables.bins), add(exec, tables.entries)};
  }

 private:
  std::vector<std::shared_ptr<void const>> owners_;
};

/// The number of the first in a pool that `suits`, which `make` adds if there is none.
template <class T, class Suits, class Make>
int find_or_add(std::vector<std::unique_ptr<T>>& pool, Suits const& suits, Make const& make) {
  for (int number = 0; number < std::ssize(pool); ++number)
    if (suits(*pool[number])) return number;
  pool.push_back(make());
  return static_cast<int>(pool.size()) - 1;
}

}  // namespace selvage::detail
