#include "pattern/level_needs.hpp"

#include "pattern/ghost_copies.hpp"
#include "pattern/leftover_pieces.hpp"
#include "words/large_table.hpp"
#include "words/phases.hpp"

#include <selvage/containers/detail/images.hpp>

#include <algorithm>
#include <tuple>

namespace selvage::detail {
namespace {

template <int Dim>
class NeedFinder {
 public:
  NeedFinder(Levels<Dim> const& to, Levels<Dim> const& from, int rank, Demand<Dim> const& demand)
      : to_(to),
        from_(from),
        rank_(rank),
        demand_(demand),
        level_(demand.level),
        layout_(to[demand.level]),
        nodes_(points_of(Box<Dim>{}, demand.centring).hi) {}

  Needs<Dim> find() && {
    std::vector<bool> const takes_part = boxes_that_take_part();
    for (int const id : tree_of(layout_).order()) {
      if (takes_part[id]) add_box(id);
      if (!found_.lack.empty()) break;
    }
    return std::move(found_);
  }

 private:
  /// Levels of a hierarchy that a reader on `level` takes from, the finest first.
  struct Sources {
    Levels<Dim> const& levels;
    int level;
    int finest;
    int coarsest;
  };

  bool prolongs() const {
    return demand_.wanted == Wanted::ghosts || demand_.wanted == Wanted::all_own;
  }
  bool stores_from_parents() const { return demand_.wanted == Wanted::all_own && to_.is_tree(); }

  Sources direct_sources() const {
    int const nodal_axes = static_cast<int>(std::ranges::count(nodes_.coordinates, 1));
    bool const reads_finer = to_.is_tree() || demand_.wanted == Wanted::covered;
    bool const reads_own = prolongs() || (demand_.wanted == Wanted::matched && nodal_axes > 1);
    return {from_, level_, std::min(level_ + (reads_finer ? 1 : 0), from_.size() - 1),
            level_ + (reads_own ? 0 : 1)};
  }

  Sources store_sources() const {
    if (stores_from_parents())
      return {from_, level_ - 1, std::min(level_, from_.size()) - 1, level_ - 1};
    return {to_, level_ - 1, level_ - (to_.is_tree() ? 0 : 1), level_ - 1};
  }

  /// By id: this rank's own, and those that are near enough to read from it.
  std::vector<bool> boxes_that_take_part() {
    std::vector<bool> marks(layout_.size(), rank_ == on_any_rank || layout_.ranks() == 1);
    if (rank_ == on_any_rank || layout_.ranks() == 1) return marks;
    for (int const id : layout_.ids_of(rank_)) marks[id] = true;

    auto const mark_readers = [&](Sources const& sources, int margin) {
      for (int level = sources.coarsest; level <= sources.finest; ++level) {
        for (int const id : sources.levels[level].ids_of(rank_)) {
          Box<Dim> cells = sources.levels[level].box(id);
          if (level > level_) cells = cells.coarsen(sources.levels.ratio(level));
          if (level < level_) cells = cells.refine(to_.ratio(level_));
          cells =
              cells.grow({demand_.ghosts.high + nodes_, demand_.ghosts.low + nodes_}).grow(margin);
          for_each_box_in(layout_, cells, ids_,
                          [&](int reader, Point<Dim> const& /*wraps*/) { marks[reader] = true; });
        }
      }
    };
    mark_readers(direct_sources(), 0);
    if (prolongs() && level_ > 0) mark_readers(store_sources(), (demand_.reach + 1) * max_ratio);
    return marks;
  }

  void add_box(int id) {
    id_ = id;
    Box<Dim> const own = points_of(layout_.box(id), demand_.centring);
    if (!demand_.faces_only) return add_window(own.grow(demand_.ghosts), own);
    for (int d = 0; d < Dim; ++d) {
      add_window(own.beyond({d, Side::low}, demand_.ghosts.low[d]), own);
      add_window(own.beyond({d, Side::high}, demand_.ghosts.high[d]), own);
    }
  }

