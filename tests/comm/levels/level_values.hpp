// Values on a whole hierarchy: on the host of every rank, and as the fields that hold them.
#pragma once

#include "support/random_levels.hpp"
#include "support/test_field.hpp"

#include <selvage/core/detail/hash.hpp>

#include <cmath>
#include <limits>

namespace selvage::test {

inline constexpr double poison = std::numeric_limits<double>::quiet_NaN();

/// A small whole number that depends on all the keys.
template <class... Keys>
double noise(Keys const&... keys) {
  return static_cast<double>(detail::Hash().add(keys..., 1).value() >> 20U & 63U) - 20;
}

template <int Dim>
PerAxis<Centring, Dim> nodal_along(unsigned axes) {
  PerAxis<Centring, Dim> centring;
  for (int d = 0; d < Dim; ++d) centring[d] = (axes >> d & 1U) != 0 ? node_centred : cell_centred;
  return centring;
}

/// The point's image in a layout's domain, along its periodic axes.
template <int Dim>
Point<Dim> wrapped(Layout<Dim> const& layout, Point<Dim> point) {
  Box<Dim> const& domain = layout.domain();
  for (int d = 0; d < Dim; ++d)
    if (layout.is_periodic(d))
      point[d] -=
          detail::floor_divide(point[d] - domain.lo[d], domain.extent(d)) * domain.extent(d);
  return point;
}

/// Every box of every rank, with its ghosts.
template <int Dim>
class LevelValues {
 public:
  using Function = std::function<double(LevelBox const&, Point<Dim> const&, int)>;

  /// The ghosts are NaN.
  LevelValues(Levels<Dim> const& hierarchy, FieldOptions<Dim> const& chosen,
              Function const& own = {})
      : levels(hierarchy), options(chosen), firsts_(hierarchy.size()) {
    for (int level = 0; level < levels.size(); ++level) {
      for (int id = 0; id < levels[level].size(); ++id) {
        firsts_[level].push_back(all.size());
        all.resize(all.size() + stored({level, id}).size() * options.components, poison);
      }
    }
    if (own)
      for_each([&](LevelBox const& box, Point<Dim> const& point, int c) {
        if (points(box).contains(point)) at(box, point, c) = own(box, point, c);
      });
  }

  Box<Dim> points(LevelBox const& box) const {
    return points_of(levels[box.level].box(box.id), options.centring);
  }
  Box<Dim> stored(LevelBox const& box) const { return points(box).grow(options.ghosts); }

  bool is_beyond_a_wall(int level, Point<Dim> const& point) const {
    return !points_of(levels[level].domain(), options.centring)
                .contains(wrapped(levels[level], point));
  }

  double& at(LevelBox const& box, Point<Dim> const& point, int c = 0) {
    return all[index_of(box, point, c)];
  }
  double at(LevelBox const& box, Point<Dim> const& point, int c = 0) const {
    return all[index_of(box, point, c)];
  }

  /// For the boxes of one rank, or of all.
  void for_each(std::function<void(LevelBox const&, Point<Dim> const&, int)> const& visit,
                int rank = -1) const {
    for (int owner = 0; owner < levels.ranks(); ++owner)
      for (LevelBox const& box : levels.ids_of(owner))
        for (Point<Dim> const& point :
             cells_of(rank < 0 || rank == owner ? stored(box) : Box<Dim>{}))
          for (int c = 0; c < options.components; ++c) visit(box, point, c);
  }

  /// For this rank's boxes. A NaN is like a NaN.
  testing::AssertionResult are(Function const& expected, double tolerance = 0) const {
    auto failure = testing::AssertionFailure();
    int wrong = 0;
    for_each(
        [&](LevelBox const& box, Point<Dim> const& point, int c) {
          double const held = at(box, point, c);
          double const right = expected(box, point, c);
          if (std::abs(held - right) <= tolerance || (std::isnan(held) && std::isnan(right)) ||
              ++wrong > 5)
            return;
          failure << '\n'
                  << detail::describe_box(levels[box.level], box) << ", holds " << held << " at "
                  << point << ", component " << c << ", not " << right;
        },
        world().rank());
    return wrong == 0 ? testing::AssertionSuccess() : failure << '\n' << wrong << " values differ";
  }

  Function function() const {
    return
        [this](LevelBox const& box, Point<Dim> const& point, int c) { return at(box, point, c); };
  }

  Levels<Dim> levels;
  FieldOptions<Dim> options;
  std::vector<double> all;

 private:
  std::size_t index_of(LevelBox const& box, Point<Dim> const& point, int c) const {
    Box<Dim> const held = stored(box);
    std::size_t index = 0;
    for (int d = 0; d < Dim; ++d) index = index * held.extent(d) + (point[d] - held.lo[d]);
    return firsts_[box.level][box.id] + index * options.components + c;
  }

