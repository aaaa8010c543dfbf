#pragma once

#include <selvage/containers/detail/scalar_of.hpp>

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

namespace selvage {

/// Borrowed elements of a SiteField, for kernels to capture. Scalar p of every site is in plane p.
template <class T, class Scalar = detail::ScalarOf<std::remove_const_t<T>>>
class SiteView {
 public:
  using value_type = std::remove_const_t<T>;
  using scalar_type = std::conditional_t<std::is_const_v<T>, Scalar const, Scalar>;

  // NOLINTNEXTLINE(bugprone-sizeof-expression): T may be its own scalar
  static constexpr int planes = sizeof(T) / sizeof(Scalar);

  SiteView() = default;
  KOKKOS_FUNCTION SiteView(scalar_type* data, std::int64_t plane_stride)
      : data_(data), plane_stride_(plane_stride) {}

  KOKKOS_FORCEINLINE_FUNCTION scalar_type& operator()(std::int64_t site, int plane) const {
    return data_[site + plane * plane_stride_];
  }

  KOKKOS_FORCEINLINE_FUNCTION value_type get(std::int64_t site) const {
    value_type value;
    auto* const bytes = reinterpret_cast<std::byte*>(&value);
    for (int p = 0; p < planes; ++p) {
      Scalar const scalar = (*this)(site, p);
      memcpy(bytes + p * sizeof scalar, &scalar, sizeof scalar);
    }
    return value;
  }

  KOKKOS_FORCEINLINE_FUNCTION void set(std::int64_t site, value_type const& value) const {
    static_assert(!std::is_const_v<T>, "this SiteView is read_only");
    auto const* const bytes = reinterpret_cast<std::byte const*>(&value);
    for (int p = 0; p < planes; ++p) {
      Scalar scalar;
      memcpy(static_cast<void*>(&scalar), bytes + p * sizeof scalar, sizeof scalar);
      (*this)(site, p) = scalar;
    }
  }

 private:
  scalar_type* data_ = nullptr;
  std::int64_t plane_stride_ = 0;
};

}  // namespace selvage
