#pragma once

// What an exchange should do, worked out one point at a time by scanning every box.

#include "support/test_field.hpp"

#include <algorithm>
#include <complex>
#include <map>
#include <optional>

namespace selvage::test {

inline constexpr int sentinel = -1;

template <int Dim>
struct Reference {
  Layout<Dim> layout;
  HaloOptions<Dim> options;
  PerAxis<Centring, Dim> centring{};
  Selection selection{};
  std::vector<WrapFactor> factors{};

  struct Source {
    int id;
    Point<Dim> point;
  };

  Box<Dim> points(int id) const { return points_of(layout.box(id), centring); }

  bool is_exchanged(int id, Point<Dim> const& point, int c) const {
    int outside = 0;
    int selected_outside = 0;
    for (int d = 0; d < Dim; ++d) {
      bool const low = point[d] < points(id).lo[d];
      int const depth = low ? points(id).lo[d] - point[d] : point[d] - points(id).hi[d] + 1;
      if (depth <= 0) continue;
      if (depth > (low ? options.ghosts.low : options.ghosts.high)[d] ||
          depth > selection.width.value_or(depth))
        return false;
      bool const selected = selection.axes.contains(d);
      if (selected ? selection.sides == (low ? Sides::high : Sides::low)
                   : !selection.with_other_ghosts)
        return false;
      ++outside;
      selected_outside += selected ? 1 : 0;
    }
    return is_chosen(id, point, c, outside, selected_outside);
  }

  /// For a point that is outside its box along so many axes, and so many selected ones.
  bool is_chosen(int id, Point<Dim> const& point, int c, int outside, int selected_outside) const {
    int const sum = std::accumulate(point.coordinates, point.coordinates + Dim, 0);
    bool const is_ghost =
        selected_outside > 0 && (outside == 1 || !(options.faces_only || selection.faces_only));
    return (is_ghost || (outside == 0 && options.shared_nodes_are_ghosts && !owns(id, point))) &&
           selection.parity != (sum % 2 == 0 ? Parity::odd : Parity::even) &&
           (selection.components.empty() || std::ranges::count(selection.components, c) > 0);
  }

  /// `value`, carried from one periodic image of a point to another.
  template <class T>
  T carried(T value, Point<Dim> const& from, Point<Dim> const& to, int c) const {
    for (WrapFactor const& factor : factors) {
      if (!factor.components.empty() && std::ranges::count(factor.components, c) == 0) continue;
      int const wraps = (to[factor.axis] - from[factor.axis]) / layout.domain().extent(factor.axis);
      std::complex<double> const each = wraps > 0 ? factor.value : 1.0 / factor.value;
      for (int w = 0; w < std::abs(wraps); ++w) {
        if constexpr (std::is_arithmetic_v<T>) value = static_cast<T>(value * each.real());
        if constexpr (std::is_same_v<T, std::complex<double>>) value *= each;
      }
    }
    return value;
  }

  bool owns(int id, Point<Dim> const& point) const {
    auto const owner = source_of(point);
    return owner && owner->id == id && owner->point == point;
  }

  /// The first box that has the point or a periodic image of it, and the lowest such image. If the
  /// box above owns nodes, the first cell that touches the point says which that is.
  std::optional<Source> source_of(Point<Dim> const& point) const {
    if (options.node_owner == NodeOwner::box_above) {
      for (auto const& below : cells_of(points_of(Box<Dim>{{}, Ghosts<Dim>(1).high}, centring)))
        if (auto const cell = Reference{layout, {}}.source_of(point - below))
          return Source{cell->id, cell->point + below};
      return std::nullopt;
    }
    for (int id = 0; id < layout.size(); ++id) {
      Point<Dim> image = point;
      for (int d = 0; d < Dim; ++d) {
        if (!layout.is_periodic(d)) continue;
        while (image[d] >= points(id).lo[d]) image[d] -= layout.domain().extent(d);
        while (image[d] < points(id).lo[d]) image[d] += layout.domain().extent(d);
      }
      if (points(id).contains(image)) return Source{id, image};
    }
    return std::nullopt;
  }

  /// `owned` in each box's own points, and the sentinel in its ghosts.
  template <class T>
  Contents<T, Dim> unfilled(Contents<T, Dim> const& owned) const {
    return [*this, owned](int id, Point<Dim> const& point, int c) {
      return points(id).contains(point) ? owned(id, point, c) : T(sentinel);
    };
  }

  template <class T>
  Contents<T, Dim> filled(Contents<T, Dim> const& before) const {
    return [*this, before](int id, Point<Dim> const& point, int c) {
      auto const source = is_exchanged(id, point, c) ? source_of(point) : std::nullopt;
      return source ? carried(before(source->id, source->point, c), source->point, point, c)
                    : before(id, point, c);
    };
  }

