#pragma once

// A field of particles is a View whose first index counts them, or one of Selvage's vectors. Its
// elements may be of any trivially copyable type. A `std::vector` of fields stands for them all.

#include <selvage/comm/detail/particles/item_roles.hpp>

#include <Kokkos_Core.hpp>

#include <concepts>
#include <cstdint>
#include <limits>
#include <optional>
#include <utility>

namespace selvage {

/// Marks fields as the coordinates, and borrows them. They travel whole, like any other field.
///
/// `positions(x)` takes one array with a particle's coordinates, `positions(x, y, z)` one for each
/// axis, and `positions(structs, &P::x)` or `positions(structs, &P::x, &P::y)` members of structs.
/// Components beyond the last axis are only carried. Ints are cells of the domain.
inline constexpr detail::RoleGiver<detail::ItemRole::positions> positions;

/// The same for a vector whose component changes sign at a reflecting side.
inline constexpr detail::RoleGiver<detail::ItemRole::velocities> velocities;

/// One member of each struct as a field of its own, with a second index for its components. It
/// does not keep the structs alive.
template <detail::ItemView View, class Struct, class Member>
auto members(View const& structs, Member Struct::* member) {
  using Number = detail::NumberIn<Member>;
  static_assert(std::is_same_v<typename View::value_type, Struct> && View::rank() == 1,
                "this takes a View with one struct for each particle, and a member of that struct");
  static_assert(sizeof(Struct) % sizeof(Number) == 0, "the structs are packed too closely");
  constexpr std::size_t number_bytes = sizeof(Number);
  auto* const bytes = reinterpret_cast<std::byte*>(structs.data());
  return Kokkos::View<Number**, Kokkos::LayoutStride, typename View::memory_space>(
      reinterpret_cast<Number*>(bytes != nullptr ? bytes + detail::offset_of(member) : nullptr),
      Kokkos::LayoutStride(structs.extent(0), structs.stride(0) * (sizeof(Struct) / number_bytes),
                           sizeof(Member) / number_bytes, 1));
}

/// A number of particles, from any type of integer.
struct ParticleCount {
  ParticleCount() = default;

  template <std::integral Count>
  ParticleCount(Count count) : value(static_cast<std::int64_t>(count)) {}

  std::optional<std::int64_t> value;
};

/// Which entries of the fields are particles, and which boxes they are in. It borrows its arrays.
struct ParticleSet {
  /// Later entries, such as ghosts, are ignored. So it has no default, even for a vector.
  ParticleCount count{};

  /// An int for each particle: the slot of its box, or -1 if that is not known. A migration sets
  /// them. A rank with many boxes that leaves them out has to look up every particle's box.
  detail::SideArray<sizeof(int), detail::ItemUse::write> slots{};

  /// A bool or a byte for each particle, which is 0 only if it has not left its box. A migration
  /// then reads only the positions of the others.
  detail::SideArray<1, detail::ItemUse::read> marks{};
};

}  // namespace selvage
