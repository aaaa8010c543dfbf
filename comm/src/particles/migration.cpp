#include "particles/item_mover.hpp"
#include "pattern/mover_pattern.hpp"
#include "words/phases.hpp"

#include <selvage/comm/detail/transport/all_or_none.hpp>
#include <selvage/comm/migration.hpp>

#include <array>
#include <utility>

namespace selvage::detail {
namespace {

constexpr char const* migration_call = "selvage::Migration";

Frame with_reflections(Frame frame, std::span<Face const> faces) {
  for (Face const& face : faces) {
    if (face.axis < 0 || face.axis >= frame.dim)
      fail(migration_call, ": there is no axis ", face.axis, " to reflect along");
    SideKind& side = frame.sides[face.axis][static_cast<int>(face.side)];
    if (side == SideKind::periodic)
      fail(migration_call, ": axis ", face.axis, " is periodic, so it cannot reflect");
    side = SideKind::reflecting;
  }
  return frame;
}

/// The same domain, for positions that are cells.
Frame in_cells(Frame frame) {
  frame.kind = NumberKind::int32;
  for (AxisCells<double>& map : frame.axes) {
    map.lo = map.first_cell;
    map.hi = map.lo + map.cells;
    map.inverse_dx = 1;
  }
  return frame;
}

class BoxMover final : public ItemMover {
 public:
  BoxMover(Link link, Territory territory, Frame const& frame, MoverPattern pattern,
           MigrationOptions const& options)
      : ItemMover(std::move(link), {pattern.peers, !options.reach}, frame.dim, options.absorbing),
        territory_(std::move(territory)),
        frame_(frame),
        pattern_(std::move(pattern)),
        has_reach_(options.reach) {}

  std::span<int const> group(ParticleExec exec, ParticleSet const& set, FieldAdder add) {
    ItemFields& fields = spare_fields();
    fields.take(exec, add);
    int const count = checked_count(migration_call, set.count, fields);
    fields.require_distinct();
    auto const starts = count_slots(exec, set, count);
    if (!set.slots.is_given()) return starts;

    Strided const slots = side_values(fields, exec, set.slots.describe(exec, {}), count);
    columns_.assign(fields.columns().begin(), fields.columns().end());
    if (fields.column_with(slots.data) == nullptr)
      columns_.push_back({{slots, 0, 0, 0}, 1, 0, sizeof(int), sizeof(int), NumberKind::none});
    sorter_on(exec).reorder(exec.instance, columns_);
    return starts;
  }

  std::vector<double> count_by_box(ParticleExec exec, ParticleSet const& set) {
    Communicator const& comm = link().communicator();
    return on_all_or_none(comm, [&] {
      std::int64_t const count = set.count.value.value_or(-1);
      if (count < 0 || count >= std::numeric_limits<int>::max())
        fail(migration_call, "::count_by_box: it needs a .count from 0 to 2^31 - 2");
      auto const starts = count_slots(exec, set, static_cast<int>(count));
      std::vector<int> first_of_level{0};
      for (int level = 0; level < territory_.levels(); ++level)
        first_of_level.push_back(first_of_level.back() + territory_.boxes_on(level));
      std::vector<double> counts(first_of_level.back());
      auto const own = territory_.ids_of(comm.rank());
      for (std::size_t slot = 0; slot < own.size(); ++slot)
        counts[first_of_level[own[slot].level] + own[slot].id] = starts[slot + 1] - starts[slot];
      return comm.sum(std::move(counts));
    });
  }

 private:
  /// For one engine and one type of position.
  struct Tables {
    ParticleEngine const* engine;
    Frame frame;
    std::vector<Bounds> safe{};
    std::vector<Bounds> reaches{};
    UploadedTables uploaded{};
    MoverTables tables{};
  };

  struct Sorter {
    ParticleEngine const* engine;
    std::unique_ptr<BoxSorter> sorter;
  };

  void locate(ParticleExec exec, ItemFields const& fields, ParticleSet const& set,
              RankArray const& /*ranks*/, Whereabouts& items) override {
    Tables const& known = tables_for(exec, fields.positions().kind);
    items.frame = known.frame;
    items.tables = known.tables;
    items.positions = fields.positions();
    std::ranges::copy(fields.velocities(), items.velocities);
    items.slots = side_values(fields, exec, set.slots.describe(exec, {}), items.count);
    items.marks = side_values(fields, exec, set.marks.describe(exec, {}), items.count);
  }

