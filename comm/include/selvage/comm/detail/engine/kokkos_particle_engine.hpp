#pragma once

#include <selvage/comm/detail/engine/device_ghosts.hpp>
#include <selvage/comm/detail/engine/device_movers.hpp>
#include <selvage/comm/detail/engine/device_sorter.hpp>
#include <selvage/comm/detail/engine/message_buffer.hpp>
#include <selvage/comm/detail/engine/particle_engine.hpp>
#include <selvage/core/detail/upload.hpp>

#include <algorithm>
#include <array>
#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

namespace selvage::detail {

template <class Exec>
class KokkosItemBuffers final : public ItemBuffers {
 public:
  KokkosItemBuffers(Exec const& exec, bool direct) : exec_(exec), direct_(direct) {}

  void begin(void const* erased) override {
    Exec const& exec = *static_cast<Exec const*>(erased);
    if (exec == exec_) return;
    // The last unpack may still be reading the inbox there.
    if (!is_blocking<Exec>) exec_.fence("selvage::Particles::buffers");
    exec_ = exec;
  }

  void const* exec() const override { return &exec_; }

  std::optional<StreamRef> stream() const override {
    if constexpr (is_blocking<Exec>) {
      return std::nullopt;
    } else {
      return StreamRef(exec_);
    }
  }

  ItemParcel const* for_kernels(std::span<ItemParcel const> parcels,
                                [[maybe_unused]] Way way) override {
    if constexpr (is_blocking<Exec>) {
      return parcels.data();
    } else {
      Table& table = tables_[static_cast<int>(way)];
      ItemParcel* const pinned = table.pinned.at_least(exec_, std::ssize(parcels));
      ItemParcel* const on_device = table.on_device.at_least(exec_, std::ssize(parcels));
      std::ranges::copy(parcels, pinned);
      copy_to_device_async(exec_, on_device, pinned, parcels.size_bytes());
      return on_device;
    }
  }

  Room outbox(std::int64_t bytes) override {
    return room(out_, "selvage::Particles::outbox", bytes);
  }
  Room inbox(std::int64_t bytes) override { return room(in_, "selvage::Particles::inbox", bytes); }

  std::int64_t outbox_memory() const override {
    return static_cast<std::int64_t>(out_.buffer.bytes());
  }

  std::shared_ptr<void> give_up_outbox() override {
    auto const given = std::make_shared<Buffer>();
    std::swap(*given, out_);
    return given;
  }

  void stage_out(std::int64_t bytes) override {
    out_.buffer.stage_out(exec_, 0, std::span(out_.buffer.for_mpi(), bytes));
  }

  void stage_in(std::int64_t bytes) override {
    in_.buffer.stage_in(exec_, 0, std::span(in_.buffer.for_mpi(), bytes));
  }

 private:
  struct Buffer {
    MessageBuffer buffer{};
    std::int64_t capacity = 0;
  };

  struct Table {
    GrowingArray<ItemParcel> pinned{"selvage::Particles::parcels", Location::host};
    GrowingArray<ItemParcel> on_device{"selvage::Particles::parcels"};
  };

  Room room(Buffer& held, char const* label, std::int64_t bytes) {
    if (bytes > held.capacity) {
      std::int64_t const capacity = with_room_to_grow(bytes / 64) * 64;
      held = Buffer();
      held.buffer = MessageBuffer(exec_, label, direct_, static_cast<std::size_t>(capacity));
      held.capacity = capacity;
      // MPI does not wait for what the block's last owner left on this stream.
      if (!is_blocking<Exec> && direct_) exec_.fence("selvage::Particles::buffers");
    }
    return {held.buffer.for_mpi(), held.buffer.for_kernel(exec_)};
  }

  Exec exec_;
  bool direct_;
  Buffer out_;
  Buffer in_;
  std::array<Table, 2> tables_;
};

template <class Exec>
struct KokkosParticleEngine {
  static Exec const& instance(void const* exec) { return *static_cast<Exec const*>(exec); }

  static std::shared_ptr<void const> upload_table(void const* exec,
                                                  std::span<std::byte const> table) {
    return upload<typename Exec::memory_space>(instance(exec), "selvage::Particles::tables",
                                               std::vector(table.begin(), table.end()));
  }

  static void read(void const* exec, void* to, void const* from, std::size_t bytes) {
    copy_to_host(instance(exec), to, from, bytes);
  }

  static std::unique_ptr<ItemBuffers> make_buffers(void const* exec, bool direct) {
    return std::make_unique<KokkosItemBuffers<Exec>>(instance(exec), direct);
  }

  // NOLINTNEXTLINE(readability-static-accessed-through-instance): it is static only on Serial
  static int threads(void const* exec) { return instance(exec).concurrency(); }

  static void launch(void const* exec, char const* label, int chunks, FunctionRef<void(int)> body) {
    Kokkos::parallel_for(label_for_tools(label),
                         Kokkos::RangePolicy<Exec>(instance(exec), 0, chunks),
                         [&](std::int64_t chunk) { body(static_cast<int>(chunk)); });
  }

  template <class Result, class OnDevice, std::unique_ptr<Result> (*MakeForHost)(HostThreads)>
  static std::unique_ptr<Result> make() {
    if constexpr (is_blocking<Exec>) {
      return MakeForHost({threads, launch});
    } else {
      return std::make_unique<OnDevice>();
    }
  }
};

template <class Exec>
ParticleEngine const& particle_engine_for() {
  using Calls = KokkosParticleEngine<Exec>;
  static ParticleEngine const engine{
      Exec::name(),
      is_blocking<Exec>,
      reaches<Exec>,
      Calls::upload_table,
      Calls::read,
      Calls::make_buffers,
      Calls::template make<MoverList, DeviceMovers<Exec>, make_host_movers>,
      Calls::template make<GhostList, DeviceGhosts<Exec>, make_host_ghosts>,
      Calls::template make<BoxSorter, DeviceSorter<Exec>, make_host_sorter>};
  return engine;
}

// The library holds the engines of the default spaces, so that users' files need not compile them.
ParticleEngine const& default_particle_engine();
ParticleEngine const& default_host_particle_engine();

template <class Exec>
ParticleExec for_particles(Exec const& exec) {
  if constexpr (std::is_same_v<Exec, Kokkos::DefaultExecutionSpace>) {
    return {&default_particle_engine(), &exec};
  } else if constexpr (std::is_same_v<Exec, Kokkos::DefaultHostExecutionSpace>) {
    return {&default_host_particle_engine(), &exec};
  } else {
    return {&particle_engine_for<Exec>(), &exec};
  }
}

}  // namespace selvage::detail
