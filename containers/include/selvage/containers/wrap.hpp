#pragma once

#include <selvage/containers/detail/describe_view.hpp>
#include <selvage/containers/field_ref.hpp>
#include <selvage/containers/levels.hpp>
#include <selvage/containers/wrap_options.hpp>
#include <selvage/core/detail/spaces.hpp>
#include <selvage/core/detail/upload.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <ranges>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace selvage {
namespace detail {

template <class Views>
concept RangeOfViews =
    std::ranges::random_access_range<Views> && StridedView<std::ranges::range_value_t<Views>>;

template <class Exec, int Dim, StridedView View>
FieldRef wrap_boxes(Exec const& /*exec*/, std::vector<Box<Dim>> const& boxes, View const& view,
                    WrapOptions<Dim> const& options, bool has_all_levels = false) {
  ViewInfo const info = describe(view);
  auto const subject = [&](std::size_t) { return naming_view("selvage::wrap", view.label()); };
  auto const described = std::make_shared<FieldInfo>(
      view.label(), space_info<typename View::memory_space>(),
      shape_of<Dim>({info, {&info, 1}, false, subject}, boxes, options), info.bytes());
  described->template keep_boxes<Dim>(boxes);
  described->has_all_levels = has_all_levels;
  return FieldAccess::make(view.data(), described);
}

template <class Exec, int Dim, RangeOfViews Views>
FieldRef wrap_boxes(Exec const& exec, std::vector<Box<Dim>> const& boxes, Views const& views,
                    WrapOptions<Dim> const& options, bool has_all_levels = false) {
  using View = std::ranges::range_value_t<Views>;
  using MemorySpace = typename View::memory_space;
  std::vector<ViewInfo> infos;
  std::vector<std::byte*> addresses;
  infos.reserve(std::ranges::distance(views));
  addresses.reserve(infos.capacity());
  for (auto const& view : views) {
    infos.push_back(describe(view));
    addresses.push_back(reinterpret_cast<std::byte*>(
        const_cast<typename View::non_const_value_type*>(view.data())));
  }
  auto const label = [&](std::size_t slot) {
    return slot < infos.size() ? std::ranges::begin(views)[slot].label() : std::string();
  };
  auto const subject = [&](std::size_t slot) {
    return naming_view("selvage::wrap", label(slot)) + " in slot " + std::to_string(slot);
  };

  auto const info = std::make_shared<FieldInfo>(
      label(0), space_info<MemorySpace>(),
      shape_of<Dim>({describe_type<View>(), infos, true, subject}, boxes, options), 0);
  info->template keep_boxes<Dim>(boxes);
  info->has_all_levels = has_all_levels;
  info->view_offsets.reserve(infos.size());
  for (std::size_t slot = 0; slot < infos.size(); ++slot) {
    auto const begin = reinterpret_cast<std::intptr_t>(addresses[slot]);
    ByteRange const range{begin, begin + infos[slot].bytes()};
    info->address_bits |= static_cast<std::uintptr_t>(begin);
    if (slot == 0) info->first_view = info->all_views = range;
    info->view_offsets.push_back(begin - info->first_view.begin);
    info->all_views = {std::min(info->all_views.begin, range.begin),
                       std::max(info->all_views.end, range.end)};
  }
  info->addresses = UntilFinalize(std::make_shared<std::shared_ptr<std::byte* const>>(
      upload<MemorySpace>(exec, "selvage::wrap::addresses", std::move(addresses))));
  return FieldAccess::make(nullptr, info);
}

}  // namespace detail

/// Describes a View that holds the one box of `rank`, or all its boxes along a box axis.
/// A rank with no box may pass an empty View.
template <detail::ExecutionSpace Exec, int Dim, detail::StridedView View>
FieldRef wrap(Exec const& exec, Layout<Dim> const& layout, int rank, View const& view,
              std::type_identity_t<WrapOptions<Dim>> const& options) {
  return detail::wrap_boxes(exec, layout.boxes_of(rank), view, options);
}

/// Describes one View for each box of `rank`, by slot. Their addresses are uploaded on `exec`, so
/// keep the result for as long as the Views stay the same.
template <detail::ExecutionSpace Exec, int Dim, detail::RangeOfViews Views>
FieldRef wrap(Exec const& exec, Layout<Dim> const& layout, int rank, Views const& views,
              std::type_identity_t<WrapOptions<Dim>> const& options) {
  return detail::wrap_boxes(exec, layout.boxes_of(rank), views, options);
}

/// Either of those for the rank's boxes of all levels.
template <detail::ExecutionSpace Exec, int Dim, class Views>
  requires detail::StridedView<Views> || detail::RangeOfViews<Views>
FieldRef wrap(Exec const& exec, Levels<Dim> const& levels, int rank, Views const& views,
              std::type_identity_t<WrapOptions<Dim>> const& options) {
  return detail::wrap_boxes(exec, levels.boxes_of(rank), views, options, true);
}

}  // namespace selvage
