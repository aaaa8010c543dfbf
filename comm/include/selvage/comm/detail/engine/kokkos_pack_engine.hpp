#pragma once

#include <selvage/comm/detail/engine/constant_store.hpp>
#include <selvage/comm/detail/engine/edge_launches.hpp>
#include <selvage/comm/detail/engine/launch_list.hpp>
#include <selvage/comm/detail/engine/level_launches.hpp>
#include <selvage/comm/detail/engine/message_buffer.hpp>
#include <selvage/comm/detail/engine/pack_engine.hpp>

#include <memory>
#include <optional>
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
    LaunchList<Exec> store_walls;
    LaunchList<Exec> walls;
    EdgeLaunches<Exec> edges;
    LevelLaunches<Exec> levels;
    std::size_t outbox_bytes;
    std::size_t inbox_bytes;
    std::size_t scratch_bytes;
    std::size_t index_bytes;
  };

  static std::unique_ptr<PackEngine> make(void const* erased, BlockTables&& blocks) {
    Exec const& exec = instance(erased);
    std::size_t const index_bytes = blocks.indices.size() * sizeof(int);
    auto const indices = upload<typename Exec::memory_space>(exec, "selvage::Exchange::indices",
                                                             std::move(blocks.indices));

    auto const stage = [&](char const* label, Launches& launches) {
      return LaunchList<Exec>(exec, label, std::move(launches), indices);
    };
    std::vector<LaunchList<Exec>> sweeps;
    sweeps.reserve(blocks.sweeps.size());
    for (Launches& sweep : blocks.sweeps)
      sweeps.push_back(stage("selvage::Exchange::sweep", sweep));
    return std::make_unique<KokkosPackEngine>(
        exec, Tables{std::move(sweeps),
                     stage("selvage::Exchange::pack", blocks.pack),
                     stage("selvage::Exchange::copy", blocks.local),
                     stage("selvage::Exchange::unpack", blocks.unpack),
                     stage("selvage::Exchange::store_walls", blocks.store_walls),
                     stage("selvage::Exchange::walls", blocks.walls),
                     {exec, std::move(blocks.edges)},
                     {exec, std::move(blocks.levels)},
                     blocks.outbox_bytes,
                     blocks.inbox_bytes,
                     blocks.scratch_bytes,
                     index_bytes});
  }

  static std::optional<StreamRef> stream_of([[maybe_unused]] void const* exec) {
    if constexpr (is_blocking<Exec>) {
      return std::nullopt;
    } else {
      return StreamRef(instance(exec));
    }
  }

  static Allocation allocate(void const* exec, char const* label, std::size_t bytes) {
    return {instance(exec), device_arena(instance(exec)), label, bytes};
  }

  static std::byte* use(void const* exec, Allocation const& memory, bool writes) {
    return memory.use(instance(exec), writes);
  }

  KokkosPackEngine(Exec const& exec, Tables tables) : exec_(exec), tables_(std::move(tables)) {
    if (tables_.scratch_bytes > 0)
      scratch_ = {exec, device_arena(exec), "selvage::Exchange::scratch", tables_.scratch_bytes};
  }

  std::unique_ptr<PackEngine> twin(void const* exec) const override {
    return std::make_unique<KokkosPackEngine>(instance(exec), tables_);
  }

  void allocate_buffers(bool direct, std::size_t guard_bytes) override {
    direct_ = direct;
    allocate_outbox();
    inbox_ = {exec_, "selvage::Exchange::inbox", direct, tables_.inbox_bytes, guard_bytes};
  }

  void set_constants(std::span<Constant const> constants) override { store_.set(constants); }

  void begin(void const* exec, ExchangeArguments const& arguments) override {
    if (!(instance(exec) == exec_)) {
      // The last unpack may still be reading the inbox there.
      if (!is_blocking<Exec> && outbox_.bytes() + inbox_.bytes() + tables_.scratch_bytes > 0)
        exec_.fence("selvage::Exchange::buffers");
      exec_ = instance(exec);
    }
    if (outbox_.bytes() < tables_.outbox_bytes) allocate_outbox();
    constants_ = &store_.for_kernels(exec_);

    if (arguments.shear != nullptr) remapper_ = arguments.shear->remapper;
    slide_cells_ = std::abs(arguments.slide.cells);
    borrowed_scratch_ = arguments.scratch;
    if (arguments.operators != nullptr) operators_.keep(*arguments.operators);
    tables_.edges.tabulate(exec_, arguments.roles, scratch(exec_));
  }

  void pack(Fields fields, MessagePlace const* places) override {
    run_pack(exec_, fields, {outbox_.for_kernel(exec_), places}, *constants_);
  }

  void copy_local(Fields fields) override {
    tables_.local.run(exec_, operands(exec_, fields), *constants_);
  }

  void unpack(Fields fields, MessagePlace const* places) override {
    run_unpack(exec_, fields, {inbox_.for_kernel(exec_), places}, *constants_);
    operators_.release();
  }

  std::optional<StreamRef> stream() const override { return stream_of(&exec_); }

  void stage_out(std::int64_t offset, std::span<std::byte> to) override {
    outbox_.stage_out(exec_, offset, to);
  }

  void stage_in(std::int64_t offset, std::span<std::byte const> from) override {
    inbox_.stage_in(exec_, offset, from);
  }

  std::shared_ptr<void> pin(std::span<std::byte> memory) override {
    return Native<Exec>::pin(exec_, memory);
  }

  void pack_into(void const* erased, Fields fields, std::byte* buffer, Location where) override {
    Exec const& exec = instance(erased);
    Constants const& constants = store_.for_kernels(exec);
    if (where == Location::device || can_reach<Exec, Kokkos::HostSpace>)
      return run_pack(exec, fields, {buffer}, constants);
    Allocation const packed(exec, device_arena(exec), "selvage::Packer::outbox",
                            tables_.outbox_bytes);
    run_pack(exec, fields, {packed.data()}, constants);
    copy_to_host_async(exec, buffer, packed.data(), tables_.outbox_bytes);
  }

  void unpack_from(void const* erased, Fields fields, std::byte const* buffer,
                   Location where) override {
    Exec const& exec = instance(erased);
    Constants const& constants = store_.for_kernels(exec);
    tables_.local.run(exec, operands(exec, fields), constants);
    if (where == Location::device || can_reach<Exec, Kokkos::HostSpace>)
      return run_unpack(exec, fields, {const_cast<std::byte*>(buffer)}, constants);
    Allocation const packed(exec, device_arena(exec), "selvage::Packer::inbox",
                            tables_.inbox_bytes);
    copy_to_device_async(exec, packed.data(), buffer, tables_.inbox_bytes);
    run_unpack(exec, fields, {packed.data()}, constants);
  }

  std::byte* outbox() const override { return outbox_.for_mpi(); }
  std::byte* inbox() const override { return inbox_.for_mpi(); }
  std::int64_t outbox_memory() const override { return static_cast<std::int64_t>(outbox_.bytes()); }

  std::shared_ptr<void> give_up_outbox() override {
    auto const given = std::make_shared<MessageBuffer>();
    std::swap(*given, outbox_);
    return given;
  }

  std::size_t bytes() const override {
    std::size_t total = outbox_.bytes() + inbox_.bytes() + tables_.scratch_bytes +
                        tables_.index_bytes + tables_.edges.bytes() + tables_.levels.bytes();
    for (auto const& sweep : tables_.sweeps) total += sweep.bytes();
    return total + tables_.pack.bytes() + tables_.local.bytes() + tables_.unpack.bytes() +
           tables_.store_walls.bytes() + tables_.walls.bytes();
  }

 private:
  static Exec const& instance(void const* exec) { return *static_cast<Exec const*>(exec); }

  void allocate_outbox() {
    outbox_ = {exec_, "selvage::Exchange::outbox", direct_, tables_.outbox_bytes};
  }

  std::byte* scratch(Exec const& exec) const {
    return borrowed_scratch_ != nullptr ? borrowed_scratch_ : scratch_.use(exec, true);
  }

  Operands operands(Exec const& exec, Fields fields, MessageAddresses messages = {}) const {
    return {fields, messages, nullptr, scratch(exec)};
  }

  void run_pack(Exec const& exec, Fields fields, MessageAddresses outbox,
                Constants const& constants) const {
    Operands const all = operands(exec, fields, outbox);
    for (auto const& sweep : tables_.sweeps) sweep.run(exec, all, constants);
    tables_.levels.restrict_to_parents(exec, all, operators_.restriction());
    tables_.pack.run(exec, all, constants);
  }

  void run_unpack(Exec const& exec, Fields fields, MessageAddresses inbox,
                  Constants const& constants) const {
    Operands const all = operands(exec, fields, inbox);
    tables_.unpack.run(exec, all, constants);
    tables_.store_walls.run(exec, all, constants);
    tables_.levels.prolong(exec, all, constants, operators_.prolongation());
    tables_.edges.shear(exec, all, constants, remapper_);
    tables_.walls.run(exec, all, constants);
    tables_.edges.slide(exec, all, slide_cells_);
  }

  Exec exec_;
  Tables tables_;
  ConstantStore store_;

  // Of this exchange.
  Constants const* constants_ = nullptr;
  Remapper remapper_{};
  int slide_cells_ = 0;
  KeptOperators operators_;
  std::byte* borrowed_scratch_ = nullptr;

  bool direct_ = false;
  MessageBuffer outbox_;
  MessageBuffer inbox_;
  Allocation scratch_;
};

template <class Exec>
EngineFactory const& engine_factory_for() {
  static EngineFactory const factory{Exec::name(),
                                     is_blocking<Exec>,
                                     reaches<Exec>,
                                     KokkosPackEngine<Exec>::stream_of,
                                     KokkosPackEngine<Exec>::make,
                                     KokkosPackEngine<Exec>::allocate,
                                     KokkosPackEngine<Exec>::use};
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
