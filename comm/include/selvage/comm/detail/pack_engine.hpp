#pragma once

#include <selvage/comm/detail/copy_program.hpp>
#include <selvage/containers/field_ref.hpp>

#include <cstddef>
#include <memory>
#include <span>

namespace selvage::detail {

/// Runs a CopyProgram on one type of execution space, with buffers for one exchange at a time.
/// An `exec` here points to an instance of that type.
class PackEngine {
 public:
  PackEngine() = default;
  PackEngine(PackEngine const&) = delete;
  PackEngine& operator=(PackEngine const&) = delete;
  virtual ~PackEngine() = default;

  /// An engine with the same tables and buffers of its own.
  virtual std::unique_ptr<PackEngine> twin(void const* exec) const = 0;

  /// Begins an exchange on `exec`. On return the outbox is full, and the inbox free to receive.
  virtual void pack(void const* exec, std::span<FieldRef const> fields) = 0;
  virtual void copy_local(std::span<FieldRef const> fields) = 0;
  virtual void unpack(std::span<FieldRef const> fields) = 0;

  /// The buffers as the host sees them.
  virtual std::byte* outbox() const = 0;
  virtual std::byte* inbox() const = 0;

  /// The memory that tables and buffers take.
  virtual std::size_t bytes() const = 0;
};

/// What the code that is not a template needs from a type of execution space.
struct Backend {
  char const* name;
  bool (*reaches)(SpaceInfo const& space);
  std::unique_ptr<PackEngine> (*make_engine)(void const* exec, CopyProgram&& program);
};

/// An execution space instance, with its type erased.
struct ExecRef {
  Backend const* backend;
  void const* instance;
};

}  // namespace selvage::detail
