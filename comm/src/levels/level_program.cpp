#include "levels/level_program.hpp"

#include "levels/family_blocks.hpp"
#include "levels/supply_blocks.hpp"
#include "program/wall_program.hpp"
#include "words/large_table.hpp"

#include <selvage/comm/level_operators.hpp>

#include <algorithm>

namespace selvage::detail {
namespace {

template <int Dim>
class LevelCompiler {
 public:
  LevelCompiler(ExchangeArguments const& call, int rank, LevelSteps const& steps,
                CompileOptions const& options)
      : call_(call),
        rank_(rank),
        steps_(steps),
        options_(options),
        program_(begin_program(options, call.fields.size())) {}

  CopyProgram compile(std::span<LevelTask<Dim> const> tasks,
                      std::span<Transfer<Dim> const> transfers) && {
    make_room_for(tasks, transfers);
    std::vector<End> first_stores;
    first_stores.reserve(tasks.size());
    for (LevelTask<Dim> const& task : tasks) first_stores.push_back(reserve_stores(task));
    for (std::size_t t = 0; t < tasks.size(); ++t) add_task(tasks[t], first_stores[t]);
    return compile_regions<Dim>(std::move(program_), moves_, call_.fields, transfers, options_);
  }

 private:
  bool is_own(LevelTask<Dim> const& task, Need<Dim> const& need) const {
    return (*task.to->levels)[task.level].owner(need.id) == rank_;
  }

  /// Tables that grew would be moved, and touch new pages, several times.
  void make_room_for(std::span<LevelTask<Dim> const> tasks,
                     std::span<Transfer<Dim> const> transfers) {
    if (program_.tables.local.size() != 1) return;
    std::size_t copies = 0;
    std::size_t pieces = 0;
    for (Transfer<Dim> const& transfer : transfers) copies += transfer.pattern->local().size();
    for (LevelTask<Dim> const& task : tasks) {
      copies += task.needs->supplies.size();
      pieces += std::ranges::count_if(task.needs->needs, &Need<Dim>::has_store);
    }
    make_room(program_.tables.local[0], copies);
    if (steps_.fills_fields) make_room(program_.tables.levels.prolongations.emplace_back(), pieces);
  }

  End reserve_stores(LevelTask<Dim> const& task) {
    Element const& element = task.to->element();
    End const first = scratch_end(program_, element.bytes, element.bytes / element.scalars);
    std::int64_t points = 0;
    for (Need<Dim> const& need : task.needs->needs)
      points += is_own(task, need) ? need.stored.size() : 0;
    std::int64_t const count = points * components_of(task.to->typical());
    program_.tables.scratch_bytes += count * element.bytes;
    if (steps_.blended > 0) add_blend(first, count, element);
    return first;
  }

  void add_blend(End to, std::int64_t count, Element const& element) {
    constexpr std::int64_t longest_row = 1 << 20;
    if (program_.tables.sweeps.empty()) program_.tables.sweeps.emplace_back(1);
    to.strides[0] = element.bytes;
    for (; count > 0; count -= longest_row, to.offset += longest_row * element.bytes) {
      std::vector<Term> terms(steps_.blended, {to});
      for (int store = 0; store < steps_.blended; ++store) {
        terms[store].from.field = store;
        terms[store].action =
            action_for(program_, store == 0 ? Op::assign : Op::add, element, to, to,
                       {.kind = ConstantFormula::Kind::weight, .field = store});
      }
      append_blocks(program_.tables.sweeps[0][0], to, {std::min(count, longest_row), 1, 1, 1, 1},
                    terms);
    }
  }

  /// The field's order, but with thin axes last, so that a host's rows are long.
  static LoopOrder order_in_store(LoopOrder order, Box<Dim> const& parents) {
    int const longest = std::ranges::max(parents.extents().coordinates);
    auto const is_thin = [&](int d) {
      return parents.extent(d) <= 2 && parents.extent(d) < longest;
    };
    LoopOrder const given = order;
    int next = 0;
    for (bool const thin : {false, true})
      for (int loop = 0; loop < Dim; ++loop)
        if (is_thin(given[loop]) == thin) order[next++] = given[loop];
    return order;
  }

