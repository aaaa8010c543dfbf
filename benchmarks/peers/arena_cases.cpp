#include "bench.hpp"

#include <selvage/core/arenas.hpp>

namespace selvage::bench {

void run_arena_cases(Bench& bench) {
  Kokkos::DefaultExecutionSpace const exec;
  Arena const& arena = device_arena(exec);
  std::string const label = "scratch";
  for (std::size_t kibibytes = 1; kibibytes <= 65536; kibibytes *= 4) {
    std::size_t const bytes = 1024 * kibibytes;
    auto const view = [&] {
      return Kokkos::View<char*>(Kokkos::view_alloc(exec, Kokkos::WithoutInitializing, label),
                                 bytes);
    };
    std::string const name = detail::concatenate("allocate and free ", kibibytes, " KiB");

    void* const block = arena.allocate(exec, label, bytes);
    require_right(arena.owns(block) && arena.report().held_bytes >= bytes, name, "Selvage");
    arena.deallocate(exec, block);
    require_right(view().size() == bytes, name, "View");
    bench.run({name,
               [&] { arena.deallocate(exec, arena.allocate(exec, label, bytes)); },
               {{"View", view}}});
  }
}

}  // namespace selvage::bench
