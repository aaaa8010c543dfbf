#pragma once

#include "comm/particles/particle_reference.hpp"

#include <cstdint>
#include <limits>
#include <vector>

namespace selvage::test {

/// Tracers in a space's memory. One type of View serves for each way of laying positions out.
template <class Exec, class Real>
class TracerArrays {
 public:
  template <class T>
  using Table = Kokkos::View<T**, Kokkos::LayoutStride, typename Exec::memory_space>;
  using Tag = std::array<std::uint8_t, 3>;

  enum class Arrangement : std::uint8_t { interleaved, apart, padded };

  /// Spare entries hold what no migration could take.
  TracerArrays(Exec const& exec, Tracers const& tracers, int dim, int room, Arrangement how)
      : exec_(exec), dim_(dim), room_(room) {
    strides_ = {how == Arrangement::padded ? dim + 2 : dim, 1};
    if (how == Arrangement::apart) strides_ = {1, room};
    std::vector<Real> all_x(std::size_t(room) * (dim + 2), std::numeric_limits<Real>::max());
    std::vector<float> all_v(std::size_t(room) * 3);
    std::vector<std::int64_t> all_ids(room);
    std::vector<Tag> all_tags(room);
    std::vector<int> all_slots(room, -7);
    for (int i = 0; i < std::ssize(tracers); ++i) {
      Tracer const& t = tracers[i];
      for (int d = 0; d < dim; ++d) all_x[i * strides_[0] + d * strides_[1]] = position_of(t.x[d]);
      for (int d = 0; d < 3; ++d) all_v[i + d * room] = static_cast<float>(t.v[d]);
      all_ids[i] = t.id;
      all_tags[i] = tag_of(t.id);
      all_slots[i] = t.slot;
    }
    x_ = upload(exec, all_x);
    v_ = upload(exec, all_v);
    x = Table<Real>(x_.data(), Kokkos::LayoutStride(room, strides_[0], dim, strides_[1]));
    v = Table<float>(v_.data(), Kokkos::LayoutStride(room, 1, 3, room));
    ids = upload(exec, all_ids);
    tags = upload(exec, all_tags);
    slots = upload(exec, all_slots);
  }

  Tracers read(int count) const {
    auto const all_x = download(exec_, x_);
    auto const all_v = download(exec_, v_);
    auto const all_ids = download(exec_, ids);
    auto const all_tags = download(exec_, tags);
    auto const all_slots = download(exec_, slots);
    Tracers tracers(count);
    for (int i = 0; i < count; ++i) {
      Tracer& t = tracers[i];
      for (int d = 0; d < dim_; ++d) t.x[d] = eighths_in(all_x[i * strides_[0] + d * strides_[1]]);
      for (int d = 0; d < 3; ++d) t.v[d] = static_cast<int>(all_v[i + d * room_]);
      t.id = all_tags[i] == tag_of(all_ids[i]) ? all_ids[i] : -1;
      t.slot = all_slots[i];
    }
    return tracers;
  }

  Table<Real> x;
  Table<float> v;
  Buffer<std::int64_t, Exec> ids;
  Buffer<Tag, Exec> tags;
  Buffer<int, Exec> slots;

 private:
  static Real position_of(int x) {
    return std::is_integral_v<Real> ? static_cast<Real>(detail::floor_divide(x, eighths))
                                    : static_cast<Real>(x) / (4 * eighths);
  }

  static int eighths_in(Real x) {
    return static_cast<int>(std::is_integral_v<Real> ? (x + 0.5) * eighths : x * 4 * eighths);
  }

  static Tag tag_of(std::int64_t id) {
    return {std::uint8_t(id * 31), std::uint8_t(id / 7), std::uint8_t(id * id)};
  }

  Exec exec_;
  int dim_;
  int room_;
  std::array<int, 2> strides_{};
  Buffer<Real, Exec> x_;
  Buffer<float, Exec> v_;
};

inline Tracers without_slots(Tracers tracers) {
  for (Tracer& t : tracers) t.slot = -1;
  return tracers;
}

/// Calls `check(dimension, Real(), random)`. Doubles have all three dimensions, floats the odd
/// ones, and cells two.
template <class Check>
void for_position_types(int seeds, Check const& check) {
  for_level_dimensions(seeds, [&](auto dimension, Random& random) {
    if (random.one_in(2)) return check(dimension, 0.0, random);
    if constexpr (dimension() == 2) {
      check(dimension, 0, random);
    } else {
      check(dimension, 0.0F, random);
    }
  });
}

/// A periodic line with one box of `cells` cells for each rank, and one unit of length for each.
inline Geometry<1> unit_ring(int cells = 4, Boundary sides = periodic) {
  int const ranks = world().size();
  return {split(Box<1>{{0}, {cells * ranks}}, ranks, sides), 0.0, double(ranks)};
}

/// The position of the middle of the rank's box that is `step` on from this one's, with no wrap.
inline double middle_of_next(int step) { return world().rank() + step + 0.5; }

inline int rank_after(int step) {
  return (world().rank() + step % world().size() + world().size()) % world().size();
}

template <class T>
std::vector<T> first_of(std::vector<T> values, int count) {
  values.resize(count);
  return values;
}

}  // namespace selvage::test
