#pragma once

#include <selvage/containers/access.hpp>
#include <selvage/containers/detail/dual_view_link.hpp>
#include <selvage/containers/detail/staleness.hpp>
#include <selvage/containers/storage_options.hpp>
#include <selvage/core/arenas.hpp>
#include <selvage/core/copy.hpp>
#include <selvage/core/detail/allocation.hpp>
#include <selvage/core/device.hpp>

#include <algorithm>
#include <cstring>
#include <limits>
#include <memory>
#include <string>
#include <utility>

namespace selvage::detail {

/// Bytes in `Space`. If `Dual` and the host cannot reach them, they have a pinned mirror that is
/// kept in step. Ranges are in bytes.
template <class Space, bool Dual>
class Storage {
 public:
  Storage() = default;

  /// Holds nothing until `reallocate`.
  Storage(std::string const& label, StorageOptions const& options) : arena_(options.arena) {
    typename Space::execution_space const device;
    if (options.sharing != Sharing::none && arena_)
      fail("selvage: \"", label, "\" has both .sharing and .arena; choose one");
    if (options.sharing == Sharing::managed) arena_ = managed_arena(device);
    if (options.sharing == Sharing::pinned) arena_ = pinned_arena(device);
    if (!arena_) return;
    MemorySource const& source = Allocation::source(*arena_);
    if (source.space != Space::name() && !source.shared)
      fail("selvage: \"", label, "\" is in ", Space::name(), " memory, but its arena is in ",
           source.space);
    on_host_ |= source.shared;
  }

  static Storage borrow(void* data) {
    Storage storage;
    storage.main_ = Allocation(data);
    return storage;
  }

  template <class DualView>
  static Storage adopt(DualView const& view, std::int64_t bytes) {
    Storage storage = borrow(view.view_device().data());
    storage.on_host_ |= bytes > 0 && view.view_host().data() == view.view_device().data();
    if (storage.is_mirrored()) storage.mirror_ = Allocation(view.view_host().data());
    storage.link(std::make_shared<LinkTo<DualView>>(view), bytes);
    storage.lender_ = storage.link_;
    return storage;
  }

  bool is_mirrored() const { return Dual && !on_host_; }
  bool host_can_reach() const { return Dual || on_host_; }
  std::byte* data() const { return main_.data(); }
  std::byte* host_data() const { return is_mirrored() ? mirror_.data() : data(); }
  std::optional<Arena> const& arena() const { return arena_; }

  /// Moves to `capacity` new bytes, taking the first `keep`. If that throws, nothing has changed.
  template <class Exec>
  void reallocate(Exec const& exec, std::string const& label, std::int64_t capacity,
                  std::int64_t keep) {
    Allocation main(exec, arena_ ? *arena_ : arena_of<Space>(), label, capacity);
    Allocation mirror;
    if (is_mirrored())
      mirror = {exec, pinned_arena(typename Space::execution_space()), label,
                std::size_t(capacity)};
    truncate(keep);
    if (keep > 0 && !staleness_.all({0, keep}, Location::device))
      copy_on_device_async(exec, main.use(exec, true), main_.use(exec, false), keep);
    if (keep > 0 && is_mirrored() && !staleness_.all({0, keep}, Location::host)) {
      mirror_.users().wait_for_announced();
      std::memcpy(mirror.data(), mirror_.data(), keep);
    }
    main_ = std::move(main);
    mirror_ = std::move(mirror);
    lender_ = {};
  }

  /// Forgets what is stale beyond `size`, and lets go of any DualView.
  void truncate(std::int64_t size) {
    read_flags();
    link_ = {};
    staleness_.set({size, std::numeric_limits<std::int64_t>::max()}, std::nullopt);
  }

  template <class Exec>
  std::byte* on_device(Exec const& exec, Range bytes, Access access) const {
    static_assert(can_reach<Exec, Space>,
                  "this execution space cannot reach the container's memory");
    bring_to(exec, Location::device, bytes, access);
    return main_.use(exec, access != Access::read_only) + bytes.begin;
  }

  template <class Exec>
  std::byte* on_host(Exec const& exec, Range bytes, Access access) const {
    bring_to(exec, Location::host, bytes, access);
    wait();
    return host_data() + bytes.begin;
  }

  /// For bytes that no View has been given for, so that only announced work can touch them.
  template <class Exec>
  std::byte* new_on_host(Exec const& exec, Range bytes) {
    bring_to(exec, Location::host, bytes, Access::overwrite);
    (is_mirrored() ? mirror_ : main_).users().wait_for_announced();
    return host_data() + bytes.begin;
  }

  /// Says that the caller has written the same to both sides.
  void mark_in_step(Range bytes) { staleness_.set(bytes, std::nullopt); }

