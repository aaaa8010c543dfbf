#pragma once

// What an exchange should do, worked out one point at a time by scanning every box.

#include "test_field.hpp"

#include <optional>

namespace selvage::test {

inline constexpr int sentinel = -1;

template <int Dim>
struct Reference {
  Layout<Dim> layout;
  HaloOptions<Dim> options;
  PerAxis<Centring, Dim> centring{};

  struct Source {
    int id;
    Point<Dim> point;
  };

  Box<Dim> points(int id) const { return points_of(layout.box(id), centring); }

  bool is_exchanged(int id, Point<Dim> const& point) const {
    int axes_outside = 0;
    for (int d = 0; d < Dim; ++d)
      axes_outside += point[d] < points(id).lo[d] || point[d] >= points(id).hi[d] ? 1 : 0;
    return points(id).grow(options.ghosts).contains(point) && axes_outside > 0 &&
           (axes_outside == 1 || !options.faces_only);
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
      auto const source = is_exchanged(id, point) ? source_of(point) : std::nullopt;
      return source ? before(source->id, source->point, c) : before(id, point, c);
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
