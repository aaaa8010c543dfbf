#pragma once

#include "support/random_layout.hpp"

#include <selvage/comm.hpp>

#include <array>
#include <functional>
#include <numeric>
#include <vector>

namespace selvage::test {

inline Communicator world() { return Communicator::world(); }

/// Direct buffers, unless a real device's MPI cannot take them.
inline Buffers direct_if_possible() {
  return detail::runs_on_host<DefaultExec> ? Buffers::direct : Buffers::automatic;
}

/// What a field holds, by box id, point and component.
template <class T, int Dim>
using Contents = std::function<T(int, Point<Dim> const&, int)>;

/// A field whose contents are set and checked from the host. It is one strided View a box, in an
/// index order and with padding that `seed` chooses.
template <class T, int Dim, class Exec = DefaultExec>
class TestField {
 public:
  TestField(Exec const& exec, Layout<Dim> const& layout, FieldOptions<Dim> const& options,
            int seed = 0, int rank = world().rank())
      : exec_(exec), components_(options.components), centring_(options.centring) {
    std::array<int, Dim + 1> order{};
    std::iota(order.begin(), order.end(), 0);
    if (seed != 0) Random(seed).shuffle(order);

    std::int64_t size = 0;
    for (int const id : layout.ids_of(rank)) {
      Stored box{id, points_of(layout.box(id), options.centring).grow(options.ghosts), size,
                 Kokkos::LayoutStride()};
      std::int64_t stride = seed % 7 == 1 ? 2 : 1;
      for (int const index : order) {
        int const extent = index < Dim ? box.points.extent(index) : components_;
        box.strides.stride[index < Dim ? index : component_index] = stride;
        box.strides.dimension[index < Dim ? index : component_index] = extent;
        stride *= extent + (seed % 3 == 1 ? 1 : 0);
      }
      for (int index = Dim; index < component_index; ++index)
        box.strides.dimension[index] = box.strides.stride[index] = 1;
      boxes_.push_back(box);
      size += stride;
    }

    data_ = upload(exec, std::vector<T>(size));
    // Every dimension has the same type of View, since each type takes a second to compile.
    std::vector<Kokkos::View<T*****, Kokkos::LayoutStride, typename Exec::memory_space>> views;
    views.reserve(boxes_.size());
    for (Stored const& box : boxes_) views.emplace_back(data_.data() + box.offset, box.strides);
    ref_ = wrap(exec, layout, rank, views,
                {.ghosts = options.ghosts,
                 .axes = std::string("xyzt", Dim) + std::string(5 - Dim, 'c'),
                 .centring = options.centring,
                 .exchanged = options.exchanged,
                 .factors = options.factors});
  }

  operator FieldRef() const { return ref_; }
  Buffer<T, Exec> const& data() const { return data_; }
  PerAxis<Centring, Dim> const& centring() const { return centring_; }

  /// Enqueues the copy, and does not wait for it.
  void set(Contents<T, Dim> const& contents) {
    exec_.fence();
    staged_ = values_of(contents);
    Kokkos::deep_copy(exec_, data_,
                      Kokkos::View<T*, Kokkos::HostSpace>(staged_.data(), staged_.size()));
  }

  /// Padding is compared too.
  testing::AssertionResult holds(Contents<T, Dim> const& contents) const {
    auto const actual = download(exec_, data_);
    auto const expected = values_of(contents);
    if (actual == expected) return testing::AssertionSuccess();
    auto failure = testing::AssertionFailure();
    int shown = 0;
    for_each_value([&](int id, Point<Dim> const& point, int c, std::int64_t index) {
      if (actual[index] == expected[index] || ++shown > 5) return;
      failure << "\nbox " << id << " at " << point << ", component " << c << " holds "
              << testing::PrintToString(actual[index]) << ", not "
              << testing::PrintToString(expected[index]);
    });
    return failure << '\n' << shown << " values differ, padding aside";
  }

  /// For values that are rounded, and are known to about 1 part in 10^12 of `scale`.
  testing::AssertionResult nearly_holds(Contents<T, Dim> const& contents, double scale) const {
    auto const actual = download(exec_, data_);
    std::size_t next = 0;
    std::vector<T> found;
    for_each_value(
        [&](int, Point<Dim> const&, int, std::int64_t index) { found.push_back(actual[index]); });
    return holds([&](int id, Point<Dim> const& point, int c) {
      T const expected = contents(id, point, c);
      T const held = found[next++ % found.size()];
      return std::abs(held - expected) <= 1e-12 * (scale + std::abs(expected)) ? held : expected;
    });
  }

  /// The sum over this rank's points of the product with other contents.
  T dot(Contents<T, Dim> const& other) const {
    auto const all = download(exec_, data_);
    T sum{};
    for_each_value([&](int id, Point<Dim> const& point, int c, std::int64_t index) {
      sum += all[index] * other(id, point, c);
    });
    return sum;
  }

  /// Component 0 of one of this rank's boxes.
  std::vector<T> at(int slot, std::vector<Point<Dim>> const& points) const {
    auto const all = download(exec_, data_);
    std::vector<T> values;
    values.reserve(points.size());
    for (auto const& point : points) values.push_back(all.at(index_of(boxes_.at(slot), point, 0)));
    return values;
  }

  void for_each_value(
      std::function<void(int, Point<Dim> const&, int, std::int64_t)> const& visit) const {
    for (Stored const& box : boxes_)
      for (auto const& point : cells_of(box.points))
        for (int c = 0; c < components_; ++c) visit(box.id, point, c, index_of(box, point, c));
  }

 private:
  static constexpr int component_index = 4;

  struct Stored {
    int id;
    Box<Dim> points;
    std::int64_t offset;
    Kokkos::LayoutStride strides;
  };

  static std::int64_t index_of(Stored const& box, Point<Dim> const& point, int c) {
    auto index = box.offset + c * box.strides.stride[component_index];
    for (int d = 0; d < Dim; ++d) index += (point[d] - box.points.lo[d]) * box.strides.stride[d];
    return static_cast<std::int64_t>(index);
  }

  std::vector<T> values_of(Contents<T, Dim> const& contents) const {
    std::vector<T> values(data_.size());
    for_each_value([&](int id, Point<Dim> const& point, int c, std::int64_t index) {
      values[index] = contents(id, point, c);
    });
    return values;
  }

  Exec exec_;
  int components_;
  PerAxis<Centring, Dim> centring_;
  std::vector<Stored> boxes_;
  std::vector<T> staged_;
  Buffer<T, Exec> data_;
  FieldRef ref_;
};

}  // namespace selvage::test
