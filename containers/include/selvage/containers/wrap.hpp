#pragma once

#include <selvage/containers/detail/describe_view.hpp>
#include <selvage/containers/field_ref.hpp>
#include <selvage/containers/layout.hpp>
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

/// Describes a View that holds the one box of `rank`, or all its boxes along a box axis.
/// A rank with no box may pass an empty View.
template <detail::ExecutionSpace Exec, int Dim, detail::StridedView View>
FieldRef wrap(Exec const& /*exec*/, Layout<Dim> const& layout, int rank, View const& view,
              std::type_identity_t<WrapOptions<Dim>> const& options) {
  detail::ViewInfo const info = detail::describe(view);
  auto const subject = [&](std::size_t) {
    return detail::naming_view("selvage::wrap", view.label());
  };
  auto const boxes = layout.boxes_of(rank);
  auto const described = std::make_shared<detail::FieldInfo>(
      view.label(), detail::space_info<typename View::memory_space>(),
      detail::shape_of<Dim>({info, {&info, 1}, false, subject}, boxes, options), info.bytes());
  described->template keep_boxes<Dim>(boxes);
  return detail::FieldAccess::make(view.data(), described);
}

/// Describes one View for each box of `rank`, by slot. Their addresses are uploaded on `exec`, so
/// keep the result for as long as the Views stay the same.
template <detail::ExecutionSpace Exec, int Dim, std::ranges::random_access_range Views>
  requires detail::StridedView<std::ranges::range_value_t<Views>>
FieldRef wrap(Exec const& exec, Layout<Dim> const& layout, int rank, Views const& views,
              std::type_identity_t<WrapOptions<Dim>> const& options) {
  using View = std::ranges::range_value_t<Views>;
  using MemorySpace = typename View::memory_space;
  std::vector<detail::ViewInfo> infos;
  std::vector<std::byte*> addresses;
  infos.reserve(std::ranges::distance(views));
  addresses.reserve(infos.capacity());
  for (auto const& view : views) {
    infos.push_back(detail::describe(view));
    addresses.push_back(reinterpret_cast<std::byte*>(
        const_cast<typename View::non_const_value_type*>(view.data())));
  }
  auto const label = [&](std::size_t slot) {
    return slot < infos.size() ? std::ranges::begin(views)[slot].label() : std::string();
  };
  auto const subject = [&](std::size_t slot) {
    return detail::naming_view("selvage::wrap", label(slot)) + " in slot " + std::to_string(slot);
  };

  auto const boxes = layout.boxes_of(rank);
  auto const info = std::make_shared<detail::FieldInfo>(
      label(0), detail::space_info<MemorySpace>(),
      detail::shape_of<Dim>({detail::describe_type<View>(), infos, true, subject}, boxes, options),
      0);
  info->template keep_boxes<Dim>(boxes);
  info->view_offsets.reserve(infos.size());
  for (std::size_t slot = 0; slot < infos.size(); ++slot) {
    auto const begin = reinterpret_cast<std::intptr_t>(addresses[slot]);
    detail::ByteRange const range{begin, begin + infos[slot].bytes()};
    info->address_bits |= static_cast<std::uintptr_t>(begin);
    if (slot == 0) info->first_view = info->all_views = range;
    info->view_offsets.push_back(begin - info->first_view.begin);
    info->all_views = {std::min(info->all_views.begin, range.begin),
                       std::max(info->all_views.end, range.end)};
  }
  info->addresses = detail::UntilFinalize(std::make_shared<std::shared_ptr<std::byte* const>>(
      detail::upload<MemorySpace>(exec, "selvage::wrap::addresses", std::move(addresses))));
  return detail::FieldAccess::make(nullptr, info);
}

}  // namespace selvage