  /// `before`, with each point combined with the ghosts that stand for it.
  template <class T>
  Contents<T, Dim> combined(Contents<T, Dim> const& before, int components,
                            std::function<T(T, T)> const& combine) const {
    auto const key = [](int id, Point<Dim> const& point, int c) {
      return std::tuple(id, std::to_array(point.coordinates), c);
    };
    std::map<decltype(key(0, {}, 0)), T> changed;
    for (int id = 0; id < layout.size(); ++id) {
      for (auto const& ghost : cells_of(points(id).grow(options.ghosts))) {
        for (int c = 0; c < components; ++c) {
          auto const owner = is_exchanged(id, ghost, c) ? source_of(ghost) : std::nullopt;
          if (!owner) continue;
          T& value =
              changed
                  .try_emplace(key(owner->id, owner->point, c), before(owner->id, owner->point, c))
                  .first->second;
          value = combine(value, carried(before(id, ghost, c), ghost, owner->point, c));
        }
      }
    }
    return [=](int id, Point<Dim> const& point, int c) {
      auto const found = changed.find(key(id, point, c));
      return found != changed.end() ? found->second : before(id, point, c);
    };
  }
};

/// Values that tell boxes, points and components apart.
template <class T, int Dim>
Contents<T, Dim> distinct_values(int salt = 0) {
  return [salt](int id, Point<Dim> const& point, int c) {
    std::int64_t value = salt + 131 * id + 17 * c;
    for (int d = 0; d < Dim; ++d) value = (value * 37 + point[d] + 50) % 1'000'003;
    return T(static_cast<int>(value));
  };
}

template <int Dim>
Selection random_selection(Random& random) {
  Selection selection;
  if (random.one_in(2)) selection.axes = {random.between(0, Dim - 1), random.between(0, Dim - 1)};
  if (random.one_in(3)) selection.sides = random.one_in(2) ? Sides::low : Sides::high;
  if (random.one_in(4)) selection.width = 1;
  if (random.one_in(3)) selection.parity = random.one_in(2) ? Parity::even : Parity::odd;
  if (random.one_in(4)) selection.components = {2, 0};
  (random.one_in(3) ? selection.faces_only : selection.with_other_ghosts) = random.one_in(2);
  return selection;
}

template <int Dim>
HaloOptions<Dim> with_ghosts(HaloOptions<Dim> options, Ghosts<Dim> const& ghosts) {
  options.ghosts = ghosts;
  return options;
}

template <int Dim>
PerAxis<Centring, Dim> random_centring(Random& random) {
  PerAxis<Centring, Dim> centring;
  for (int d = 0; d < Dim; ++d) centring[d] = random.one_in(3) ? node_centred : cell_centred;
  return centring;
}

template <int Dim>
std::vector<WrapFactor> random_signs(Random& random) {
  std::vector<WrapFactor> factors;
  for (int d = 0; d < Dim; ++d)
    if (random.one_in(5)) factors.push_back({d, -1, {0, 1}});
  return factors;
}

/// Expects that (forward x) · y = x · (back y), for an x that is 0 in its ghosts.
template <int Dim, class Field>
void expect_adjoint(std::vector<Field*> const& fields, Layout<Dim> const& layout,
                    std::function<void()> const& forward, std::function<void()> const& back) {
  auto const x = [&](int f) -> Contents<std::int64_t, Dim> {
    return [&layout, all = distinct_values<std::int64_t, Dim>(f), centring = fields[f]->centring()](
               int id, Point<Dim> const& point, int c) {
      return points_of(layout.box(id), centring).contains(point) ? all(id, point, c) % 1000 : 0;
    };
  };
  auto const y = [](int f) { return distinct_values<std::int64_t, Dim>(500 + f); };
  auto const dot_after = [&](auto const& run, auto const& start, auto const& other) {
    for (int f = 0; f < std::ssize(fields); ++f) fields[f]->set(start(f));
    run();
    std::int64_t sum = 0;
    for (int f = 0; f < std::ssize(fields); ++f) sum += fields[f]->dot(other(f));
    return world().sum(sum);
  };
  EXPECT_EQ(dot_after(forward, x, y), dot_after(back, y, x));
}

/// Deals boxes to the ranks in turn.
template <int Dim>
Layout<Dim> dealt(Layout<Dim> const& layout) {
  std::vector<int> owners(layout.size());
  for (int id = 0; id < layout.size(); ++id) owners[id] = id % world().size();
  return {layout.domain(),
          {layout.boxes().begin(), layout.boxes().end()},
          owners,
          world().size(),
          layout.boundaries()};
}

}  // namespace selvage::test
