#include "clusters.hpp"

#include <selvage/containers/decompose.hpp>
#include <selvage/containers/detail/images.hpp>
#include <selvage/containers/make_patches.hpp>

#include <algorithm>
#include <cmath>

namespace selvage {
namespace detail {

constexpr char const* patches_call = "selvage::make_patches";

template <int Dim>
void make_distinct(std::vector<Point<Dim>>& points) {
  std::ranges::sort(points, [](Point<Dim> const& a, Point<Dim> const& b) {
    return std::ranges::lexicographical_compare(a.coordinates, b.coordinates);
  });
  points.erase(std::ranges::unique(points).begin(), points.end());
}

/// The blocks that new levels are made of. A level's are counted from its domain's low corner, and
/// the last along an axis may be cut short.
template <int Dim>
class PatchBlocks {
 public:
  PatchBlocks(Levels<Dim> const& levels, int finest, PatchOptions<Dim> const& options)
      : levels_(levels), options_(options), domains_{levels[0].domain()} {
    check_options(finest);
    for (int level = 1; level <= finest; ++level) {
      if (level > options.keep) check_ratio(level);
      domains_.push_back(domains_.back().refine(ratio(level)));
    }
  }

  Box<Dim> const& domain(int level) const { return domains_[level]; }

  PerAxis<int, Dim> ratio(int level) const {
    return level < levels_.size() ? levels_.ratio(level) : options_.ratio;
  }

  Box<Dim> cells_of(int level, Box<Dim> const& blocks) const {
    return blocks.refine(options_.blocking).shift(domain(level).lo).intersect(domain(level));
  }

  /// Calls `visit(blocks)` for those of a level that have some cells, or their periodic images.
  template <class Visit>
  void for_blocks_of(int level, Box<Dim> const& cells, Visit const& visit) const {
    for_each_image<Dim>(domain(level), levels_[0].boundaries(), cells,
                        [&](Box<Dim> const& part, Point<Dim> const& /*wraps*/) {
                          visit(part.shift(-domain(level).lo).coarsen(options_.blocking));
                        });
  }

  /// What the next coarser level must have, if a level has these blocks.
  Box<Dim> nest_of(int level, Box<Dim> const& blocks) const {
    return cells_of(level, blocks).coarsen(ratio(level)).grow(options_.nesting);
  }

  /// Whether the last level that is kept has room for them, and for the nests in between.
  bool are_allowed(int level, Box<Dim> const& blocks) const {
    bool allowed = true;
    if (level - 1 == options_.keep) {
      for_each_image<Dim>(domain(level - 1), levels_[0].boundaries(), nest_of(level, blocks),
                          [&](Box<Dim> const& part, Point<Dim> const& /*wraps*/) {
                            allowed = allowed && has_all(levels_[level - 1], part, found_);
                          });
    } else {
      for_blocks_of(level - 1, nest_of(level, blocks), [&](Box<Dim> const& coarser) {
        allowed = allowed && are_allowed(level - 1, coarser);
      });
    }
    return allowed;
  }

 private:
  template <class... Parts>
  [[noreturn]] static void refuse(Parts const&... parts) {
    fail(patches_call, ": ", parts...);
  }

  void check_options(int finest) const {
    if (levels_.is_tree()) refuse("it takes patches; for a tree call selvage::adapt");
    if (finest > std::min(levels_.size(), max_levels - 1))
      refuse("there are tags for level ", finest - 1, ", but the last that can be refined is ",
             std::min(levels_.size(), max_levels - 1) - 1);
    if (options_.keep < 0 || options_.keep >= levels_.size())
      refuse(".keep is ", options_.keep, ", but the levels are 0 to ", levels_.size() - 1);
    if (std::isnan(options_.efficiency) || options_.efficiency < 0 || options_.efficiency > 1)
      refuse(".efficiency is ", options_.efficiency, "; it is from 0 to 1");
    auto const check = [](char const* name, int value, int least) {
      if (value < least || value > max_ghost_width)
        refuse(name, " is ", value, "; it is from ", least, " to ", max_ghost_width);
    };
    check(".nesting", options_.nesting, 0);
    for (int d = 0; d < Dim; ++d) {
      check(".buffer", options_.buffer[d], 0);
      check(".blocking", options_.blocking[d], 1);
      if (options_.largest[d] < options_.blocking[d])
        refuse(".largest is ", options_.largest[d], ", which is less than .blocking");
    }
  }

  void check_ratio(int level) const {
    Box<Dim> const& coarser = domain(level - 1);
    for (int d = 0; d < Dim; ++d) {
      int const along = ratio(level)[d];
      if (along < 1 || along > max_ratio || options_.blocking[d] % along != 0)
        refuse("level ", level, " has the ratio ", along, " along axis ", d, "; it is from 1 to ",
               max_ratio, ", and divides .blocking, which is ", options_.blocking[d]);
      if (std::max(-coarser.lo[d], coarser.hi[d]) > max_coordinate / along)
        refuse("level ", level, " would have a coordinate beyond the limit of ±", max_coordinate);
    }
  }

