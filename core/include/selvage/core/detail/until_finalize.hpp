#pragma once

#include <memory>
#include <utility>

namespace selvage::detail {

/// A cell that keeps `object` until its last owner goes or Kokkos is finalized.
std::shared_ptr<std::shared_ptr<void>> hold_until_finalize(std::shared_ptr<void> object);

/// Shared ownership that ends early at Kokkos::finalize, after which Kokkos aborts on freeing a
/// View or an execution space instance. This is what lets Selvage's objects outlive Kokkos.
template <class T>
class UntilFinalize {
 public:
  UntilFinalize() = default;
  explicit UntilFinalize(std::shared_ptr<T> object)
      : cell_(hold_until_finalize(std::move(object))) {}

  /// Null when empty, moved from or finalized.
  T* get() const { return cell_ ? static_cast<T*>(cell_->get()) : nullptr; }

  /// The same, with a default-constructed object in place of null. That is never destroyed, since
  /// a user's static object may ask for it as the program ends.
  auto const& get_or_empty() const {
    if (T const* const object = get()) return *object;
    static T const* const empty = new T();
    return *empty;
  }

 private:
  std::shared_ptr<std::shared_ptr<void>> cell_;
};

}  // namespace selvage::detail