  template <class Exec>
  void prefetch(Exec const& exec, Range bytes, Location to) const {
    bring_to(exec, to, bytes, Access::read_only);
    if (on_host_) selvage::prefetch(exec, data() + bytes.begin, bytes.size(), to);
  }

  struct End {
    std::byte* data;
    bool on_device;
  };

  /// One end of a copy on `exec`. A source that only the host has is read there, not uploaded.
  template <class Exec>
  End for_copy(Exec const& exec, Range bytes, Access access) const {
    read_flags();
    if (access == Access::read_only && is_mirrored() && staleness_.all(bytes, Location::device))
      return {mirror_.use(exec, false) + bytes.begin, false};
    if constexpr (can_reach<Exec, Space>) {
      return {on_device(exec, bytes, access), true};
    } else {
      static_assert(can_reach<Kokkos::HostSpace, Space>,
                    "copy on an instance that reaches the device");
      return {main_.use(exec, access != Access::read_only) + bytes.begin, false};
    }
  }

  /// Made only when asked for, because destroying a DualView fences every stream.
  template <class DualView, class Exec, class... Extents>
  DualView dual_view(Exec const& exec, std::int64_t bytes, Extents... extents) {
    using T = typename DualView::t_dev::value_type;
    auto const* linked = dynamic_cast<LinkTo<DualView>*>(link_.get());
    if (linked == nullptr && link_.get() != nullptr)
      fail("selvage: a DualView of another type was adopted; go on using that one");
    if (linked == nullptr) {
      // Its flags cannot say that each side has something newer.
      if (staleness_.any(Location::host))
        bring_to(exec, Location::device, {0, bytes}, Access::read_only);
      auto const made = std::make_shared<LinkTo<DualView>>(
          DualView(typename DualView::t_dev(reinterpret_cast<T*>(data()), extents...),
                   typename DualView::t_host(reinterpret_cast<T*>(host_data()), extents...)));
      link(made, bytes);
      write_flags();
      linked = made.get();
    }
    wait();
    main_.use(exec, true);
    mirror_.use(exec, true);
    return linked->view();
  }

  void wait() const {
    main_.users().wait();
    mirror_.users().wait_for_announced();
  }

  void relabel(std::string const& label) const {
    main_.relabel(label);
    mirror_.relabel(label);
  }

 private:
  template <class Exec>
  void bring_to(Exec const& exec, Location side, Range bytes, Access access) const {
    if (!is_mirrored() || bytes.size() == 0) return;
    read_flags();
    // A DualView's flags stand for all of it.
    if (link_.get() != nullptr && bytes.size() < linked_bytes_) {
      bytes = {0, linked_bytes_};
      if (access == Access::overwrite) access = Access::read_write;
    }
    if (access != Access::overwrite) copy_stale(exec, side, bytes);
    if (access != Access::read_only)
      staleness_.set(bytes, side == Location::host ? Location::device : Location::host);
    write_flags();
  }

  template <class Exec>
  void copy_stale(Exec const& exec, Location side, Range bytes) const {
    for (Range part; part = staleness_.first_stale(bytes, side), part.size() > 0;) {
      std::byte* const device = main_.use(exec, side == Location::device) + part.begin;
      std::byte* const host = mirror_.use(exec, side == Location::host) + part.begin;
      auto const copy_on = [&](auto const& instance) {
        if (side == Location::host) return copy_to_host_async(instance, host, device, part.size());
        copy_to_device_async(instance, device, host, part.size());
      };
      if constexpr (can_reach<Exec, Space>) {
        copy_on(exec);
      } else {
        typename Space::execution_space const fallback;
        copy_on(fallback);
        fallback.fence("selvage::Dual::copy");
      }
      staleness_.set(part, std::nullopt);
    }
  }

  void link(std::shared_ptr<DualViewLink> flags, std::int64_t bytes) {
    link_ = UntilFinalize(std::move(flags));
    linked_bytes_ = bytes;
  }

  void read_flags() const {
    if (link_.get() != nullptr && is_mirrored())
      staleness_.set({0, linked_bytes_}, link_.get()->stale_side());
  }

  void write_flags() const {
    if (link_.get() == nullptr) return;
    std::optional<Location> side;
    for (Location const each : {Location::host, Location::device})
      if (staleness_.any(each)) side = each;
    link_.get()->set_stale_side(side);
  }

  std::optional<Arena> arena_;
  bool on_host_ = can_reach<Kokkos::HostSpace, Space>;
  Allocation main_;
  Allocation mirror_;
  mutable Staleness staleness_;
  UntilFinalize<DualViewLink> link_;
  UntilFinalize<DualViewLink> lender_;  // an adopted DualView, while its memory is in use
  std::int64_t linked_bytes_ = 0;
};

}  // namespace selvage::detail
