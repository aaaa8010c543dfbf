#pragma once

#include <selvage/containers/access.hpp>
#include <selvage/containers/detail/copier.hpp>
#include <selvage/containers/detail/owner.hpp>

#include <Kokkos_Core.hpp>
#include <Kokkos_DualView.hpp>

#include <algorithm>
#include <cmath>
#include <span>
#include <string>
#include <utility>

namespace selvage {

/// Use it as Vector, DeviceVector, PinnedVector or DualVector.
///
/// Every call is in order on its instance, and after this vector's earlier uses on others. The
/// Views that it gives do not own the data, and last until the capacity changes.
template <class T, class MemorySpace, bool Dual>
class BasicVector : public detail::Owner<T, MemorySpace, Dual> {
  using Base = detail::Owner<T, MemorySpace, Dual>;
  using Storage = detail::Storage<MemorySpace, Dual>;
  using Base::all, Base::bytes_of, Base::label_, Base::size_, Base::storage_;
  friend struct detail::Copier;

 public:
  using dual_view_type = Kokkos::DualView<T*, MemorySpace>;

  BasicVector() = default;

  /// Its elements start as `T{}`.
  template <detail::ExecutionSpace Exec>
  BasicVector(Exec const& exec, std::string const& label, std::size_t size = 0,
              StorageOptions const& options = {})
      : Base(label, {label, options}, 0) {
    set_reserve_factor(options.reserve_factor);
    resize(exec, size);
  }

  /// Shares a whole DualView's memory and flags, until the size changes.
  template <class... Properties>
    requires Dual && std::same_as<typename Kokkos::DualView<T*, Properties...>::memory_space,
                                  MemorySpace>
  explicit BasicVector(Kokkos::DualView<T*, Properties...> const& view)
      : Base(detail::label_of_adopted(view), Storage::adopt(view, bytes_of(view.extent(0))),
             view.extent(0)),
        capacity_(view.extent(0)) {}

  /// Over memory in `MemorySpace` that stays the caller's. It can shrink and grow back, but no
  /// further.
  static BasicVector borrow(std::string label, std::span<T> memory)
    requires(!Dual)
  {
    BasicVector vector;
    vector.label_ = std::move(label);
    vector.storage_ = Storage::borrow(memory.data());
    vector.size_ = vector.capacity_ = memory.size();
    vector.borrowed_ = true;
    return vector;
  }

  BasicVector(BasicVector&& other) noexcept { *this = std::move(other); }
  BasicVector& operator=(BasicVector&& other) noexcept {
    capacity_ = std::exchange(other.capacity_, 0);
    borrowed_ = std::exchange(other.borrowed_, false);
    reserve_factor_ = other.reserve_factor_;
    Base::operator=(std::move(other));
    return *this;
  }
  ~BasicVector() = default;

  template <detail::ExecutionSpace Exec>
  BasicVector clone(Exec const& exec) const {
    BasicVector copy(exec, label_, 0,
                     {.arena = storage_.arena(), .reserve_factor = reserve_factor_});
    copy.assign(exec, *this);
    return copy;
  }

  /// A View for kernels that are about to be launched on `exec`. With `part`, it has that alone.
  template <detail::ExecutionSpace Exec, Access How>
  auto device(Exec const& exec, AccessMode<How> /*mode*/, std::optional<Range> part = {}) const {
    Range const range = part.value_or(all());
    return Kokkos::View<detail::ConstIfReadOnly<How, T>*, MemorySpace>(
        this->on_device(exec, range, How), range.size());
  }

  /// A View for the host, once all device work on the data has ended.
  template <detail::ExecutionSpace Exec, Access How>
  auto host(Exec const& exec, AccessMode<How> /*mode*/, std::optional<Range> part = {}) const {
    Range const range = part.value_or(all());
    return Kokkos::View<detail::ConstIfReadOnly<How, T>*, Kokkos::HostSpace>(
        this->on_host(exec, range, How), range.size());
  }

  /// The address in `MemorySpace`, with no copy and no wait: call `wait` before giving it to MPI.
  T* data() const
    requires(!Dual)
  {
    return reinterpret_cast<T*>(storage_.data());
  }

  /// A DualView of the same memory, for use on `exec`, whose flags this follows until its size
  /// changes.
  template <detail::ExecutionSpace Exec>
    requires Dual
  dual_view_type dual_view(Exec const& exec) {
    return storage_.template dual_view<dual_view_type>(exec, bytes_of(size_), size_);
  }