  Tables const& tables_for(ParticleExec exec, NumberKind kind) {
    auto const suits = [&](Tables const& each) {
      return each.engine == exec.engine && each.frame.kind == kind;
    };
    return *tables_[find_or_add(tables_, suits, [&] {
      auto const region = enter(Phase::plan);
      auto made = std::make_unique<Tables>(
          Tables{exec.engine, kind == frame_.kind ? frame_ : in_cells(frame_)});
      Faces faces(made->frame);
      for (Box<3> const& cells : pattern_.safe) made->safe.push_back(faces.bounds_of(cells));
      made->safe.emplace_back();
      for (Box<3> const& cells : pattern_.reaches) made->reaches.push_back(faces.bounds_of(cells));
      made->reaches.emplace_back();
      UploadedTables& all = made->uploaded;
      made->tables = {
          all.add(exec, pattern_.owners), all.add(exec, made->safe),        own_boxes(), has_reach_,
          all.add(exec, made->reaches),   all.add(exec, pattern_.any_reach)};
      return made;
    })];
  }

  int own_boxes() const { return static_cast<int>(pattern_.safe.size()); }

  BoxSorter& sorter_on(ParticleExec exec) {
    int const number = find_or_add(
        sorters_, [&](Sorter const& each) { return each.engine == exec.engine; },
        [&] { return std::make_unique<Sorter>(Sorter{exec.engine, exec.engine->make_sorter()}); });
    return *sorters_[number]->sorter;
  }

  std::span<int const> count_slots(ParticleExec exec, ParticleSet const& set, int count) {
    if (!set.slots.is_given()) {
      if (own_boxes() > 1 || (own_boxes() == 0 && count > 0))
        fail(migration_call, ": this rank has ", own_boxes(), " boxes, so it needs the .slots");
      only_box_ = {0, count};
      return std::span(only_box_).first(own_boxes() + 1);
    }
    ItemArray const slots = set.slots.describe(exec, {});
    auto const [starts, stray] = sorter_on(exec).count(
        exec.instance, side_values(spare_fields(), exec, slots, count), count, own_boxes());
    if (stray >= 0)
      fail(spare_fields().naming(slots), " gives particle ", stray,
           " a slot that none of this rank's ", own_boxes(),
           " boxes has; a migration sets the slots");
    return starts;
  }

  Territory territory_;
  Frame frame_;
  MoverPattern pattern_;
  bool has_reach_;
  std::vector<std::unique_ptr<Tables>> tables_;
  std::vector<std::unique_ptr<Sorter>> sorters_;
  std::vector<Column> columns_;
  std::array<int, 2> only_box_{};
};

UntilFinalize<Migrator> make_box_mover(Communicator const& comm, Territory territory,
                                       Frame const& bare, std::string const& geometry,
                                       MigrationOptions const& options) {
  Frame const frame = with_reflections(bare, options.reflecting);
  if (int const reach = options.reach.value_or(0); reach < 0 || reach > max_ghost_width)
    fail(migration_call, ": a reach of ", reach, "; it must be from 0 to ", max_ghost_width);
  auto const describe = [&] {
    std::string text = options.reach ? concatenate(geometry, ", reach ", *options.reach) : geometry;
    for (int side = 0; side < 2 * frame.dim; ++side)
      if (frame.sides[side / 2][side % 2] == SideKind::reflecting)
        text += concatenate(", reflecting at the ", side % 2 == 0 ? "low" : "high",
                            " side of axis ", side / 2);
    return text;
  };
  Link link = link_for_particles(comm, migration_call, describe, options.messages);
  auto const region = enter(Phase::pattern);
  MoverPattern pattern(territory, comm.rank(), comm.size(), options.reach);
  return UntilFinalize<Migrator>(std::make_shared<BoxMover>(std::move(link), std::move(territory),
                                                            frame, std::move(pattern), options));
}

}  // namespace

std::span<int const> group_by_box(Migrator& migrator, ParticleExec exec, ParticleSet const& set,
                                  FieldAdder fields) {
  return static_cast<BoxMover&>(migrator).group(exec, set, fields);
}

std::vector<double> count_by_box(Migrator& migrator, ParticleExec exec, ParticleSet const& set) {
  return static_cast<BoxMover&>(migrator).count_by_box(exec, set);
}

template <int Dim>
UntilFinalize<Migrator> make_migration(Communicator const& comm, Levels<Dim> const& levels,
                                       Frame const& frame, MigrationOptions const& options) {
  return on_all_or_none(comm, [&] {
    check_ranks(migration_call, levels[0], comm);
    return make_box_mover(comm, Territory(levels), frame, describe_geometry(levels, frame),
                          options);
  });
}

template UntilFinalize<Migrator> make_migration(Communicator const&, Levels<1> const&, Frame const&,
                                                MigrationOptions const&);
template UntilFinalize<Migrator> make_migration(Communicator const&, Levels<2> const&, Frame const&,
                                                MigrationOptions const&);
template UntilFinalize<Migrator> make_migration(Communicator const&, Levels<3> const&, Frame const&,
                                                MigrationOptions const&);

}  // namespace selvage::detail
