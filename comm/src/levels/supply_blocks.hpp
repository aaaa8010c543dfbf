#pragma once

#include "levels/family_blocks.hpp"
#include "levels/level_program.hpp"
#include "program/moves.hpp"

#include <selvage/containers/detail/images.hpp>

#include <array>
#include <optional>
#include <vector>

namespace selvage::detail {

/// Brings each Supply of a task to its box or store: by a copy, a restriction, a message, or a
/// restriction and then one of the others.
template <int Dim>
class SupplyBlocks {
 public:
  SupplyBlocks(CopyProgram& program, Moves& moves, int rank, LevelTask<Dim> const& task,
               LevelSteps const& steps, char const* call)
      : program_(program),
        moves_(moves),
        rank_(rank),
        task_(task),
        steps_(steps),
        call_(call),
        to_(task.to->on(task.level)),
        element_(task.to->element()) {}

  /// `store` is at the first point of the need's, if it has one on this rank.
  void add(Need<Dim> const& need, Supply<Dim> const& supply, End const& store) {
    Variable<Dim> const& giver = need.has_store() ? *task_.stores_from : *task_.from;
    int const reader_level = task_.level - (need.has_store() ? 1 : 0);
    Box<Dim> const& domain = (*task_.to->levels)[reader_level].domain();
    Route route{need,
                supply,
                giver,
                source_of(giver, need, supply.source.level),
                (*giver.levels)[supply.source.level].owner(supply.source.id),
                (*task_.to->levels)[task_.level].owner(need.id),
                supply.region,
                moved(store, supply.region.lo - need.stored.lo)};
    if (supply.wraps != Point<Dim>{})
      route.at_source =
          periodic_image_in(domain.grow(max_ghost_width), supply.region, domain, -supply.wraps);

    if (route.sender == rank_ && supply.source.level > reader_level) {
      if (restrict_in_place(route)) return;
      route.aside = dense_in_scratch(route, components_of(giver.on(supply.source.level).field));
      restrict_to(route, *route.aside);
    }

    int first = 0;
    for (Batch const& batch : route.source.batches) {
      add_batch(route, batch, first);
      first += batch.to.count;
    }
  }

 private:
  /// What is the same for all supplies from one level.
  struct Source {
    std::vector<Batch> batches;
    LoopOrder order;
    std::optional<FamilyBlocks<Dim>> restrictions{};
  };

  struct Route {
    Need<Dim> const& need;
    Supply<Dim> const& supply;
    Variable<Dim> const& giver;
    Source& source;
    int sender;
    int receiver;
    Box<Dim> at_source;
    End in_store;
    std::optional<End> aside{};  ///< where it has been restricted to
  };

  Source& source_of(Variable<Dim> const& giver, Need<Dim> const& need, int level) {
    auto& known = sources_[level - task_.level + (need.has_store() ? 1 : 2)];
    if (known) return *known;
    FieldRef const& from = giver.on(level).field;
    auto const are_alike = [&](int a, int b) { return have_same_factors(to_.shape(), a, b); };
    return known.emplace(
        Source{batches_of(call_, to_.field, from, {}, are_alike), order_like<Dim>(from)});
  }

  End destination(Route const& route, ComponentRun const& run, int first) const {
    if (route.need.has_store()) return moved(route.in_store, Point<Dim>{}, first);
    return task_.to->end_at({task_.level, route.need.id}, route.supply.region.lo, run);
  }

  ConstantFormula factor(Route const& route, Batch const& batch) const {
    if (to_.shape().factors.empty()) return {};
    return ConstantFormula::of_wraps(to_.shape(), to_.index, batch.to.number,
                                     route.supply.wraps.coordinates);
  }

  End dense_in_scratch(Route const& route, int components) {
    End end = scratch_end(program_, element_.bytes, element_.bytes / element_.scalars);
    program_.tables.scratch_bytes +=
        make_dense(end, counts_of(route.supply.region, components), route.source.order);
    return end;
  }

  static bool share_a_launch(int field, int other) {
    return field == in_scratch || other == in_scratch ||
           field / fields_per_launch == other / fields_per_launch;
  }

  void restrict_to(Route const& route, End const& to) {
    int const level = route.supply.source.level;
    auto& blocks = route.source.restrictions;
    if (!blocks)
      blocks.emplace(route.giver, level, route.giver.levels->ratio(level),
                     steps_.restriction.is_own ? call_ : nullptr);
    blocks->add_restriction(program_.tables.levels.restrictions, route.supply.source.id,
                            route.at_source, to);
  }

  /// Does nothing, and returns false, if the values need more than to be put in their place.
  bool restrict_in_place(Route const& route) {
    auto const& batches = route.source.batches;
    if (route.receiver != rank_ || steps_.may_overlap || batches.size() > 1 ||
        !factor(route, batches[0]).is_one())
      return false;
    End const to = destination(route, batches[0].to, 0);
    if (!share_a_launch(to.field, route.giver.on(route.supply.source.level).index)) return false;
    restrict_to(route, to);
    return true;
  }

  void add_batch(Route const& route, Batch const& batch, int first) {
    PerLoop const counts = counts_of(route.supply.region, batch.to.count);
    auto const move_at = [&](End const& own) {
      return RegionMove{own, counts, route.source.order, element_, first == 0};
    };
    if (route.sender != rank_) {
      RegionMove move = move_at(destination(route, batch.to, first));
      move.factor = factor(route, batch);
      return moves_.add(MessageEnd::receive, route.sender, std::move(move));
    }

    End from = route.aside
                   ? moved(*route.aside, Point<Dim>{}, first)
                   : route.giver.end_at(route.supply.source, route.at_source.lo, batch.from);
    if (route.receiver != rank_) return moves_.add(MessageEnd::send, route.receiver, move_at(from));

    End const to = destination(route, batch.to, first);
    ConstantFormula const scale = factor(route, batch);
    bool const is_between_fields = to.field != in_scratch && from.field != in_scratch;
    if (is_between_fields && steps_.has_one_address && to.offset == from.offset &&
        (to.slot == from.slot || !boxes_in(to_.field).one_view_a_box) &&
        to.strides == from.strides && scale.is_one())
      return;

    // Where the fields may share memory, all that is read goes with the pack.
    BlockTables& tables = program_.tables;
    if (is_between_fields && (steps_.may_overlap || !share_a_launch(to.field, from.field))) {
      End const aside = dense_in_scratch(route, batch.to.count);
      append_copy(program_, tables.pack, element_, {aside, from, counts});
      from = aside;
    }
    append_copy(program_, steps_.may_overlap && to.field == in_scratch ? tables.pack : tables.local,
                element_, {to, from, counts}, Op::assign, scale);
  }

  CopyProgram& program_;
  Moves& moves_;
  int rank_;
  LevelTask<Dim> const& task_;
  LevelSteps const& steps_;
  char const* call_;
  LevelPart const& to_;
  Element element_;
  std::array<std::optional<Source>, 4> sources_;  // two levels for stores, and then two for boxes
};

}  // namespace selvage::detail
