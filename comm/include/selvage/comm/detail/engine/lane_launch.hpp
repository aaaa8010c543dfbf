#pragma once

#include <selvage/comm/detail/engine/arithmetic_kernel.hpp>
#include <selvage/comm/detail/engine/copy_kernel.hpp>
#include <selvage/comm/detail/engine/operands.hpp>
#include <selvage/comm/detail/engine/sum_kernel.hpp>
#include <selvage/core/for_each_chunk.hpp>

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

namespace selvage::detail {

/// The blocks of one launch on a device, uploaded. Copies share the tables.
template <class Exec>
class LaneLaunch {
 public:
  LaneLaunch(Exec const& exec, std::vector<BlockCopy>&& blocks)
      : only_unlisted_copies_(are_plain_copies(blocks) &&
                              std::ranges::none_of(blocks, &BlockCopy::is_listed)),
        only_plain_sums_(std::ranges::all_of(blocks, SumKernel::takes)) {
    if (blocks.empty()) return;
    auto [groups, later] = batch_blocks(std::exchange(blocks, {}), exec.concurrency());
    groups_.assign(exec, std::move(groups));
    bytes_ = tables_of(groups_).bytes + later.size() * sizeof(BlockCopy);
    later_ = upload<MemorySpace>(exec, "selvage::Exchange::blocks", std::move(later));
  }

  void run(char const* label, Exec const& exec, Operands const& operands,
           Constants const& constants) const {
    if (groups_.empty()) return;
    if (only_unlisted_copies_ && operands.are_aligned_to(sizeof(WordPair))) {
      CopyKernel kernel;
      operands.enter_in(kernel.addresses);
      launch_chunks(label, exec, groups_, 1, kernel);
    } else if (only_plain_sums_) {
      SumKernel kernel;
      operands.enter_in(kernel.addresses);
      kernel.later_blocks = later_.get();
      launch_chunks(label, exec, groups_, 1, kernel);
    } else {
      ArithmeticKernel kernel;
      operands.enter_in(kernel.addresses);
      kernel.later_blocks = later_.get();
      kernel.constants = constants;
      launch_chunks(label, exec, groups_, 1, kernel);
    }
  }

  std::size_t bytes() const { return bytes_; }

 private:
  using MemorySpace = typename Exec::memory_space;

  TagList<BatchedBlock, MemorySpace> groups_;
  std::shared_ptr<BlockCopy const> later_;
  bool only_unlisted_copies_;
  bool only_plain_sums_;
  std::size_t bytes_ = 0;
};

}  // namespace selvage::detail
