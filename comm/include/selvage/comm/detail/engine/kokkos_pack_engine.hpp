#pragma once

#include <selvage/comm/detail/engine/launch_list.hpp>
#include <selvage/comm/detail/engine/message_buffer.hpp>
#include <selvage/comm/detail/engine/pack_engine.hpp>

#include <cstring>
#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

namespace selvage::detail {

template <class Exec>
class KokkosPackEngine final : public PackEngine {
 public:
  struct Tables {
    std::vector<LaunchList<Exec>> sweeps;
    LaunchList<Exec> pack;
    LaunchList<Exec> local;
    LaunchList<Exec> unpack;
    std::size_t outbox_bytes;
    std::size_t inbox_bytes;
    std::size_t index_bytes;
  };

  static std::unique_ptr<PackEngine> make(void const* erased, CopyProgram&& program) {
    using MemorySpace = typename Exec::memory_space;
    Exec const& exec = instance(erased);
    std::vector<Constant> numbers;
    numbers.reserve(program.constants.size());
    for (auto const& constant : program.constants)
      numbers.push_back({constant.real(), constant.imag()});
    if (numbers.size() == 1) numbers.clear();  // no block refers to the first
    std::size_t const index_bytes = program.indices.size() * sizeof(int);
    auto const constants =
        upload<MemorySpace>(exec, "selvage::Exchange::constants", std::move(numbers));
    auto const indices =
        upload<MemorySpace>(exec, "selvage::Exchange::indices", std::move(program.indices));

    auto const stage = [&](char const* label, Launches& launches) {
      return LaunchList<Exec>(exec, label, std::move(launches), constants, indices);
    };
    std::vector<LaunchList<Exec>> sweeps;
    sweeps.reserve(program.sweeps.size());
    for (Launches& sweep : program.sweeps)
      sweeps.push_back(stage("selvage::Exchange::sweep", sweep));
    return std::make_unique<KokkosPackEngine>(
        exec, Tables{std::move(sweeps), stage("selvage::Exchange::pack", program.pack),
                     stage("selvage::Exchange::copy", program.local),
                     stage("selvage::Exchange::unpack", program.unpack),
                     static_cast<std::size_t>(program.sends.buffer_bytes),
                     static_cast<std::size_t>(program.receives.buffer_bytes), index_bytes});
  }

  KokkosPackEngine(Exec const& exec, Tables tables) : exec_(exec), tables_(std::move(tables)) {}

  std::unique_ptr<PackEngine> twin(void const* exec) const override {
    return std::make_unique<KokkosPackEngine>(instance(exec), tables_);
  }

  void allocate_buffers(bool direct) override {
    outbox_ = {exec_, "selvage::Exchange::outbox", tables_.outbox_bytes, direct};
    inbox_ = {exec_, "selvage::Exchange::inbox", tables_.inbox_bytes, direct};
  }

  void pack(void const* exec, Fields fields, std::intptr_t const* shifts) override {
    if (!(instance(exec) == exec_)) {
      wait_for_buffers();
      exec_ = instance(exec);
    }
    for (auto const& sweep : tables_.sweeps) sweep.run(exec_, fields, {});
    tables_.pack.run(exec_, fields, {outbox_.for_kernel(exec_), shifts});
    outbox_.stage_out(exec_);
    wait_for_buffers();
  }

  void copy_local(Fields fields) override { tables_.local.run(exec_, fields, {}); }

  void unpack(Fields fields, std::intptr_t const* shifts) override {
    inbox_.stage_in(exec_);
    tables_.unpack.run(exec_, fields, {inbox_.for_kernel(exec_), shifts});
  }

  void pack_into(void const* erased, Fields fields, std::byte* buffer, Location where) override {
    Exec const& exec = instance(erased);
    if (where == Location::device || host_reaches_device)
      return tables_.pack.run(exec, fields, {buffer});
    Allocation const packed(exec, device_arena(exec), "selvage::Packer::outbox",
                            tables_.outbox_bytes);
    tables_.pack.run(exec, fields, {packed.data()});
    copy_to_host_async(exec, buffer, packed.data(), tables_.outbox_bytes);
  }

  void unpack_from(void const* erased, Fields fields, std::byte const* buffer,
                   Location where) override {
    Exec const& exec = instance(erased);
    tables_.local.run(exec, fields, {});
    if (where == Location::device || host_reaches_device)
      return tables_.unpack.run(exec, fields, {const_cast<std::byte*>(buffer)});
    Allocation const packed(exec, device_arena(exec), "selvage::Packer::inbox",
                            tables_.inbox_bytes);
    copy_to_device_async(exec, packed.data(), buffer, tables_.inbox_bytes);
    tables_.unpack.run(exec, fields, {packed.data()});
  }

  std::byte* outbox() const override { return outbox_.for_mpi(); }
  std::byte* inbox() const override { return inbox_.for_mpi(); }
  bool host_reaches_buffers() const override { return runs_on_host<Exec> || inbox_.is_staged(); }

  void write_outbox(std::int64_t offset, std::span<std::byte const> bytes) override {
    copy_to_device(exec_, outbox_.for_kernel(exec_) + offset, bytes.data(), bytes.size());
  }

  void read_inbox(std::int64_t offset, std::span<std::byte> bytes) const override {
    if (!host_reaches_buffers())
      return copy_to_host(exec_, bytes.data(), inbox() + offset, bytes.size());
    std::memcpy(bytes.data(), inbox() + offset, bytes.size());
  }

  std::size_t bytes() const override {
    std::size_t total = outbox_.bytes() + inbox_.bytes() + tables_.index_bytes;
    for (auto const& sweep : tables_.sweeps) total += sweep.bytes();
    return total + tables_.pack.bytes() + tables_.local.bytes() + tables_.unpack.bytes();
  }

 private:
  static constexpr bool host_reaches_device =
      can_reach<Kokkos::HostSpace, typename Exec::memory_space>;

  static Exec const& instance(void const* exec) { return *static_cast<Exec const*>(exec); }

  // MPI sees no streams: the pack must have ended, and so must the previous exchange's unpack.
  void wait_for_buffers() const {
    if (!is_blocking<Exec> && outbox_.bytes() + inbox_.bytes() > 0)
      exec_.fence("selvage::Exchange::buffers");
  }

  Exec exec_;
  Tables tables_;
  MessageBuffer outbox_;
  MessageBuffer inbox_;
};

template <class Exec>
EngineFactory const& engine_factory_for() {
  static EngineFactory const factory{Exec::name(), is_blocking<Exec>, reaches<Exec>,
                                     KokkosPackEngine<Exec>::make};
  return factory;
}

// The library holds the engines of the default spaces, so that users' files need not compile them.
EngineFactory const& default_engine_factory();
EngineFactory const& default_host_engine_factory();

template <class Exec>
ExecRef erase_type(Exec const& exec) {
  if constexpr (std::is_same_v<Exec, Kokkos::DefaultExecutionSpace>) {
    return {&default_engine_factory(), &exec};
  } else if constexpr (std::is_same_v<Exec, Kokkos::DefaultHostExecutionSpace>) {
    return {&default_host_engine_factory(), &exec};
  } else {
    return {&engine_factory_for<Exec>(), &exec};
  }
}

}  // namespace selvage::detail