  void add_task(LevelTask<Dim> const& task, End store) {
    Levels<Dim> const& levels = *task.to->levels;
    auto const& ratio = levels.ratio(task.level);
    int const components = components_of(task.to->typical());
    LoopOrder const order = order_like<Dim>(task.to->on(task.level).field);
    SupplyBlocks<Dim> supplies(program_, moves_, rank_, task, steps_, options_.call);
    FamilyBlocks<Dim> const families(*task.to, task.level, ratio,
                                     steps_.prolongation.is_own ? options_.call : nullptr);
    std::vector<WalledStore<Dim>> at_walls;

    int first = 0;
    for (Need<Dim> const& need : task.needs->needs) {
      bool const has_own_store = need.has_store() && is_own(task, need);
      std::int64_t const bytes =
          has_own_store ? make_dense(store, counts_of(need.stored, components),
                                     order_in_store(order, need.prolonged.coarsen(ratio)))
                        : 0;
      if (need.has_store() ? steps_.fills_stores : steps_.fills_fields)
        for (int s = first; s < need.end; ++s) supplies.add(need, task.needs->supplies[s], store);

      if (has_own_store && steps_.fills_fields)
        families.add_prolongation(program_.tables.levels.prolongations, need.id, need.prolonged,
                                  need.stored, store);
      // A gather sets them too, so that a blend does no arithmetic on whatever lay there.
      if (has_own_store && reaches_a_wall(task, need.stored))
        at_walls.push_back({need.id, need.stored, store});
      store.offset += bytes;
      first = need.end;
    }

    if (!at_walls.empty()) add_store_walls(task, at_walls);
    if (task.cells != nullptr && steps_.fills_fields) add_inner_faces(task);
  }

  static bool reaches_a_wall(LevelTask<Dim> const& task, Box<Dim> const& stored) {
    Layout<Dim> const& coarse = (*task.to->levels)[task.level - 1];
    Box<Dim> const inside = stored.intersect(points_of(coarse.domain(), task.to->centring()));
    for (int d = 0; d < Dim; ++d)
      if (!coarse.is_periodic(d) && inside.extent(d) < stored.extent(d)) return true;
    return false;
  }

  void add_store_walls(LevelTask<Dim> const& task, std::span<WalledStore<Dim> const> stores) {
    Levels<Dim> const& levels = *task.to->levels;
    LevelPart const& part = task.to->on(task.level);
    Seams<Dim> const coarse(levels[task.level - 1]);
    compile_store_walls<Dim>(program_,
                             {coarse,
                              rank_,
                              part.field,
                              part.index,
                              call_.roles[part.index],
                              {{}, {}},
                              max_reach,
                              cell_size_of(levels, task.level - 1)},
                             stores, !steps_.stores_have_walls, options_);
  }

  /// The parts of a vector are variables that follow each other.
  void add_inner_faces(LevelTask<Dim> const& task) {
    std::span<Variable<Dim> const> const parts(task.to, Dim);
    std::vector<ConstantFormula> spacings(Dim, {.kind = ConstantFormula::Kind::weight});
    for (int d = 0; d < Dim; ++d) spacings[d].field = parts[d].on(task.level).index;
    InnerFaceBlock block{{},
                         {},
                         0,
                         Dim,
                         program_.constants.add_in_turn(spacings),
                         task.to->element().bytes == sizeof(float)};
    auto& stage = program_.tables.levels.inner_faces;
    stage.resize(program_.tables.pack.size());

    for (Need<Dim> const& need : task.cells->needs) {
      if (!need.has_store() || !is_own(task, need)) continue;
      for (int d = 0; d < Dim; ++d) {
        for_even_components(parts[d], {task.level, need.id}, need.prolonged.lo,
                            [&](End const& end, int first, int count) {
                              if (first > 0)
                                fail(naming(options_.call, parts[d].typical()),
                                     " is in a vector, so its components must be at equal steps");
                              block.faces[d] = level_end<Dim>(end, block.is_float, 0);
                              block.components = count;
                              block.loops = loops_over(need.prolonged.coarsen(2), end, true);
                            });
      }
      stage[spacings[0].field / fields_per_launch].push_back(block);
    }
  }

  ExchangeArguments const& call_;
  int rank_;
  LevelSteps const& steps_;
  CompileOptions const& options_;
  CopyProgram program_;
  Moves moves_;
};

}  // namespace

template <int Dim>
CopyProgram compile_levels(ExchangeArguments const& call, int rank,
                           std::span<LevelTask<Dim> const> tasks,
                           std::span<Transfer<Dim> const> transfers, LevelSteps const& steps,
                           CompileOptions const& options) {
  return LevelCompiler<Dim>(call, rank, steps, options).compile(tasks, transfers);
}

#define SELVAGE_INSTANTIATE(Dim)                                      \
  template CopyProgram compile_levels(                                \
      ExchangeArguments const&, int, std::span<LevelTask<Dim> const>, \
      std::span<Transfer<Dim> const>, LevelSteps const&, CompileOptions const&);
SELVAGE_INSTANTIATE(1)
SELVAGE_INSTANTIATE(2)
SELVAGE_INSTANTIATE(3)
#undef SELVAGE_INSTANTIATE

}  // namespace selvage::detail
