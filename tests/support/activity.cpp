#include "activity.hpp"

#include <Kokkos_Core.hpp>

#include <cstdlib>
#include <new>
#include <utility>

namespace selvage::test {
namespace {

namespace tools = Kokkos::Tools::Experimental;

Activity seen;
thread_local std::int64_t heap_allocations = 0;
thread_local std::int64_t failing_allocation = -1;

void note_launch(char const* label, std::uint32_t /*device*/, std::uint64_t* /*id*/) {
  seen.launches.emplace_back(label);
  seen.profile.emplace_back(label);
}

void note_fence(char const* label, std::uint32_t device, std::uint64_t* /*id*/) {
  bool const global = tools::identifier_from_devid(device).instance_id == 0;
  (global ? seen.global_fences : seen.instance_fences).emplace_back(label);
}

void note_allocation(Kokkos::Tools::SpaceHandle space, char const* label, void const* /*at*/,
                     std::uint64_t /*bytes*/) {
  bool const in_arena = std::string_view(space.name).ends_with("arena");
  (in_arena ? seen.arena_allocations : seen.allocations).emplace_back(label);
}

void note_copy(Kokkos::Tools::SpaceHandle to, char const* /*to_label*/, void const* /*to_data*/,
               Kokkos::Tools::SpaceHandle /*from*/, char const* /*from_label*/,
               void const* /*from_data*/, std::uint64_t /*bytes*/) {
  seen.copies.emplace_back(to.name);
}

// By default Kokkos fences around each launch that a tool watches, which would hide a missing
// fence.
bool const fencing_is_off = [] {
  tools::set_request_tool_settings_callback([](std::uint32_t, tools::ToolSettings* settings) {
    settings->requires_global_fencing = false;
  });
  return true;
}();

}  // namespace

Activity activity_of(std::function<void()> const& work) {
  auto const before = tools::get_callbacks();
  tools::set_begin_parallel_for_callback(note_launch);
  tools::set_begin_parallel_reduce_callback(note_launch);
  tools::set_begin_fence_callback(note_fence);
  tools::set_allocate_data_callback(note_allocation);
  tools::set_begin_deep_copy_callback(note_copy);
  tools::set_push_region_callback([](char const* name) { seen.profile.emplace_back(name); });
  tools::set_pop_region_callback([] { seen.profile.emplace_back("/"); });
  work();
  tools::set_callbacks(before);
  return std::exchange(seen, {});
}

std::int64_t heap_allocations_of(std::function<void()> const& work) {
  std::int64_t const before = heap_allocations;
  tools::pause_tools();
  work();
  tools::resume_tools();
  return heap_allocations - before;
}

bool runs_out_of_memory(std::int64_t nth, std::function<void()> const& work) {
  failing_allocation = heap_allocations + nth;
  work();
  return std::exchange(failing_allocation, -1) <= heap_allocations;
}

}  // namespace selvage::test

// GCC's sanitizers, ThreadSanitizer and device compilers bring an operator new of their own.
#ifndef __has_feature
#define __has_feature(name) 0  // NOLINT(bugprone-reserved-identifier)
#endif
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__) && !defined(__CUDACC__) && \
    !defined(__HIPCC__) && !__has_feature(thread_sanitizer)
[[gnu::noinline]] void* operator new(std::size_t bytes) {
  if (++selvage::test::heap_allocations == selvage::test::failing_allocation)
    throw std::bad_alloc();
  if (void* const block = std::malloc(bytes)) return block;
  throw std::bad_alloc();
}

[[gnu::noinline]] void* operator new(std::size_t bytes, std::nothrow_t const& /*tag*/) noexcept {
  ++selvage::test::heap_allocations;
  return std::malloc(bytes);
}

[[gnu::noinline]] void operator delete(void* block) noexcept { std::free(block); }
[[gnu::noinline]] void operator delete(void* block, std::size_t /*bytes*/) noexcept {
  std::free(block);
}
#endif
