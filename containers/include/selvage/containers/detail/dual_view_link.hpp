#pragma once

#include <selvage/core/device_info.hpp>
#include <selvage/core/error.hpp>

#include <optional>
#include <string>

namespace selvage::detail {

/// The flags of a Kokkos::DualView over an owner's memory, which its user may change at any time.
class DualViewLink {
 public:
  virtual ~DualViewLink() = default;
  virtual std::optional<Location> stale_side() const = 0;
  virtual void set_stale_side(std::optional<Location> side) = 0;
};

template <class DualView>
class LinkTo final : public DualViewLink {
 public:
  explicit LinkTo(DualView const& view) : view_(view) {}

  DualView const& view() const { return view_; }

  std::optional<Location> stale_side() const override {
    if (view_.need_sync_host()) return Location::host;
    if (view_.need_sync_device()) return Location::device;
    return std::nullopt;
  }

  // Clearing first, because Kokkos aborts when both sides are marked.
  void set_stale_side(std::optional<Location> side) override {
    view_.clear_sync_state();
    if (side == Location::host) view_.modify_device();
    if (side == Location::device) view_.modify_host();
  }

 private:
  DualView view_;
};

/// Throws for a strided DualView, which Kokkos cannot copy between host and device.
template <class DualView>
std::string label_of_adopted(DualView const& view) {
  std::string label = view.view_device().label();
  if (!view.view_device().span_is_contiguous())
    fail("selvage: DualView \"", label, "\" is not contiguous, so it cannot be adopted");
  return label;
}

}  // namespace selvage::detail
