#pragma once

#include <selvage/comm/detail/copy_kernel.hpp>
#include <selvage/comm/detail/message_buffer.hpp>
#include <selvage/comm/detail/pack_engine.hpp>
#include <selvage/core/detail/spaces.hpp>
#include <selvage/core/for_each_chunk.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace selvage::detail {

template <class Exec>
class KokkosPackEngine final : public PackEngine {
  using MemorySpace = typename Exec::memory_space;
  using Blocks = TagList<BlockCopy, MemorySpace>;

 public:
  struct Tables {
    std::vector<Blocks> pack;
    std::vector<Blocks> local;
    std::vector<Blocks> unpack;
    std::size_t outbox_bytes;
    std::size_t inbox_bytes;
  };

  static std::unique_ptr<PackEngine> make(void const* exec, CopyProgram&& program) {
    auto const upload = [&](Launches launches) {
      std::vector<Blocks> lists;
      for (auto& blocks : launches) lists.emplace_back(instance(exec), std::move(blocks));
      return lists;
    };
    return std::make_unique<KokkosPackEngine>(
        instance(exec), Tables{upload(std::move(program.pack)), upload(std::move(program.local)),
                               upload(std::move(program.unpack)),
                               static_cast<std::size_t>(program.sends.buffer_bytes),
                               static_cast<std::size_t>(program.receives.buffer_bytes)});
  }

  KokkosPackEngine(Exec const& exec, Tables tables)
      : exec_(exec),
        tables_(std::move(tables)),
        outbox_(exec, "selvage::Exchange::outbox", tables_.outbox_bytes, false),
        inbox_(exec, "selvage::Exchange::inbox", tables_.inbox_bytes, false) {}

  std::unique_ptr<PackEngine> twin(void const* exec) const override {
    return std::make_unique<KokkosPackEngine>(instance(exec), tables_);
  }

  void pack(void const* exec, std::span<FieldRef const> fields) override {
    if (!(instance(exec) == exec_)) {
      wait_for_buffers();
      exec_ = instance(exec);
    }
    launch("selvage::Exchange::pack", tables_.pack, outbox_, fields);
    outbox_.stage_out(exec_);
    wait_for_buffers();
  }

  void copy_local(std::span<FieldRef const> fields) override {
    launch("selvage::Exchange::copy", tables_.local, outbox_, fields);
  }

  void unpack(std::span<FieldRef const> fields) override {
    inbox_.stage_in(exec_);
    launch("selvage::Exchange::unpack", tables_.unpack, inbox_, fields);
  }

  std::byte* outbox() const override { return outbox_.for_mpi(); }
  std::byte* inbox() const override { return inbox_.for_mpi(); }

  std::size_t bytes() const override {
    std::size_t total = outbox_.bytes() + inbox_.bytes();
    for (auto const* stage : {&tables_.pack, &tables_.local, &tables_.unpack})
      for (Blocks const& blocks : *stage) total += tables_of(blocks).bytes;
    return total;
  }

 private:
  static Exec const& instance(void const* exec) { return *static_cast<Exec const*>(exec); }

  // MPI sees no streams: the pack must have ended, and so must the previous exchange's unpack.
  void wait_for_buffers() const {
    if (!is_blocking<Exec> && outbox_.bytes() + inbox_.bytes() > 0)
      exec_.fence("selvage::Exchange::buffers");
  }

  void launch(char const* label, std::vector<Blocks> const& stage, MessageBuffer const& buffer,
              std::span<FieldRef const> fields) const {
    for (Blocks const& blocks : stage) {
      auto const own = fields.first(std::min<std::size_t>(fields.size(), fields_per_launch));
      fields = fields.subspan(own.size());
      if (blocks.empty()) continue;
      CopyKernel<Blocks::mapping> kernel{{.buffer = buffer.for_kernel(exec_)}};
      for (std::size_t f = 0; f < own.size(); ++f) {
        auto const* const table = FieldAccess::info(own[f])->addresses.get();
        kernel.addresses.fields[f] = FieldAccess::data(own[f]);
        if (table == nullptr) continue;
        kernel.addresses.fields[f] = static_cast<void const*>(table->get());
        kernel.addresses.tables |= 1U << f;
      }
      for_each_chunk(label, exec_, blocks, kernel);
    }
  }

  Exec exec_;
  Tables tables_;
  MessageBuffer outbox_;
  MessageBuffer inbox_;
};

template <class Exec>
Backend const& make_backend() {
  static Backend const backend{Exec::name(), reaches<Exec>, KokkosPackEngine<Exec>::make};
  return backend;
}

// The library holds the engines of the default spaces, so that users' files need not compile them.
Backend const& default_backend();
Backend const& default_host_backend();

template <class Exec>
ExecRef erase_type(Exec const& exec) {
  if constexpr (std::is_same_v<Exec, Kokkos::DefaultExecutionSpace>) {
    return {&default_backend(), &exec};
  } else if constexpr (std::is_same_v<Exec, Kokkos::DefaultHostExecutionSpace>) {
    return {&default_host_backend(), &exec};
  } else {
    return {&make_backend<Exec>(), &exec};
  }
}

}  // namespace selvage::detail
