#pragma once

#include <selvage/core/arenas.hpp>
#include <selvage/core/detail/allocation.hpp>
#include <selvage/core/detail/fill.hpp>
#include <selvage/core/detail/native.hpp>
#include <selvage/core/detail/recording_scope.hpp>
#include <selvage/core/detail/until_finalize.hpp>
#include <selvage/core/error.hpp>

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>

namespace selvage {

/// A sequence of launches and asynchronous copies, to run again and again with new parameters.
///
/// On CUDA and HIP the first replay calls the sequence, the second captures it, and later ones are
/// one call to the driver. Elsewhere every replay calls it. So nothing but `Params` may vary, and
/// the sequence must not fence, allocate, free, reduce into a variable or call MPI. A closure of
/// 512 bytes or more needs Kokkos's HintLightWeight.
template <class Params, detail::ExecutionSpace Exec = Kokkos::DefaultExecutionSpace>
class Graph {
  static_assert(std::is_trivially_copyable_v<Params>,
                "Params hold pointers or BoxViews, not Views");

 public:
  /// Gets the instance to launch on, and the parameters' address for its kernels to read.
  using Sequence = std::function<void(Exec const&, Params const*)>;

  Graph(Exec const& exec, std::string const& label, Sequence sequence)
      : state_(std::make_shared<State>(State{
            label, std::move(sequence), {exec, device_arena(exec), label, sizeof(Params)}})) {}

  Graph(Graph&&) noexcept = default;
  Graph& operator=(Graph&&) noexcept = default;
  ~Graph() = default;

  /// Enqueues the sequence in order on `exec`, after this graph's earlier replays on any instance.
  void replay(Exec const& exec, Params const& params) {
    if (state_.get() == nullptr) detail::fail("selvage::Graph: moved from, or Kokkos has ended");
    State& graph = *state_.get();  // NOLINT(misc-const-correctness): recording changes it
    auto* const address = reinterpret_cast<Params*>(graph.params.use(exec, true));
    detail::fill_elements("selvage::Graph::params", exec, address, 1, params);

    if constexpr (std::is_void_v<Recording>) {
      graph.sequence(exec, address);
    } else {
      // Recorded reductions use their instance's scratch memory, so they run nowhere else. Each use
      // of the parameters makes that instance wait for the one before.
      if (!graph.home) graph.home = exec;
      graph.params.use(*graph.home, true);
      run_at(*graph.home, graph, address);
      graph.params.use(exec, true);
    }
  }

 private:
  using Recording = typename detail::Native<Exec>::Recording;

  struct State {
    std::string label;
    Sequence sequence;
    detail::Allocation params;
    std::optional<Exec> home{};
    detail::RecordingScope::Kept kept{};
    std::shared_ptr<Recording> recording{};
    std::uint64_t scratch_digest = 0;  ///< of the recording
    bool warm = false;
  };

  static void run_at(Exec const& home, State& graph, Params const* address) {
    // Kokkos sets things up at a kernel's first launch, in ways that a capture forbids.
    if (!graph.warm) {
      graph.sequence(home, address);
      graph.warm = true;
      return;
    }
    if (!graph.recording || graph.scratch_digest != detail::Native<Exec>::scratch_digest(home))
      record(home, graph, address);
    graph.recording->launch(home);
  }

  static void record(Exec const& home, State& graph, Params const* address) {
    try {
      detail::RecordingScope const scope(graph.kept);
      graph.recording = std::make_shared<Recording>(home, [&] { graph.sequence(home, address); });
    } catch (std::exception const& error) {
      detail::fail("selvage::Graph \"", graph.label, "\" cannot be recorded: ", error.what());
    }
    graph.scratch_digest = detail::Native<Exec>::scratch_digest(home);
  }

  detail::UntilFinalize<State> state_;
};

}  // namespace selvage
