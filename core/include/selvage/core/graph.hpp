#pragma once

#include <selvage/core/arenas.hpp>
#include <selvage/core/detail/allocation.hpp>
#include <selvage/core/detail/fill.hpp>
#include <selvage/core/detail/native.hpp>
#include <selvage/core/detail/recording_scope.hpp>
#include <selvage/core/detail/until_finalize.hpp>
#include <selvage/core/error.hpp>

#include <functional>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>

namespace selvage {

/// A sequence of launches and asynchronous copies, to run again and again with new parameters.
///
/// On CUDA and HIP the first replay calls the sequence, the second captures it, and later ones are
/// one call to the driver. Elsewhere every replay calls it. So nothing but `Params` may vary, and
/// the sequence must not fence, allocate, free, reduce into a variable or call MPI.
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

  /// Enqueues the sequence on `exec`, after this graph's earlier replays on any instance.
  void replay(Exec const& exec, Params const& params) {
    if (state_.get() == nullptr) detail::fail("selvage::Graph: moved from, or Kokkos has ended");
    State& graph = *state_.get();
    auto* const address = reinterpret_cast<Params*>(graph.params.use(exec, true));
    detail::fill_elements("selvage::Graph::params", exec, address, 1, params);

    // Kokkos sets things up at a kernel's first launch, in ways that a capture forbids.
    if constexpr (!std::is_void_v<Recording>) {
      if (graph.warm) return captured(exec, address).launch(exec);
    }
    graph.sequence(exec, address);
    graph.warm = true;
  }

 private:
  using Recording = typename detail::Native<Exec>::Recording;

  struct State {
    std::string label;
    Sequence sequence;
    detail::Allocation params;
    detail::RecordingScope::Kept kept{};
    std::shared_ptr<Recording> recording{};
    bool warm = false;
  };

  auto const& captured(Exec const& exec, Params const* address) {
    State& graph = *state_.get();
    if (graph.recording) return *graph.recording;
    try {
      detail::RecordingScope const scope(graph.kept);
      graph.recording = std::make_shared<Recording>(exec, [&] { graph.sequence(exec, address); });
    } catch (std::exception const& error) {
      detail::fail("selvage::Graph \"", graph.label, "\" cannot be recorded: ", error.what());
    }
    return *graph.recording;
  }

  detail::UntilFinalize<State> state_;
};

}  // namespace selvage
