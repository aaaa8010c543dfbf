#pragma once

#include <selvage/containers/box_views.hpp>
#include <selvage/containers/centring.hpp>
#include <selvage/containers/detail/curve.hpp>
#include <selvage/containers/detail/element.hpp>
#include <selvage/containers/field_ref.hpp>
#include <selvage/containers/levels.hpp>
#include <selvage/core/box_view.hpp>
#include <selvage/core/copy.hpp>
#include <selvage/core/detail/spaces.hpp>
#include <selvage/core/detail/until_finalize.hpp>
#include <selvage/core/error.hpp>

#include <Kokkos_Core.hpp>

#include <concepts>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace selvage {

template <int Dim>
struct FieldOptions {
  Ghosts<Dim> ghosts{};
  int components = 1;
  PerAxis<Centring, Dim> centring{};

  /// The most ghosts to exchange, for a field that needs fewer than the halo's.
  std::optional<Ghosts<Dim>> exchanged{};

  std::vector<WrapFactor> factors{};
};

/// All of one rank's boxes with their ghosts, in one allocation that starts out zero.
///
/// Each box holds one component after another, in `Order`. Like a View, a const field has
/// writable data.
template <class T, int Dim, class MemorySpace = Kokkos::DefaultExecutionSpace::memory_space,
          detail::IndexOrder Order = Kokkos::LayoutLeft>
class Field {
 public:
  using value_type = T;
  using memory_space = MemorySpace;
  using array_layout = Order;

  Field() = default;

  template <detail::ExecutionSpace Exec>
  Field(Exec const& exec, std::string const& label, Layout<Dim> const& layout, int rank,
        FieldOptions<Dim> const& options = {})
      : Field(exec, label, layout.boxes_of(rank), options, false) {}

  /// For the rank's boxes of all levels.
  template <detail::ExecutionSpace Exec, std::same_as<Levels<Dim>> Hierarchy>
  Field(Exec const& exec, std::string const& label, Hierarchy const& levels, int rank,
        FieldOptions<Dim> const& options = {})
      : Field(exec, label, levels.boxes_of(rank), options, true) {}

  Field(Field&&) noexcept = default;
  Field& operator=(Field&&) noexcept = default;
  Field(Field const&) = delete;
  Field& operator=(Field const&) = delete;
  ~Field() = default;

  template <detail::ExecutionSpace Exec>
  Field clone(Exec const& exec) const {
    if (storage_.get() == nullptr) return {};
    auto copy = std::make_shared<Storage>(storage());
    copy->data = Kokkos::View<T*, Kokkos::Device<Exec, MemorySpace>>(
        Kokkos::view_alloc(exec, Kokkos::WithoutInitializing, label()), view().size());
    copy_on_device_async(exec, copy->data.data(), view().data(), view().size() * sizeof(T));
    Field field;
    field.storage_ = detail::UntilFinalize(std::move(copy));
    return field;
  }

  /// The number of boxes on this rank.
  int size() const { return static_cast<int>(storage().boxes.size()); }

  /// A box's own points, without ghosts.
  Box<Dim> box(int slot) const {
    return points_of(storage().boxes[checked(slot)], options().centring);
  }

  /// A box with its ghosts, for kernels to capture.
  BoxView<T, Dim, Order> operator[](int slot) const {
    return {storage().data.data() + storage().offsets[checked(slot)],
            box(slot).grow(options().ghosts), options().components};
  }

  /// The same for every slot, for kernels to capture and index. Take it anew after a swap.
  BoxViews<T, Dim, Order> boxes() const {
    auto const* const places = storage().places.get();
    return {reinterpret_cast<std::byte*>(storage().data.data()),
            places != nullptr ? places->get() : nullptr, size()};
  }

  /// The whole allocation. Fields of the same boxes, options and type are laid out alike.
  Kokkos::View<T*, MemorySpace> view() const { return storage().data; }

  FieldOptions<Dim> const& options() const { return storage().options; }
  std::string label() const { return FieldRef(*this).label(); }