  void add_window(Box<Dim> window, Box<Dim> const& own) {
    window = within_walls(window, level_);
    if (window.empty()) return;
    taken_.clear();
    if (demand_.wanted == Wanted::ghosts && window.covers(own)) taken_.push_back(own);
    claim(window, direct_sources());
    end_need({id_, 0});
    if (!prolongs()) return;

    for (Box<Dim> const& piece : leftovers_.of(window, taken_)) {
      if (level_ > 0) {
        add_store(piece);
      } else if (to_.is_tree()) {
        report_lack(piece, 0);
      }
    }
  }

  void add_store(Box<Dim> const& piece) {
    auto const& ratio = to_.ratio(level_);
    Box<Dim> stored = piece.coarsen(ratio);
    for (int d = 0; d < Dim; ++d) {
      if (ratio[d] == 1) continue;
      // A child between two nodes reads both, which counts as a reach of 1.
      if (nodes_[d] == 1 && (piece.hi[d] - 1) % ratio[d] != 0) ++stored.hi[d];
      int const reach = std::max(demand_.reach - nodes_[d], 0);
      stored.lo[d] -= reach;
      stored.hi[d] += reach;
    }

    if (stores_from_parents()) {
      claim_from_parent(stored);
    } else {
      Box<Dim> const window = within_walls(stored, level_ - 1);
      taken_.clear();
      claim(window, store_sources());
      if (auto const missing = gaps_.of(window, taken_); !missing.empty())
        report_lack(missing[0], level_ - 1);
    }
    end_need({id_, 0, piece, stored});
  }

  /// A new child reads its parent's ghosts too.
  void claim_from_parent(Box<Dim> const& stored) {
    ids_.clear();
    if (level_ <= from_.size())
      from_[level_ - 1].find_intersecting(layout_.box(id_).coarsen(2), ids_);
    if (ids_.empty()) return report_lack(stored, level_ - 1);
    add_supply(from_, {{level_ - 1, ids_[0]}, {}, stored});
  }

  Box<Dim> within_walls(Box<Dim> points, int level) const {
    Box<Dim> const inside = points.intersect(points_of(to_[level].domain(), demand_.centring));
    for (int d = 0; d < Dim; ++d) {
      if (layout_.is_periodic(d)) continue;
      points.lo[d] = inside.lo[d];
      points.hi[d] = inside.hi[d];
    }
    return points;
  }

  /// Gives each point of the window that is not taken to the source with the best claim.
  void claim(Box<Dim> const& window, Sources const& sources) {
    find_near(window, sources);
    bool const have_rivals = nodes_ != Point<Dim>{};
    if (have_rivals)
      std::ranges::sort(near_, {}, [&](Supply<Dim> const& near) { return rank_of(near, sources); });

    for (Supply<Dim> const& near : near_) {
      bool const is_own_level = near.source.level == level_ && sources.level == level_ &&
                                demand_.wanted != Wanted::all_own;
      bool const is_itself = is_own_level && near.source.id == id_ && near.wraps == Point<Dim>{};
      if (is_itself && demand_.wanted == Wanted::ghosts) continue;
      bool const is_kept = !is_itself && !(is_own_level && demand_.leaves_own_level(to_));
      auto const take = [&](Box<Dim> const& region) {
        taken_.push_back(region);
        if (is_kept) add_supply(sources.levels, {near.source, near.wraps, region});
      };
      if (have_rivals) {
        std::ranges::for_each(not_taken(near.region), take);
      } else {
        take(near.region);
      }
    }
  }

  std::vector<Box<Dim>> not_taken(Box<Dim> const& region) const {
    std::vector<Box<Dim>> pieces{region};
    for (Box<Dim> const& other : taken_)
      if (other.intersects(region)) pieces = without(pieces, other);
    return pieces;
  }

