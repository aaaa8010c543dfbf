#pragma once

#include <selvage/comm/detail/engine/block_copy.hpp>
#include <selvage/core/parallel_exact_sum.hpp>

#include <memory>
#include <utility>
#include <vector>

namespace selvage::detail {

/// What an exact sum reads: the destinations of some blocks and, for products, their sources.
struct FieldTerms {
  std::byte const* first;
  std::byte const* second;
  bool are_products;
  bool are_floats;
  double scale = 1;  ///< of both factors
};

template <class Real, bool AreProducts>
struct FieldTermAt {
  FieldTerms terms;

  KOKKOS_FORCEINLINE_FUNCTION double operator()(int i, int j, int k, int l,
                                                BlockCopy const& block) const {
    auto const at = [&](std::byte const* start, int const(&strides)[3]) -> double {
      return reinterpret_cast<Real const*>(start + std::int64_t{j} * strides[0] +
                                           std::int64_t{k} * strides[1] +
                                           std::int64_t{l} * strides[2])[i];
    };
    double const value = at(terms.first + block.to, block.to_strides);
    if constexpr (!AreProducts) return value;
    return (value * terms.scale) *
           (at(terms.second + block.from, block.from_strides) * terms.scale);
  }
};

/// Sums over blocks on one type of execution space, for the code that is not a template.
struct FieldSummer {
  std::shared_ptr<void> (*upload)(void const* exec, std::vector<BlockCopy>&& blocks);
  ExactSum (*sum)(void const* exec, void const* uploaded, FieldTerms const& terms);
};

template <class Exec>
struct FieldSumsOn {
  using List = TagList<BlockCopy, typename Exec::memory_space>;

  static std::shared_ptr<void> upload(void const* exec, std::vector<BlockCopy>&& blocks) {
    return std::make_shared<List>(*static_cast<Exec const*>(exec), std::move(blocks));
  }

  static ExactSum sum(void const* exec, void const* uploaded, FieldTerms const& terms) {
    auto const of = [&](auto const& function) {
      return exact_sum("selvage::Halo::exact_sum", *static_cast<Exec const*>(exec),
                       *static_cast<List const*>(uploaded), function);
    };
    if (terms.are_floats)
      return terms.are_products ? of(FieldTermAt<float, true>{terms})
                                : of(FieldTermAt<float, false>{terms});
    return terms.are_products ? of(FieldTermAt<double, true>{terms})
                              : of(FieldTermAt<double, false>{terms});
  }
};

/// The library holds it, so that users' files need not compile it.
FieldSummer default_field_summer();

template <class Exec>
FieldSummer field_summer_for() {
  if constexpr (std::is_same_v<Exec, Kokkos::DefaultExecutionSpace>) {
    return default_field_summer();
  } else {
    return {FieldSumsOn<Exec>::upload, FieldSumsOn<Exec>::sum};
  }
}

}  // namespace selvage::detail
