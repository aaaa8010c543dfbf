#pragma once

// From the types of the user's arrays to ItemArrays.

#include <selvage/comm/detail/particles/item_fields.hpp>
#include <selvage/containers/detail/scalar_of.hpp>
#include <selvage/containers/vector.hpp>

#include <cstddef>
#include <type_traits>

namespace selvage::detail {

template <class T, class Space, bool Dual>
void as_item_vector(BasicVector<T, Space, Dual> const& vector);

template <class Array>
concept ItemVector = requires(Array const& array) { as_item_vector(array); };

template <class Array>
concept ItemView =
    StridedView<std::remove_cvref_t<Array>> && std::remove_cvref_t<Array>::rank() >= 1;

template <class Array>
concept HoldsItems = ItemView<Array> || ItemVector<Array>;

template <class Array>
using ItemOf = std::remove_const_t<typename std::remove_cvref_t<Array>::value_type>;

/// The numbers that a T is made of, if it is made of one kind.
template <class T>
constexpr NumberKind addends_of() {
  constexpr ScalarKind kind = ScalarsOf<T>::kind;
  constexpr std::size_t bytes =
      sizeof(T) / ScalarsOf<T>::count / (kind == ScalarKind::complex ? 2 : 1);
  if constexpr (kind == ScalarKind::real || kind == ScalarKind::complex) {
    return bytes == 8 ? NumberKind::float64 : NumberKind::float32;
  } else if constexpr (kind != ScalarKind::unknown) {
    if (bytes == 4) return NumberKind::int32;
    return bytes == 8 ? NumberKind::int64 : NumberKind::none;
  } else if constexpr (std::is_unsigned_v<ScalarOf<T>>) {
    return NumberKind::none;
  } else {
    return addends_of<ScalarOf<T>>();
  }
}

/// What a call does with its fields.
enum class ItemUse : std::uint8_t { read, write, add };

template <ItemUse Use, ItemView View>
ItemArray describe_items(View const& view) {
  using T = ItemOf<View>;
  static_assert(Use == ItemUse::read || !std::is_const_v<typename View::value_type>,
                "this call writes to its fields, so they cannot be const");
  ItemArray array{reinterpret_cast<std::byte*>(const_cast<T*>(view.data())),
                  {element_of<T>(), View::rank()},
                  space_info<typename View::memory_space>(),
                  alignof(T)};
  for (int index = 0; index < array.view.rank; ++index) {
    array.view.extents[index] = static_cast<std::int64_t>(view.extent(index));
    array.view.strides[index] = static_cast<std::int64_t>(view.stride(index));
  }
  if constexpr (Use == ItemUse::add) array.addends = addends_of<T>();
  array.object = &view;
  array.view_label = LazyLabel(view);
  return array;
}

template <ItemUse Use, class Exec, HoldsItems Array>
ItemArray describe_items([[maybe_unused]] Exec const& exec, Array& array,
                         [[maybe_unused]] VectorSizes const& sizes) {
  if constexpr (ItemView<Array>) {
    return describe_items<Use>(array);
  } else {
    if constexpr (!std::is_const_v<Array>) array.resize(exec, sizes.applied_to(array.size()));
    constexpr Access access = Use == ItemUse::read ? Access::read_only : Access::read_write;
    ItemArray items = describe_items<Use>(array.device(exec, AccessMode<access>()));
    items.object = &array;
    items.can_grow = !std::is_const_v<Array>;
    items.vector_label = &array.label();
    return items;
  }
}

/// A View or a vector with one small value for each item, as a member of an options struct.
template <std::size_t Bytes, ItemUse Use>
class SideArray {
 public:
  SideArray() = default;

  template <HoldsItems Array>
  SideArray(Array&& array) {  // NOLINT(bugprone-forwarding-reference-overload): it is constrained
    using T = ItemOf<Array>;
    static_assert(sizeof(T) == Bytes && std::is_integral_v<T>,
                  "slots and ranks are ints, and marks are bools or bytes");
    if constexpr (ItemView<Array>) {
      static_assert(std::remove_cvref_t<Array>::rank() == 1, "there is one value for each item");
      view_ = describe_items<Use>(array);
    } else {
      vector_ = &array;
      describe_vector_ = describe_vector<std::remove_reference_t<Array>>;
    }
  }

  bool is_given() const { return view_.object != nullptr || vector_ != nullptr; }

  ItemArray describe(ParticleExec exec, VectorSizes const& sizes) const {
    return vector_ != nullptr ? describe_vector_(vector_, exec, sizes) : view_;
  }

 private:
  // The type of the call's instance is not known here, but the vector's memory has one.
  template <class Vector>
  static ItemArray describe_vector(void const* erased, ParticleExec exec,
                                   VectorSizes const& sizes) {
    using Exec = typename Vector::memory_space::execution_space;
    auto& vector = *static_cast<Vector*>(const_cast<void*>(erased));
    if (std::string_view(exec.engine->name) == Exec::name())
      return describe_items<Use>(*static_cast<Exec const*>(exec.instance), vector, sizes);
    if (!exec.engine->on_host || !is_blocking<Exec>)
      fail("selvage: the vector \"", vector.label(), "\" is in ", Vector::memory_space::name(),
           " memory, but slots, marks and ranks in a vector must be in that of ",
           exec.engine->name);
    return describe_items<Use>(Exec(), vector, sizes);
  }

  ItemArray view_;
  void const* vector_ = nullptr;
  ItemArray (*describe_vector_)(void const*, ParticleExec, VectorSizes const&) = nullptr;
};

}  // namespace selvage::detail
