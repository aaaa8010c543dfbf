#pragma once

#include <selvage/comm/detail/engine/family_steps.hpp>
#include <selvage/comm/detail/engine/level_launches.hpp>
#include <selvage/core/for_each_chunk.hpp>

#include <Kokkos_Core.hpp>

#include <any>
#include <optional>
#include <type_traits>

namespace selvage::detail {

// A host's loops for the commonest blocks, which give the steps' bits. They return false, and do
// nothing, for any other.
bool run_rows(ProlongStep const& step, Addresses const& addresses, FamilyBlock const& block,
              Box<3> const& part);
bool run_rows(SumStep const& step, Addresses const& addresses, FamilyBlock const& block,
              Box<3> const& part);

template <class Step, bool OnHost>
struct FamilyKernel {
  Addresses addresses;
  Step step;

  KOKKOS_FUNCTION void operator()(Box<3> const& part, FamilyBlock const& block, Lane lane) const {
    if constexpr (OnHost && (std::is_same_v<Step, ProlongStep> || std::is_same_v<Step, SumStep>)) {
      KOKKOS_IF_ON_HOST((if (run_rows(step, addresses, block, part)) return;))
    }
    block.is_float ? run<float>(part, block, lane) : run<double>(part, block, lane);
  }

 private:
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION void run(Box<3> const& part, FamilyBlock const& block,
                                       Lane lane) const {
    walk_in_lanes<Kokkos::LayoutLeft>(part, lane, [&](Point<3> const& turn) {
      step(Family<T>(addresses, block, block.loops.cell_at(turn)));
    });
  }
};

template <class Exec, class Step>
void run_step(void const* step, void const* exec, LevelLaunch const& launch) {
  FamilyKernel<Step, runs_on_host<Exec>> kernel{{}, *static_cast<Step const*>(step)};
  launch.operands.enter_in(kernel.addresses);
  // As for the copies round it, so that a small hierarchy stays in one thread's cache.
  constexpr double effort = 0.25;
  launch_chunks(
      launch.label, *static_cast<Exec const*>(exec),
      *static_cast<TagList<FamilyBlock, typename Exec::memory_space> const*>(launch.blocks), effort,
      kernel);
}

// The library holds these, so that users' flags cannot change their rounding.
extern template void run_step<Kokkos::DefaultExecutionSpace, ProlongStep>(void const*, void const*,
                                                                          LevelLaunch const&);
extern template void run_step<Kokkos::DefaultExecutionSpace, SumStep>(void const*, void const*,
                                                                      LevelLaunch const&);

/// The room stays, so that only the first exchange with a type of step allocates.
template <class Step>
void const* keep_step(void const* step, std::any& room) {
  auto* kept = std::any_cast<std::optional<Step>>(&room);
  if (kept == nullptr) kept = &room.emplace<std::optional<Step>>();
  kept->reset();
  return step != nullptr ? &kept->emplace(*static_cast<Step const*>(step)) : nullptr;
}

/// The result borrows the step.
template <class Exec, class Step>
LevelOperator erase_step(Step const& step) {
  return {&step, run_step<Exec, Step>, keep_step<Step>, step.traits()};
}

}  // namespace selvage::detail
