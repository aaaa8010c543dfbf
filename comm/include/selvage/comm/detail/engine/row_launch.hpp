#pragma once

#include <selvage/comm/detail/engine/operands.hpp>
#include <selvage/comm/detail/engine/scalar_ops.hpp>
#include <selvage/core/for_each_chunk.hpp>

#include <memory>
#include <span>
#include <utility>
#include <vector>

namespace selvage::detail {

/// Copies a part of a block, with a loop made for the length of its rows.
void copy_rows(Addresses const& addresses, BlockCopy const& block, Box<4> const& part);

/// Runs a part of a group's blocks.
void combine_rows(Addresses const& addresses, BlockCopy const* blocks, int count,
                  Constants const& constants, Box<4> const& share);

std::vector<BlockGroup> groups_of(std::span<BlockCopy const> blocks);

struct CopyRows {
  Addresses addresses;

  KOKKOS_FORCEINLINE_FUNCTION void operator()([[maybe_unused]] Box<4> const& part,
                                              [[maybe_unused]] BlockCopy const& block,
                                              Lane /*alone*/) const {
    KOKKOS_IF_ON_HOST((copy_rows(addresses, block, part);))
  }
};

struct CombineRows {
  Addresses addresses;
  BlockCopy const* blocks;
  Constants constants;

  KOKKOS_FORCEINLINE_FUNCTION void operator()([[maybe_unused]] Box<4> const& part,
                                              [[maybe_unused]] BlockGroup const& group,
                                              Lane /*alone*/) const {
    KOKKOS_IF_ON_HOST(
        (combine_rows(addresses, blocks + group.first, group.count, constants, part);))
  }
};

/// The blocks of one launch on a host. Copies share the tables.
template <class Exec>
class RowLaunch {
 public:
  RowLaunch(Exec const& exec, std::vector<BlockCopy> blocks) {
    if (!are_plain_copies(blocks)) {
      bytes_ = blocks.size() * sizeof(BlockCopy);
      groups_.assign(exec, groups_of(blocks));
      blocks_ = upload<Kokkos::HostSpace>(exec, "selvage::Exchange::blocks", std::move(blocks));
    } else if (!blocks.empty()) {
      copies_.assign(exec, std::move(blocks));
    }
    bytes_ += tables_of(copies_).bytes + tables_of(groups_).bytes;
  }

  void run(char const* label, Exec const& exec, Operands const& operands,
           Constants const& constants) const {
    if (blocks_) {
      CombineRows kernel;
      operands.enter_in(kernel.addresses);
      kernel.blocks = blocks_.get();
      kernel.constants = constants;
      launch_chunks(label, exec, groups_, effort, kernel);
    } else if (!copies_.empty()) {
      CopyRows kernel;
      operands.enter_in(kernel.addresses);
      launch_chunks(label, exec, copies_, effort, kernel);
    }
  }

  std::size_t bytes() const { return bytes_; }

 private:
  // Other threads would first have to fetch the data, so more is done inline than a user's work is.
  static constexpr double effort = 0.25;

  // Plain copies are their own tags, and so need one table less.
  TagList<BlockCopy, Kokkos::HostSpace> copies_;
  TagList<BlockGroup, Kokkos::HostSpace> groups_;
  std::shared_ptr<BlockCopy const> blocks_;
  std::size_t bytes_ = 0;
};

}  // namespace selvage::detail
