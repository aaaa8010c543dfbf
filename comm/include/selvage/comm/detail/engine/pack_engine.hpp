#pragma once

#include <selvage/comm/detail/engine/copy_program.hpp>
#include <selvage/containers/field_ref.hpp>
#include <selvage/core/device_info.hpp>

#include <cstddef>
#include <memory>
#include <span>

namespace selvage::detail {

/// Runs a CopyProgram on one type of execution space, with buffers for one exchange at a time.
/// An `exec` here points to an instance of that type.
class PackEngine {
 public:
  using Fields = std::span<FieldRef const>;

  PackEngine() = default;
  PackEngine(PackEngine const&) = delete;
  PackEngine& operator=(PackEngine const&) = delete;
  virtual ~PackEngine() = default;

  /// An engine with the same tables, and as yet no buffers.
  virtual std::unique_ptr<PackEngine> twin(void const* exec) const = 0;

  /// `direct` buffers stay on the device, for an MPI that reads its memory.
  virtual void allocate_buffers(bool direct) = 0;

  /// Begins an exchange on `exec`. On return the outbox is full, and the inbox free to receive.
  /// Only an engine on a host takes `shifts`, which are those of MessageAddresses.
  virtual void pack(void const* exec, Fields fields, std::intptr_t const* shifts) = 0;
  virtual void copy_local(Fields fields) = 0;
  virtual void unpack(Fields fields, std::intptr_t const* shifts) = 0;

  /// The same with a buffer of the user's, and with no wait.
  virtual void pack_into(void const* exec, Fields fields, std::byte* buffer, Location where) = 0;
  virtual void unpack_from(void const* exec, Fields fields, std::byte const* buffer,
                           Location where) = 0;

  /// The buffers as MPI sees them.
  virtual std::byte* outbox() const = 0;
  virtual std::byte* inbox() const = 0;
  virtual bool host_reaches_buffers() const = 0;

  /// These block. What is written lasts through every pack.
  virtual void write_outbox(std::int64_t offset, std::span<std::byte const> bytes) = 0;
  virtual void read_inbox(std::int64_t offset, std::span<std::byte> bytes) const = 0;

  /// The memory that tables and buffers take.
  virtual std::size_t bytes() const = 0;
};

/// What the code that is not a template needs from a type of execution space.
struct EngineFactory {
  char const* name;
  bool on_host;  ///< its work has ended when a launch returns, and may be on any host memory
  bool (*reaches)(SpaceInfo const& space);
  std::unique_ptr<PackEngine> (*make_engine)(void const* exec, CopyProgram&& program);
};

/// An execution space instance, with its type erased.
struct ExecRef {
  EngineFactory const* factory;
  void const* instance;
};

}  // namespace selvage::detail
