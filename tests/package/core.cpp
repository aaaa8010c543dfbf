#include <selvage/core.hpp>

static_assert(SELVAGE_VERSION >= 100);

using Tag = selvage::VectorTag<int>;

long sum_of_indices() {
  long sum = 0;
  selvage::parallel_reduce(
      "indices", Kokkos::DefaultExecutionSpace(), std::vector<Tag>{{nullptr, 4}, {nullptr, 3}},
      KOKKOS_LAMBDA(std::int64_t i, Tag const&, long& partial) { partial += i; }, sum);
  return sum;
}

int main(int argc, char** argv) {
  Kokkos::ScopeGuard const kokkos(argc, argv);
  return sum_of_indices() == 9 ? 0 : 1;
}
