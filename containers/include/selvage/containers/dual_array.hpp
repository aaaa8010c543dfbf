#pragma once

#include <selvage/containers/access.hpp>
#include <selvage/containers/detail/copier.hpp>
#include <selvage/containers/detail/owner.hpp>
#include <selvage/containers/detail/reshape.hpp>

#include <Kokkos_Core.hpp>
#include <Kokkos_DualView.hpp>

#include <array>
#include <concepts>
#include <string>
#include <tuple>
#include <utility>

namespace selvage {

/// An array of any rank for both host and device, copied only when the side that is asked for is
/// stale. `Data` is as in a View, such as `double**`. Ordering and Views are as for a DualVector.
template <class Data, class MemorySpace = Kokkos::DefaultExecutionSpace::memory_space,
          class Order = typename MemorySpace::execution_space::array_layout>
class DualArray : public detail::Owner<typename Kokkos::View<Data>::value_type, MemorySpace, true> {
  static_assert(std::same_as<Order, Kokkos::LayoutLeft> || std::same_as<Order, Kokkos::LayoutRight>,
                "a DualArray is contiguous");
  using Plain = Kokkos::View<Data, Order, MemorySpace>;
  using T = typename Plain::value_type;
  using Base = detail::Owner<T, MemorySpace, true>;
  using Storage = detail::Storage<MemorySpace, true>;
  using Base::all, Base::bytes_of, Base::label_, Base::size_, Base::storage_;
  friend struct detail::Copier;

 public:
  using dual_view_type = Kokkos::DualView<Data, Order, MemorySpace>;
  /// Those that `Data` leaves to run time.
  using Extents = std::array<std::size_t, Plain::rank_dynamic()>;

  DualArray() = default;

  /// Its elements start as `T{}`.
  template <detail::ExecutionSpace Exec>
  DualArray(Exec const& exec, std::string const& label, Extents const& extents,
            StorageOptions const& options = {})
      : Base(label, {label, options}, 0) {
    resize(exec, extents, discard);
    this->initialise(exec, all());
  }

  template <detail::ExecutionSpace Exec, std::integral... Each>
    requires(sizeof...(Each) == Plain::rank_dynamic())
  DualArray(Exec const& exec, std::string const& label, Each... extents)
      : DualArray(exec, label, Extents{static_cast<std::size_t>(extents)...}) {}

  /// Shares a whole DualView's memory and flags, until a resize.
  template <class... Properties>
    requires std::same_as<typename Kokkos::DualView<Data, Properties...>::memory_space, MemorySpace>
  explicit DualArray(Kokkos::DualView<Data, Properties...> const& view)
      : Base(detail::label_of_adopted(view), Storage::adopt(view, bytes_of(view.span())),
             view.span()) {
    static_assert(std::same_as<typename Kokkos::DualView<Data, Properties...>::array_layout, Order>,
                  "give the DualArray the DualView's layout as its Order");
    for (std::size_t r = 0; r < extents_.size(); ++r) extents_[r] = view.extent(r);
  }

  DualArray(DualArray&& other) noexcept { *this = std::move(other); }
  DualArray& operator=(DualArray&& other) noexcept {
    extents_ = std::exchange(other.extents_, {});
    Base::operator=(std::move(other));
    return *this;
  }
  ~DualArray() = default;

  template <detail::ExecutionSpace Exec>
  DualArray clone(Exec const& exec) const {
    DualArray copy = unallocated();
    copy.resize(exec, extents_, discard);
    if (size_ > 0) copy.assign(exec, *this);
    return copy;
  }

  std::size_t extent(int index) const { return view_of<Plain>(nullptr).extent(index); }

  template <detail::ExecutionSpace Exec, Access How>
  auto device(Exec const& exec, AccessMode<How> /*mode*/) const {
    return view_of<ViewFor<How, MemorySpace>>(this->on_device(exec, all(), How));
  }

  template <detail::ExecutionSpace Exec, Access How>
  auto host(Exec const& exec, AccessMode<How> /*mode*/) const {
    return view_of<ViewFor<How, Kokkos::HostSpace>>(this->on_host(exec, all(), How));
  }

  /// A DualView of the same memory, for use on `exec`, whose flags this follows until a resize.
  template <detail::ExecutionSpace Exec>
  dual_view_type dual_view(Exec const& exec) {
    return std::apply(
        [&](auto... extents) {
          return storage_.template dual_view<dual_view_type>(exec, bytes_of(size_), extents...);
        },
        extents_);
  }

  /// Keeps the elements whose indices still exist, and makes new ones `T{}`.
  template <detail::ExecutionSpace Exec>
  void resize(Exec const& exec, Extents const& extents) {
    if (extents == extents_ && size_ > 0) return;
    DualArray resized = unallocated();
    resized.resize(exec, extents, discard);
    detail::reshape(exec, resized.device(exec, overwrite), device(exec, read_only));
    *this = std::move(resized);
  }

  template <detail::ExecutionSpace Exec>
  void resize(Exec const& exec, Extents const& extents, Discard /*mode*/) {
    double count = 1;
    for (std::size_t r = 0; r < Plain::rank(); ++r)
      count *= static_cast<double>(r < extents.size() ? extents[r] : Plain::static_extent(r));
    this->check_size(count);
    auto const size = static_cast<std::size_t>(count);
    if (size != size_) storage_.reallocate(exec, label_, bytes_of(size), 0);
    storage_.truncate(0);
    size_ = size;
    extents_ = extents;
  }

  /// These copy all elements in the order of memory, so the sizes must agree.
  template <detail::ExecutionSpace Exec, detail::Copyable From>
  void assign(Exec const& exec, From const& from) {
    detail::Copier::assign(exec, *this, from);
  }

  template <detail::ExecutionSpace Exec, detail::Copyable To>
  void copy_to(Exec const& exec, To&& to) const {
    detail::Copier::assign(exec, to, *this);
  }

 private:
  template <Access How, class Space>
  using ViewFor = Kokkos::View<
      std::conditional_t<How == Access::read_only, typename Plain::const_data_type, Data>, Order,
      Space>;

  template <class View>
  View view_of(T* data) const {
    return std::apply([data](auto... extents) { return View(data, extents...); }, extents_);
  }

  DualArray unallocated() const {
    DualArray other;
    other.label_ = label_;
    other.storage_ = Storage(label_, {.arena = storage_.arena()});
    return other;
  }

  Extents extents_{};
};

}  // namespace selvage
