#pragma once

#include <selvage/comm/detail/engine/kokkos_pack_engine.hpp>
#include <selvage/containers/field_ref.hpp>
#include <selvage/core/detail/until_finalize.hpp>
#include <selvage/core/device_info.hpp>

#include <cstddef>
#include <span>
#include <vector>

namespace selvage {
namespace detail {

struct CopyProgram;
struct PackerMaker;

}  // namespace detail

/// Where the messages of one direction lie in their buffer.
struct BufferLayout {
  struct Message {
    int peer;
    std::size_t offset;
    std::size_t bytes;
  };

  std::vector<Message> messages{};  ///< by rising peer
  std::size_t bytes = 0;
};

/// One exchange of certain fields, without its transport, for codes that make their own MPI calls.
/// Both calls are in order on `exec`, and neither waits.
class Packer {
 public:
  BufferLayout const& sends() const { return sends_; }
  BufferLayout const& receives() const { return receives_; }

  /// A buffer is aligned to 16 bytes, and in host memory or in that of `exec`.
  template <detail::ExecutionSpace Exec>
  void pack(Exec const& exec, std::span<std::byte> buffer, Location where) const {
    engine(detail::erase_type(exec), buffer, sends_)
        .pack_into(&exec, fields_, buffer.data(), where);
  }

  /// Also makes the copies within this rank.
  template <detail::ExecutionSpace Exec>
  void unpack(Exec const& exec, std::span<std::byte const> buffer, Location where) const {
    engine(detail::erase_type(exec), buffer, receives_)
        .unpack_from(&exec, fields_, buffer.data(), where);
  }

 private:
  friend struct detail::PackerMaker;

  Packer(detail::ExecRef exec, detail::ExchangeArguments const& arguments,
         detail::CopyProgram&& program);
  detail::PackEngine& engine(detail::ExecRef exec, std::span<std::byte const> buffer,
                             BufferLayout const& layout) const;

  detail::EngineFactory const* factory_;
  std::vector<FieldRef> fields_;
  BufferLayout sends_;
  BufferLayout receives_;
  detail::UntilFinalize<detail::PackEngine> engine_;
};

}  // namespace selvage