  Levels<Dim> const& levels_;
  PatchOptions<Dim> const& options_;
  std::vector<Box<Dim>> domains_;
  mutable std::vector<int> found_;
};

template <int Dim>
void add_each(std::vector<Point<Dim>>& points, Box<Dim> const& box) {
  for_each_point(box, [&](Point<Dim> const& point) { points.push_back(point); });
}

/// Calls `visit(part)` for the fewest parts of nearly one size that are no longer than `longest`.
template <int Dim, class Visit>
void chop(Box<Dim> const& box, Point<Dim> const& longest, Visit const& visit) {
  Box<Dim> const parts = box.shift(-box.lo).coarsen(longest);
  for_each_point(parts, [&](Point<Dim> const& index) {
    Box<Dim> part;
    for (int d = 0; d < Dim; ++d) {
      auto const side = [&](std::int64_t n) {
        return box.lo[d] + static_cast<int>(n * box.extent(d) / parts.hi[d]);
      };
      part.lo[d] = side(index[d]);
      part.hi[d] = side(index[d] + 1);
    }
    visit(part);
  });
}

template <int Dim>
TaggedCells<Dim> tagged_blocks(Levels<Dim> const& levels, TaggedCells<Dim> const& tags,
                               PatchOptions<Dim> const& options) {
  PatchBlocks<Dim> const grid(levels, static_cast<int>(tags.size()), options);
  Point<Dim> buffer{};
  for (int d = 0; d < Dim; ++d) buffer[d] = options.buffer[d];

  TaggedCells<Dim> blocks(tags.size());
  for (int level = options.keep; level < std::ssize(tags); ++level) {
    Box<Dim> last;  // neighbouring tags mostly ask for the same blocks
    for (Point<Dim> const& tag : tags[level]) {
      if (!grid.domain(level).contains(tag))
        fail(patches_call, ": the tag ", tag, " is outside level ", level, "'s domain, ",
             grid.domain(level));
      Box<Dim> const cells = Box<Dim>{tag, tag + Ghosts<Dim>(1).high}.grow(buffer);
      grid.for_blocks_of(level + 1, cells.refine(grid.ratio(level + 1)), [&](Box<Dim> const& some) {
        if (!last.covers(some)) add_each(blocks[level], last = some);
      });
    }
    make_distinct(blocks[level]);
  }
  return blocks;
}

template <int Dim>
Levels<Dim> patches_over(Levels<Dim> const& levels, TaggedCells<Dim> blocks,
                         PatchOptions<Dim> const& options) {
  auto const finest = static_cast<int>(blocks.size());
  PatchBlocks<Dim> const grid(levels, finest, options);
  Point<Dim> longest{};
  for (int d = 0; d < Dim; ++d) longest[d] = options.largest[d] / options.blocking[d];

  // From the finest, since each level has to hold the next.
  std::vector<std::vector<Box<Dim>>> boxes(finest + 1);
  for (int level = finest; level > options.keep; --level) {
    auto const are_allowed = [&](Box<Dim> const& some) { return grid.are_allowed(level, some); };
    std::vector<Point<Dim>>& wanted = blocks[level - 1];
    make_distinct(wanted);
    std::erase_if(wanted, [&](Point<Dim> const& block) {
      return !are_allowed({block, block + Ghosts<Dim>(1).high});
    });

    for (Box<Dim> const& cluster : clusters_of<Dim>(wanted, options.efficiency, are_allowed)) {
      chop(cluster, longest,
           [&](Box<Dim> const& part) { boxes[level].push_back(grid.cells_of(level, part)); });
      if (level - 1 > options.keep)
        grid.for_blocks_of(level - 1, grid.nest_of(level, cluster),
                           [&](Box<Dim> const& some) { add_each(blocks[level - 2], some); });
    }
  }

  std::vector<Layout<Dim>> layouts;
  std::vector<PerAxis<int, Dim>> ratios;
  for (int level = 0; level <= options.keep || (level <= finest && !boxes[level].empty());
       ++level) {
    layouts.push_back(level <= options.keep ? levels[level]
                                            : balance(grid.domain(level), std::move(boxes[level]),
                                                      levels.ranks(), levels[0].boundaries()));
    if (level > 0) ratios.push_back(grid.ratio(level));
  }
  return Levels<Dim>(std::move(layouts), ratios);
}

}  // namespace detail

template <int Dim>
Levels<Dim> make_patches(Levels<Dim> const& levels, TaggedCells<Dim> const& tags,
                         std::type_identity_t<PatchOptions<Dim>> const& options) {
  return detail::patches_over(levels, detail::tagged_blocks(levels, tags, options), options);
}

#define SELVAGE_INSTANTIATE(Dim)                                                               \
  template TaggedCells<Dim> detail::tagged_blocks(Levels<Dim> const&, TaggedCells<Dim> const&, \
                                                  PatchOptions<Dim> const&);                   \
  template Levels<Dim> detail::patches_over(Levels<Dim> const&, TaggedCells<Dim>,              \
                                            PatchOptions<Dim> const&);                         \
  template Levels<Dim> make_patches(Levels<Dim> const&, TaggedCells<Dim> const&,               \
                                    PatchOptions<Dim> const&);
SELVAGE_INSTANTIATE(1)
SELVAGE_INSTANTIATE(2)
SELVAGE_INSTANTIATE(3)
#undef SELVAGE_INSTANTIATE

}  // namespace selvage