  std::vector<std::vector<std::size_t>> firsts_;
};

/// Each box has its own, even on the nodes that it shares.
template <int Dim>
LevelValues<Dim> noisy_values(Levels<Dim> const& levels, FieldOptions<Dim> const& options,
                              int seed = 0) {
  return {levels, options, [=](LevelBox const& box, Point<Dim> const& point, int c) {
            return noise(seed, box.level, box.id, point, c);
          }};
}

/// They depend on the place alone.
template <int Dim>
LevelValues<Dim> agreeing_values(Levels<Dim> const& levels, FieldOptions<Dim> const& options,
                                 int seed = 0) {
  return {levels, options, [&](LevelBox const& box, Point<Dim> const& point, int c) {
            return noise(seed, box.level, wrapped(levels[box.level], point), c);
          }};
}

/// This rank's part of some values, in the memory of `Exec`. The seed chooses the index order, and
/// whether patches have one field for each level. It is a range, as either is in a call.
template <int Dim, class Exec, class T = double>
class LevelFields {
 public:
  LevelFields(Exec const& exec, LevelValues<Dim> const& values, int seed = 0)
      : exec_(exec), values_(values) {
    Levels<Dim> const& levels = values.levels;
    int const rank = world().rank();
    std::array<int, Dim + 1> order{};
    std::iota(order.begin(), order.end(), 0);
    if (seed != 0) Random(seed).shuffle(order);

    std::int64_t size = 0;
    for (LevelBox const& box : levels.ids_of(rank)) {
      Kokkos::LayoutStride strides(1, 1, 1, 1, 1, 1, 1, 1, 1, 1);
      std::int64_t stride = 1;
      for (int const index : order) {
        strides.dimension[index] =
            index < Dim ? values.stored(box).extent(index) : values.options.components;
        strides.stride[index] =
            std::exchange(stride, stride * static_cast<std::int64_t>(strides.dimension[index]));
      }
      boxes_.push_back({std::exchange(size, size + stride), strides});
    }
    data_ = upload(exec, std::vector<T>(size));

    WrapOptions<Dim> const options{.ghosts = values.options.ghosts,
                                   .axes = std::string("xyz", Dim) + std::string(5 - Dim, 'c'),
                                   .centring = values.options.centring,
                                   .exchanged = values.options.exchanged,
                                   .factors = values.options.factors};
    if (levels.is_tree() || seed % 2 == 1) {
      refs_.assign(levels.is_tree() ? 1 : levels.size(),
                   wrap(exec, levels, rank, views_of(-1), options));
    } else {
      for (int level = 0; level < levels.size(); ++level)
        refs_.push_back(wrap(exec, levels[level], rank, views_of(level), options));
    }
    set(values);
  }

  auto begin() const { return refs_.begin(); }
  auto end() const { return refs_.end(); }
  FieldRef const& operator[](int level) const { return refs_[level]; }

  /// Enqueues the copy, and does not wait for it.
  void set(LevelValues<Dim> const& values) {
    exec_.fence();
    staged_.resize(data_.size());
    values.for_each(
        [&](LevelBox const& box, Point<Dim> const& point, int c) {
          staged_[index_of(box, point, c)] = static_cast<T>(values.at(box, point, c));
        },
        world().rank());
    Kokkos::deep_copy(exec_, data_,
                      Kokkos::View<T*, Kokkos::HostSpace>(staged_.data(), staged_.size()));
  }

  /// Collective.
  LevelValues<Dim> read() const {
    auto const held = download(exec_, data_);
    LevelValues<Dim> values = values_;
    std::vector<double> own;
    values.for_each([&](LevelBox const& box, Point<Dim> const& point,
                        int c) { own.push_back(held[index_of(box, point, c)]); },
                    world().rank());
    auto const gathered = world().all_gather(own);
    auto next = gathered.begin();
    values.for_each([&](LevelBox const& box, Point<Dim> const& point, int c) {
      values.at(box, point, c) = *next++;
    });
    return values;
  }

 private:
  struct Placed {
    std::int64_t offset;
    Kokkos::LayoutStride strides;
  };

  auto views_of(int level) const {
    std::vector<Kokkos::View<T*****, Kokkos::LayoutStride, typename Exec::memory_space>> views;
    for (LevelBox const& box : values_.levels.ids_of(world().rank())) {
      Placed const& placed = boxes_[values_.levels.slot(box)];
      if (level < 0 || box.level == level)
        views.emplace_back(data_.data() + placed.offset, placed.strides);
    }
    return views;
  }

  std::size_t index_of(LevelBox const& box, Point<Dim> const& point, int c) const {
    auto const& [offset, strides] = boxes_[values_.levels.slot(box)];
    Point<Dim> const from_corner = point - values_.stored(box).lo;
    std::size_t index = offset + c * strides.stride[Dim];
    for (int d = 0; d < Dim; ++d) index += from_corner[d] * strides.stride[d];
    return index;
  }

  Exec exec_;
  LevelValues<Dim> values_;
  std::vector<Placed> boxes_;
  std::vector<T> staged_;
  Buffer<T, Exec> data_;
  std::vector<FieldRef> refs_;
};

/// The values after one fill of all levels.
template <int Dim, class Exec, class Op>
LevelValues<Dim> filled(Exec const& exec, LevelValues<Dim> const& values, Op const& op,
                        std::vector<BoundaryRule> const& rules = {}, int seed = 0) {
  LevelFields const u(exec, values, seed);
  LevelHalo(world(), values.levels, {.ghosts = values.options.ghosts}).fill(exec, op, rules, u);
  return u.read();
}

/// The values on another hierarchy, whose ghosts are NaN.
template <int Dim, class Exec, class Op>
LevelValues<Dim> regridded(Exec const& exec, Levels<Dim> const& to, LevelValues<Dim> const& values,
                           Op const& op, std::vector<BoundaryRule> const& rules = {},
                           int seed = 0) {
  LevelFields const next(exec, LevelValues<Dim>(to, values.options), seed);
  Regrid(world(), to, values.levels)
      .copy(exec, op, rules, next, LevelFields(exec, values, seed / 2));
  return next.read();
}

template <int Dim, class Exec, class Op = Restriction>
LevelValues<Dim> averaged_down(Exec const& exec, LevelValues<Dim> const& values,
                               Op const& op = average, int seed = 0) {
  LevelFields const u(exec, values, seed);
  LevelHalo(world(), values.levels, {}).average_down(exec, op, u);
  return u.read();
}

}  // namespace selvage::test
