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
    int sum = 0;
    for (int d = 0; d < Dim; ++d) {
      sum += point[d];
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
    return selected_outside > 0 &&
           (outside == 1 || !(options.faces_only || selection.faces_only)) &&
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

  /// The first box that has the point or a periodic image of it, and the lowest such image.
  std::optional<Source> source_of(Point<Dim> const& point) const {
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