  void find_near(Box<Dim> const& window, Sources const& sources) {
    near_.clear();
    Box<Dim> const& domain = to_[sources.level].domain();
    for (int level = sources.finest; level >= sources.coarsest; --level) {
      Layout<Dim> const& layout = sources.levels[level];
      bool const is_finer = level > sources.level;
      Box<Dim> cells = window.grow({nodes_, {}});
      if (is_finer) cells = cells.refine(sources.levels.ratio(level));
      for_each_box_in(layout, cells, ids_, [&](int id, Point<Dim> const& wraps) {
        Box<Dim> const box =
            is_finer ? layout.box(id).coarsen(sources.levels.ratio(level)) : layout.box(id);
        Box<Dim> const region =
            periodic_image_in(window, points_of(box, demand_.centring), domain, wraps);
        if (!region.empty()) near_.push_back({{level, id}, wraps, region});
      });
    }
  }

  /// The least has the best claim. In a regrid, a box first keeps what its own cells had.
  auto rank_of(Supply<Dim> const& near, Sources const& sources) const {
    bool const only_touches = demand_.wanted == Wanted::all_own && sources.level == level_ &&
                              near.region.grow({{}, -nodes_}).empty();
    return std::tuple(only_touches, -near.source.level, near.source.id,
                      std::to_array((-near.wraps).coordinates));
  }

  void add_supply(Levels<Dim> const& levels, Supply<Dim> const& supply) {
    if (layout_.owner(id_) != rank_ && levels[supply.source.level].owner(supply.source.id) != rank_)
      return;
    make_room(found_.supplies, 1);
    found_.supplies.push_back(supply);
  }

  void end_need(Need<Dim> need) {
    need.end = static_cast<int>(found_.supplies.size());
    if (need.end > (found_.needs.empty() ? 0 : found_.needs.back().end))
      found_.needs.push_back(need);
  }

  void report_lack(Box<Dim> const& points, int level) {
    if (!found_.lack.empty()) return;
    std::string const box = describe_box(layout_, {level_, id_});
    if (stores_from_parents()) {
      found_.lack = box + ", is more than one level from the leaves that it replaces";
      return;
    }
    found_.lack = concatenate(
        box, ", needs ", points, " of level ", level, ", which ",
        to_.is_tree() ? "lies in leaves that are too far from that level" : "no box has");
    if (demand_.wanted == Wanted::ghosts)
      found_.lack += concatenate("; its ghosts, ", demand_.ghosts, ", are too wide for ",
                                 to_.is_tree() ? "the blocks" : "the nesting");
    if (demand_.reach > 0)
      found_.lack += concatenate(" (the prolongation reads ", demand_.reach, " more)");
  }

  Levels<Dim> const& to_;
  Levels<Dim> const& from_;
  int rank_;
  Demand<Dim> const& demand_;
  int level_;
  Layout<Dim> const& layout_;
  Point<Dim> nodes_;
  Needs<Dim> found_;

  int id_ = 0;  // of the box whose turn it is
  std::vector<int> ids_;
  std::vector<Supply<Dim>> near_;
  std::vector<Box<Dim>> taken_;
  LeftoverPieces<Dim> leftovers_;
  LeftoverPieces<Dim> gaps_;
};

}  // namespace

template <int Dim>
Needs<Dim> needs_of(Levels<Dim> const& to, Levels<Dim> const& from, int rank,
                    Demand<Dim> const& demand) {
  auto const region = enter(Phase::pattern);
  bool const has_only_its_own =
      demand.level == 0 && demand.wanted == Wanted::ghosts && !to.is_tree();
  return has_only_its_own ? Needs<Dim>{} : NeedFinder<Dim>(to, from, rank, demand).find();
}

template Needs<1> needs_of(Levels<1> const&, Levels<1> const&, int, Demand<1> const&);
template Needs<2> needs_of(Levels<2> const&, Levels<2> const&, int, Demand<2> const&);
template Needs<3> needs_of(Levels<3> const&, Levels<3> const&, int, Demand<3> const&);

}  // namespace selvage::detail
