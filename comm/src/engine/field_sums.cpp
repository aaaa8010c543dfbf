#include <selvage/comm/detail/engine/field_sums.hpp>

namespace selvage::detail {

FieldSummer default_field_summer() {
  using Sums = FieldSumsOn<Kokkos::DefaultExecutionSpace>;
  return {Sums::upload, Sums::sum};
}

}  // namespace selvage::detail
