#pragma once

#include "pattern/probe.hpp"

#include <selvage/comm/options.hpp>
#include <selvage/comm/pattern.hpp>
#include <selvage/comm/seams.hpp>

#include <optional>
#include <span>
#include <vector>

namespace selvage::detail {

/// Where some crossings have taken a point.
template <int Dim>
struct Image {
  Motion<Dim> motion = no_motion<Dim>();
  Point<Dim> wraps{};  ///< as in a RegionCopy to the point from its image

  Image after(Crossing<Dim> const& way) const {
    Image next{followed_by(motion, way.motion), wraps};
    if (way.is_periodic) next.wraps[way.face.axis] += way.outward();
    return next;
  }

  Position<Dim> of(Position<Dim> const& point) const {
    Position<Dim> moved;
    for (int d = 0; d < Dim; ++d)
      moved[motion[d].axis] = point[d].times(motion[d].sign).plus(motion[d].offset);
    return moved;
  }
};

/// A box that has a point, and where it has it.
template <int Dim>
struct Holder {
  int id;
  Image<Dim> image;
};

/// What a walk along one axis meets first. `plane` is in the walker's own coordinates.
template <int Dim>
struct Obstacle {
  Crossing<Dim> const* way;
  std::int64_t plane;
};

/// Answers, a point at a time, where things are on a layout with seams and periodic sides.
template <int Dim>
class Atlas {
 public:
  Atlas(Seams<Dim> const& seams, NodeOwner owner);

  Layout<Dim> const& layout() const { return layout_; }

  /// Adds the boxes within `reach` cells of a box to `ids`, and a few more. Returns whether a seam
  /// is that near.
  bool find_around(int id, int reach, std::vector<int>& ids) const;

  /// The box that owns a point, among all that have it or an image of it. `start` has brought the
  /// point into the domain.
  std::optional<Holder<Dim>> owner_of(Probe<Dim>& probe, Position<Dim> const& point,
                                      Image<Dim> const& start = {}) const;

  /// The point that a ghost of a box stands for. There is none where it would depend on the order
  /// in which one went along the axes, as at a corner where three blocks meet.
  std::optional<Holder<Dim>> source_of(Probe<Dim>& probe, int id, Position<Dim> const& ghost) const;

  /// The first crossing on the way along `axis` from the coordinate `from` to `point`.
  std::optional<Obstacle<Dim>> first_obstacle(Probe<Dim>& probe, Image<Dim> const& image,
                                              Position<Dim> const& point, int axis,
                                              std::int64_t from) const;

  /// Brings a point into the domain along its periodic axes.
  Image<Dim> wrapped(Probe<Dim>& probe, Position<Dim> const& point) const;

 private:
  struct Walk {
    Image<Dim> image;
    Position<Dim> cell;
    bool met_seam = false;
  };

  void walk_along(Probe<Dim>& probe, Walk& walk, int axis, Coordinate const& to) const;
  std::vector<Image<Dim>> images_of(Probe<Dim>& probe, Position<Dim> const& point,
                                    Image<Dim> const& start) const;
  unsigned handicap(Probe<Dim>& probe, Position<Dim> const& at, Box<Dim> const& box) const;

  Layout<Dim> layout_;
  NodeOwner owner_;
  std::vector<Crossing<Dim>> ways_;
};

/// The copy to `region` of box `destination` from the holder of its points.
template <int Dim>
RegionCopy<Dim> copy_from(Holder<Dim> const& holder, int destination, Position<Dim> const& point,
                          Box<Dim> const& region) {
  RegionCopy<Dim> copy{holder.id, destination, image_of<Dim>(holder.image.of(point), region),
                       region, holder.image.wraps};
  for (int d = 0; d < Dim; ++d) {
    copy.source_axes[d] = static_cast<std::uint8_t>(holder.image.motion[d].axis);
    copy.reversed[d] = holder.image.motion[d].sign < 0;
  }
  return copy;
}

}  // namespace selvage::detail
