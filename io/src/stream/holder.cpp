#include "stream/holder.hpp"

#include "format/link_names.hpp"
#include "program/field_parts.hpp"
#include "runtime/field_intake.hpp"
#include "setup/describe_domain.hpp"

#include <algorithm>
#include <limits>
#include <utility>

namespace selvage::detail::io {
namespace {

/// `subject` is how errors begin.
FieldRef described(ExecRef exec, std::string const& subject, FieldRef const& given,
                   FieldIntake::Reading const& reading) {
  return FieldIntake(subject.c_str()).take(exec, {&given, 1}, reading)[0];
}

template <int Dim>
FieldRef on_boxes(ExecRef exec, std::string const& subject, FieldRef const& given,
                  std::vector<Box<Dim>> const& boxes) {
  FieldRef field = described(exec, subject, given, [&](ViewInfo const& view, auto const& which) {
    return shape_of_bare<Dim>(view, which, boxes);
  });
  if (auto const* const sites = std::get_if<EntryShape>(&shape_in(field).storage);
      sites != nullptr && sites->lattice_hash != 0)
    fail(subject, " is a SiteField, so pass its Lattice and not the layout");
  check_boxes<Dim>(subject.c_str(), field, boxes);
  return field;
}

template <int Dim>
Holder holder_of(FieldRef field, Layout<Dim> const& layout, int rank) {
  Holder holder{std::move(field), with_axes<max_dimension>(layout.domain())};
  for (int const id : layout.ids_of(rank))
    holder.boxes.push_back({with_axes<max_dimension>(layout.box(id)), id, layout.slot(id)});
  return holder;
}

FieldRef const& only_field(std::string const& subject, GivenField const& given) {
  if (given.fields.size() != 1)
    fail(subject, " is a list of ", given.fields.size(),
         ", where one field is needed; describe one View a box with selvage::wrap");
  return given.fields[0];
}

template <int Dim>
std::vector<Holder> holders(ExecRef exec, std::string const& subject, GivenField const& given,
                            Layout<Dim> const& layout, int rank) {
  FieldRef const& field = only_field(subject, given);
  return {holder_of(on_boxes(exec, subject, field, layout.boxes_of(rank)), layout, rank)};
}

template <int Dim>
std::vector<Holder> holders(ExecRef exec, std::string const& subject, GivenField const& given,
                            Levels<Dim> const& levels, int rank) {
  bool const by_level = std::ssize(given.fields) == levels.size() && levels.size() > 1;
  if (!by_level && given.fields.size() != 1)
    fail(subject, " is a list of ", given.fields.size(), " for ", levels.size(), " levels");
  FieldRef const whole =
      by_level ? FieldRef() : on_boxes(exec, subject, given.fields[0], levels.boxes_of(rank));

  std::vector<Holder> all;
  for (int level = 0; level < levels.size(); ++level) {
    Layout<Dim> const& layout = levels[level];
    FieldRef const field =
        by_level ? on_boxes(exec, subject, given.fields[level], layout.boxes_of(rank)) : whole;
    all.push_back(holder_of(field, layout, rank));
    if (by_level) continue;
    for (HeldBox& box : all.back().boxes) box.slot = levels.slot({level, box.id});
  }
  return all;
}

template <int Dim>
std::vector<Holder> holders(ExecRef exec, std::string const& subject, GivenField const& given,
                            Lattice<Dim> const& lattice, int rank) {
  if (lattice.rank() != rank) fail("rank ", rank, " has the lattice of rank ", lattice.rank());
  FieldRef const& field = only_field(subject, given);
  auto const* const sites = field ? std::get_if<EntryShape>(&shape_in(field).storage) : nullptr;
  if (sites == nullptr) return holders(exec, subject, given, lattice.layout(), rank);
  if (sites->lattice_hash != lattice.hash()) fail(subject, " was made for another lattice");

  auto const never_bare = [](ViewInfo const&, std::string const&) { return FieldShape(); };
  Holder holder = holder_of(described(exec, subject, field, never_bare), lattice.layout(), rank);
  holder.first_odd_site = lattice.sites(Parity::odd).begin;
  return {holder};
}

/// A rank with no box may have passed an empty View, which tells nothing of the components.
Record record_of(Holder const& holder, int dimension) {
  FieldShape const& shape = shape_in(holder.field);
  std::vector<Centring> centring(dimension, cell_centred);
  std::int64_t components = 0;
  if (holder.first_odd_site) {
    components = entries_in(holder.field).extents[1];
  } else {
    BoxShape const& boxes = boxes_in(holder.field);
    for (int d = 0; d < dimension; ++d) centring[d] = boxes.centring[d];
    for (ComponentRun const& run : boxes.components) components += run.count;
  }
  return {shape.element, holder.boxes.empty() ? 0 : components, std::move(centring)};
}

HeldArray with_record(std::string const& name, std::vector<Holder> levels, int dimension) {
  Record record = record_of(levels[0], dimension);
  for (Holder const& level : levels) {
    Record own = record_of(level, dimension);
    if (!level.boxes.empty() && own.columns == 0) fail(in_quotes(name), " has no components");
    if (record.columns == 0) record.columns = own.columns;
    if (own.columns == 0) own.columns = record.columns;
    if (own.described() != record.described())
      fail(in_quotes(name), " is ", in_words(record.described()), " on one level, but ",
           in_words(own.described()), " on another");
  }
  if (std::cmp_greater(std::max(record.bytes(), record.column_bytes), max_point_bytes))
    fail(in_quotes(name), " has ", std::max(record.bytes(), record.column_bytes),
         " bytes at each point, but the limit is ", max_point_bytes);
  return {name, std::move(record), std::move(levels)};
}

}  // namespace

HeldArray hold_field(ExecRef exec, Communicator const& comm, MeshRef mesh, std::string const& name,
                     GivenField const& given) {
  std::vector<Holder> levels;
  int dimension = 0;
  with_boxes(mesh, [&]<template <int> class Boxes, int Dim>(Boxes<Dim> const& boxes) {
    check_ranks(in_quotes(name).c_str(), layouts_of(boxes)[0], comm);
    levels = holders(exec, in_quotes(name), given, boxes, comm.rank());
    dimension = Dim;
  });
  return with_record(name, std::move(levels), dimension);
}

HeldArray hold_particles(ExecRef exec, NamedField const& array, std::int64_t count) {
  std::string const subject = in_quotes(array.name);
  FieldRef const& given = only_field(subject, array.field);
  if (given && !std::holds_alternative<ViewInfo>(shape_in(given).storage))
    fail(subject, " is not a View, as an array of particles must be");
  require_count(count);
  std::vector<Box<1>> boxes;
  if (count > 0) boxes.push_back({{0}, {static_cast<int>(count)}});

  auto const reading = [&](ViewInfo const& view, std::string const& which) {
    if (view.extents[0] < count)
      fail(which, " has room for ", view.extents[0], " particles, but this rank has ", count);
    if (view.rank > max_component_axes + 1)
      fail(which, " has rank ", view.rank, ", but the limit is ", max_component_axes + 1);
    WrapOptions<1> options{.axes = 'x' + std::string(view.rank - 1, 'c')};
    options.origin = 0;
    return shape_of<1>({view, {&view, 1}, false, [&](std::size_t) { return which; }}, boxes,
                       options);
  };
  Holder holder{described(exec, subject, given, reading), {}};
  if (count > 0) holder.boxes.push_back({with_axes<max_dimension>(boxes[0]), 0, 0});
  HeldArray held = with_record(array.name, {holder}, 0);
  if (count == 0) {
    // A View with room for none may still have its other extents.
    auto const& view = std::get<ViewInfo>(shape_in(given).storage);
    double components = 1;
    for (int index = 1; index < view.rank; ++index)
      components *= static_cast<double>(view.extents[index]);
    if (components * static_cast<double>(view.element.bytes) <= max_point_bytes)
      held.record = {view.element, static_cast<std::int64_t>(components), {}};
  }
  return held;
}

void require_count(std::int64_t particles) {
  if (particles < 0 || particles > std::numeric_limits<int>::max())
    fail("a rank has ", particles, " particles, but may have 0 to 2^31 - 1");
}

}  // namespace selvage::detail::io
