#pragma once

#include <selvage/containers/detail/storage.hpp>
#include <selvage/core/detail/fill.hpp>

#include <concepts>
#include <cstddef>
#include <string>
#include <type_traits>
#include <utility>

namespace selvage::detail {

struct Copier;

/// What vectors and dual arrays have in common: a label, and elements in a Storage.
template <class T, class Space, bool Dual>
class Owner {
  static_assert(std::is_trivially_copyable_v<T> && !std::is_const_v<T>,
                "elements are copied as bytes");
  static_assert(alignof(T) <= 64, "an arena aligns to 64 bytes");

 public:
  using value_type = T;
  using memory_space = Space;

  /// 2^60 bytes.
  static constexpr std::size_t max_size = (std::size_t{1} << 60U) / sizeof(T);

  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }

  std::string const& label() const { return label_; }
  void relabel(std::string label) {
    storage_.relabel(label);
    label_ = std::move(label);
  }

  /// Whether the host and the device use the same allocation.
  bool is_shared() const { return storage_.host_can_reach() && !storage_.is_mirrored(); }

  /// Blocks until no work that was given this data is left.
  void wait() const { storage_.wait(); }

  template <ExecutionSpace Exec>
  void fill(Exec const& exec, T const& value) {
    fill_elements("selvage::Vector::fill", exec, on_device(exec, all(), Access::overwrite), size_,
                  value);
  }

  /// These start the copy that a later access would need, and do not wait for it.
  template <ExecutionSpace Exec>
  void prefetch_to_device(Exec const& exec, std::optional<Range> part = {}) const {
    storage_.prefetch(exec, bytes_of(part.value_or(all())), Location::device);
  }

  template <ExecutionSpace Exec>
  void prefetch_to_host(Exec const& exec, std::optional<Range> part = {}) const {
    storage_.prefetch(exec, bytes_of(part.value_or(all())), Location::host);
  }

 protected:
  Owner() = default;
  Owner(std::string label, Storage<Space, Dual> storage, std::size_t size)
      : label_(std::move(label)), storage_(std::move(storage)), size_(size) {}

  Owner(Owner&& other) noexcept { *this = std::move(other); }
  Owner& operator=(Owner&& other) noexcept {
    label_ = std::exchange(other.label_, {});
    storage_ = std::exchange(other.storage_, {});
    size_ = std::exchange(other.size_, 0);
    return *this;
  }
  ~Owner() = default;

  Range all() const { return {0, static_cast<std::int64_t>(size_)}; }

  static std::int64_t bytes_of(std::size_t count) {
    return static_cast<std::int64_t>(count * sizeof(T));
  }

  Range bytes_of(Range part) const {
    if (part.begin < 0 || part.begin > part.end || part.end > all().end)
      fail("selvage: \"", label_, "\" has ", size_, " elements, so no range from ", part.begin,
           " to ", part.end);
    return {bytes_of(part.begin), bytes_of(part.end)};
  }

  void check_size(double count) const {
    if (count > static_cast<double>(max_size))
      fail("selvage: \"", label_, "\" cannot have ", count, " elements; the limit is 2^60 bytes");
  }

  template <class Exec>
  T* on_device(Exec const& exec, Range part, Access access) const {
    return reinterpret_cast<T*>(storage_.on_device(exec, bytes_of(part), access));
  }

  template <class Exec>
  T* on_host(Exec const& exec, Range part, Access access) const {
    if (!storage_.host_can_reach())
      fail("selvage: the host cannot reach \"", label_, "\" in ", Space::name(),
           " memory; use copy_to, a DualVector or .sharing");
    return reinterpret_cast<T*>(storage_.on_host(exec, bytes_of(part), access));
  }

  /// Gives new elements their first value on both sides, which is quicker than a copy later.
  template <class Exec>
  void initialise(Exec const& exec, Range part) {
    if (part.size() == 0) return;
    fill_elements("selvage::Vector::initialise", exec, on_device(exec, part, Access::overwrite),
                  part.size(), T{});
    if (!storage_.is_mirrored()) return;
    std::fill_n(reinterpret_cast<T*>(storage_.new_on_host(exec, bytes_of(part))), part.size(), T{});
    storage_.mark_in_step(bytes_of(part));
  }

  std::string label_;
  Storage<Space, Dual> storage_;
  std::size_t size_ = 0;

 private:
  friend struct Copier;
};

template <class T, class Space, bool Dual>
void as_owner(Owner<T, Space, Dual> const& owner);

template <class Values>
concept IsOwner = requires(Values const& values) { as_owner(values); };

}  // namespace selvage::detail
