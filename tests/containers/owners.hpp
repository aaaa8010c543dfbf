#pragma once

#include "support/testing.hpp"

#include <selvage/containers.hpp>

namespace selvage::test {

template <class Exec>
using DualOn = DualVector<int, typename Exec::memory_space>;

template <class Exec>
using VectorOn = Vector<int, typename Exec::memory_space>;

template <class Exec>
using PinnedOn = Vector<int, typename detail::Native<Exec>::pinned_space>;

/// How many copies an access to stale data takes.
template <class Exec>
inline constexpr std::size_t copies_if_stale =
    detail::can_reach<Kokkos::HostSpace, typename Exec::memory_space> ? 0 : 1;

struct AddTo {
  int* data;
  int amount;

  KOKKOS_FUNCTION void operator()(int i) const { data[i] += amount; }
};

template <class Exec, class View>
void add_in_kernel(Exec const& exec, View const& view, int amount) {
  Kokkos::parallel_for(Kokkos::RangePolicy<Exec>(exec, 0, static_cast<int>(view.size())),
                       AddTo{view.data(), amount});
}

template <class View>
std::vector<int> elements_of(View const& view) {
  return {view.data(), view.data() + view.size()};
}

/// What a kernel would see.
template <class Exec, class Owner>
std::vector<int> on_device(Exec const& exec, Owner const& owner) {
  std::vector<int> values(owner.size());
  copy_to_host(exec, values, std::span(owner.device(exec, read_only).data(), owner.size()));
  return values;
}

template <class Exec, class Owner>
std::vector<int> on_host(Exec const& exec, Owner const& owner) {
  return elements_of(owner.host(exec, read_only));
}

inline std::size_t copies_of(std::function<void()> const& work) {
  return activity_of(work).copies.size();
}

}  // namespace selvage::test
