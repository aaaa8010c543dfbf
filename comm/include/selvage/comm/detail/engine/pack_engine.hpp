#pragma once

#include <selvage/comm/detail/engine/addresses.hpp>
#include <selvage/comm/detail/engine/block_tables.hpp>
#include <selvage/comm/detail/engine/scalar_ops.hpp>
#include <selvage/comm/detail/words/parcel_buffers.hpp>
#include <selvage/comm/detail/words/roles.hpp>
#include <selvage/containers/field_ref.hpp>
#include <selvage/core/detail/allocation.hpp>
#include <selvage/core/detail/stream_ref.hpp>
#include <selvage/core/device_info.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>

namespace selvage::detail {

/// Runs BlockTables on one type of execution space, with buffers for one exchange at a time. It
/// only enqueues work. An `exec` here points to an instance of that type.
class PackEngine : public ParcelBuffers {
 public:
  using Fields = std::span<FieldRef const>;

  PackEngine() = default;
  PackEngine(PackEngine const&) = delete;
  PackEngine& operator=(PackEngine const&) = delete;
  virtual ~PackEngine() = default;

  /// An engine with the same tables, and as yet no buffers or constants.
  virtual std::unique_ptr<PackEngine> twin(void const* exec) const = 0;

  /// `direct` buffers stay on the device, for an MPI that reads its memory. MPI may write
  /// `guard_bytes` past the inbox's end.
  virtual void allocate_buffers(bool direct, std::size_t guard_bytes) = 0;

  virtual void set_constants(std::span<Constant const> constants) = 0;

  /// Begins an exchange on `exec`, where the next three calls then run. Only an engine on a host
  /// takes `places`.
  virtual void begin(void const* exec, ExchangeArguments const& arguments) = 0;
  virtual void pack(Fields fields, MessagePlace const* places) = 0;
  virtual void copy_local(Fields fields) = 0;
  virtual void unpack(Fields fields, MessagePlace const* places) = 0;
  /// That of this exchange, unless its work has ended when a call returns.
  virtual std::optional<StreamRef> stream() const = 0;

  /// The stages with a buffer of the user's.
  virtual void pack_into(void const* exec, Fields fields, std::byte* buffer, Location where) = 0;
  virtual void unpack_from(void const* exec, Fields fields, std::byte const* buffer,
                           Location where) = 0;

  /// The memory that tables and buffers take.
  virtual std::size_t bytes() const = 0;
};

/// Makes engines for a type of execution space, for the code that is not a template.
struct EngineFactory {
  char const* name;
  bool on_host;  ///< its work has ended when a launch returns, and may be on any host memory
  bool (*reaches)(SpaceInfo const& space);
  std::optional<StreamRef> (*stream_of)(void const* exec);  ///< as `PackEngine::stream`
  std::unique_ptr<PackEngine> (*make_engine)(void const* exec, BlockTables&& tables);

  // For scratch memory that an exchange borrows.
  Allocation (*allocate)(void const* exec, char const* label, std::size_t bytes);
  std::byte* (*use)(void const* exec, Allocation const& memory, bool writes);
};

/// An execution space instance, with its type erased.
struct ExecRef {
  EngineFactory const* factory;
  void const* instance;
};

}  // namespace selvage::detail