  operator FieldRef() const {
    return detail::FieldAccess::make(storage().data.data(), storage().info);
  }

 private:
  template <class Exec>
  Field(Exec const& exec, std::string const& label, std::vector<Box<Dim>> own,
        FieldOptions<Dim> const& options, bool has_all_levels) {
    static_assert(detail::can_reach<Exec, MemorySpace>,
                  "this execution space cannot zero the Field");
    std::string const subject = "selvage::Field \"" + label + '"';
    detail::LayoutRules<Dim>::check_ghosts(subject, options.ghosts);
    if (options.components < 1) detail::fail(subject, ": ", options.components, " components");

    auto storage = std::make_shared<Storage>(Storage{options, std::move(own)});
    std::int64_t const elements = storage->place_boxes(subject);
    storage->data = Kokkos::View<T*, Kokkos::Device<Exec, MemorySpace>>(
        Kokkos::view_alloc(exec, label), elements);
    auto const info = std::make_shared<detail::FieldInfo>(
        label, detail::space_info<MemorySpace>(), storage->shape(subject), elements * sizeof(T));
    info->template keep_boxes<Dim>(storage->boxes);
    info->has_all_levels = has_all_levels;
    storage->info = info;
    storage->places = detail::upload_box_places<MemorySpace>(exec, *info);
    storage_ = detail::UntilFinalize(std::move(storage));
  }

  struct Storage {
    FieldOptions<Dim> options{};
    std::vector<Box<Dim>> boxes{};
    std::vector<std::int64_t> offsets{};
    Kokkos::View<T*, MemorySpace> data{};
    std::shared_ptr<detail::FieldInfo const> info{};
    detail::UntilFinalize<std::shared_ptr<detail::BoxPlace const>> places{};

    Box<Dim> stored(std::size_t slot) const {
      return points_of(boxes[slot], options.centring).grow(options.ghosts);
    }

    // Boxes follow the curve that exchanges take, so that neighbours share pages.
    std::int64_t place_boxes(std::string const& subject) {
      offsets.resize(boxes.size());
      std::int64_t elements = 0;
      for (int const slot : detail::curve_order<Dim>(boxes)) {
        double size = options.components;
        for (int d = 0; d < Dim; ++d) size *= stored(slot).extent(d);
        if ((static_cast<double>(elements) + size) * sizeof(T) > 0x1p60)
          detail::fail(subject, " needs more than the limit of 2^60 bytes");
        offsets[slot] = elements;
        elements += stored(slot).size() * options.components;
      }
      return elements;
    }

    detail::FieldShape shape(std::string const& subject) const {
      constexpr std::int64_t bytes = sizeof(T);
      constexpr detail::Element element = detail::element_of<T>();
      auto result = detail::shape_on<Dim>(boxes, subject, options.ghosts, options.centring,
                                          options.exchanged);
      result.components[0].count = options.components;
      detail::check_factors(subject, options.factors, element, Dim, options.components);
      for (int level = 0; level < Dim; ++level)
        result.axis_order[level] = detail::axis_at<Order, Dim>(level);
      for (std::size_t slot = 0; slot < boxes.size(); ++slot) {
        BoxView<T, Dim, Order> const view(nullptr, stored(slot));
        detail::Placement placement{offsets[slot] * bytes, {}, {view.component_stride() * bytes}};
        for (int d = 0; d < Dim; ++d) {
          placement.strides[d] = view.stride(d) * bytes;
          placement.offset += options.ghosts.low[d] * placement.strides[d];
        }
        result.placements.push_back(placement);
      }
      return {element, std::move(result), options.factors};
    }
  };

  Storage const& storage() const { return storage_.get_or_empty(); }

  std::size_t checked(int slot) const {
    if (slot < 0 || slot >= size())
      detail::fail("selvage::Field \"", label(), "\": no slot ", slot, " among ", size(), " boxes");
    return static_cast<std::size_t>(slot);
  }

  detail::UntilFinalize<Storage> storage_;
};

}  // namespace selvage