  std::size_t capacity() const { return capacity_; }
  bool is_borrowed() const { return borrowed_; }
  double reserve_factor() const { return reserve_factor_; }

  void set_reserve_factor(double factor) {
    if (!std::isfinite(factor) || factor < 1)
      detail::fail("selvage: the reserve factor of \"", label_, "\" is at least 1, not ", factor);
    reserve_factor_ = factor;
  }

  template <detail::ExecutionSpace Exec>
  void reserve(Exec const& exec, std::size_t capacity) {
    if (capacity > capacity_) reallocate(exec, capacity, size_);
  }

  template <detail::ExecutionSpace Exec>
  void shrink_to_fit(Exec const& exec) {
    if (size_ < capacity_ && !borrowed_) reallocate(exec, size_, size_);
  }

  /// Keeps the elements that fit, and makes new ones `T{}`.
  template <detail::ExecutionSpace Exec>
  void resize(Exec const& exec, std::size_t size) {
    Range const old = all();
    set_size(exec, size, std::min(size, size_));
    this->initialise(exec, {old.end, all().end});
  }

  template <detail::ExecutionSpace Exec>
  void resize(Exec const& exec, std::size_t size, Discard /*mode*/) {
    set_size(exec, size, 0);
  }

  /// Keeps the capacity.
  void clear() {
    storage_.truncate(0);
    size_ = 0;
  }

  /// Writes on the host if it can reach the data, and otherwise takes a launch.
  template <detail::ExecutionSpace Exec>
  void push_back(Exec const& exec, T const value) {
    set_size(exec, size_ + 1, size_);
    Range const last{all().end - 1, all().end};
    if (storage_.host_can_reach()) {
      *reinterpret_cast<T*>(storage_.new_on_host(exec, bytes_of(last))) = value;
    } else {
      detail::fill_elements("selvage::Vector::push_back", exec,
                            this->on_device(exec, last, Access::overwrite), 1, value);
    }
  }

  /// Takes the size and elements of another owner, or of a host range, which may go once this
  /// returns.
  template <detail::ExecutionSpace Exec, detail::Copyable From>
  void assign(Exec const& exec, From const& from) {
    detail::Copier::assign(exec, *this, from);
  }

  /// Resizes the target if it can be. A host range has its values when this returns.
  template <detail::ExecutionSpace Exec, detail::Copyable To>
  void copy_to(Exec const& exec, To&& to) const {
    detail::Copier::assign(exec, to, *this);
  }

 private:
  template <class Exec>
  void set_size(Exec const& exec, std::size_t size, std::size_t keep) {
    if (size == size_) return;
    if (size > capacity_) {
      double const ample = std::min(static_cast<double>(capacity_) * reserve_factor_,
                                    0.5 * static_cast<double>(Base::max_size));
      reallocate(exec, borrowed_ ? size : std::max(size, static_cast<std::size_t>(ample)), keep);
    }
    storage_.truncate(bytes_of(keep));
    size_ = size;
  }

  template <class Exec>
  void reallocate(Exec const& exec, std::size_t capacity, std::size_t keep) {
    if (borrowed_)
      detail::fail("selvage: \"", label_, "\" borrows room for ", capacity_,
                   " elements, so it cannot grow to ", capacity);
    this->check_size(static_cast<double>(capacity));
    storage_.reallocate(exec, label_, bytes_of(capacity), bytes_of(keep));
    capacity_ = capacity;
  }

  std::size_t capacity_ = 0;
  bool borrowed_ = false;
  double reserve_factor_ = StorageOptions().reserve_factor;
};

/// Elements in one memory space, from an arena.
template <class T, class MemorySpace>
using Vector = BasicVector<T, MemorySpace, false>;

template <class T>
using DeviceVector = Vector<T, Kokkos::DefaultExecutionSpace::memory_space>;

template <class T>
using PinnedVector = Vector<T, detail::Native<Kokkos::DefaultExecutionSpace>::pinned_space>;

/// Elements for both host and device, copied only when the side that is asked for is stale.
template <class T, class MemorySpace = Kokkos::DefaultExecutionSpace::memory_space>
using DualVector = BasicVector<T, MemorySpace, true>;

}  // namespace selvage
