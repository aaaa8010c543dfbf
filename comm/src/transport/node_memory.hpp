#pragma once

#include <selvage/comm/communicator.hpp>

#include <cstddef>
#include <memory>
#include <vector>

namespace selvage::detail {

/// One mapping, with a slice for each of some ranks on a node. They are its *members*.
///
/// It has no name in any file system, so it ends with the last process that maps it, however that
/// ends. It starts as zeros, and takes memory only where it is touched.
class NodeMemory {
 public:
  /// Collective. Null for a rank that is alone, and for all members if any cannot map it.
  /// A slice has `extra_bytes` on top of SELVAGE_SHARED_MIB.
  static std::unique_ptr<NodeMemory> open(Communicator const& comm, std::size_t extra_bytes);

  NodeMemory() = default;
  NodeMemory(NodeMemory const&) = delete;
  NodeMemory& operator=(NodeMemory const&) = delete;
  ~NodeMemory();

  /// The members, in the order of their ranks.
  MPI_Comm group() const { return group_; }
  int members() const { return static_cast<int>(ranks_.size()); }
  int own_member() const { return own_; }
  /// -1 for a rank that is none.
  int member_of(int rank) const;

  std::byte* slice(int member) const { return base_ + member * slice_bytes_; }
  std::size_t slice_bytes() const { return slice_bytes_; }

  /// Takes the pages of a part now. False if there are none, when touching it would end the
  /// process.
  static bool commit(std::byte* data, std::size_t bytes);

 private:
  void join_group(Communicator const& comm, int most_members);
  bool map_together();

  MPI_Comm group_ = MPI_COMM_NULL;
  std::vector<int> ranks_;
  int own_ = 0;
  std::byte* base_ = nullptr;
  std::size_t slice_bytes_ = 0;
};

}  // namespace selvage::detail
