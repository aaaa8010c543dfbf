#pragma once

#include <selvage/comm/detail/engine/arithmetic_kernel.hpp>
#include <selvage/comm/detail/engine/copy_kernel.hpp>
#include <selvage/comm/detail/engine/operands.hpp>
#include <selvage/comm/detail/engine/sum_kernel.hpp>
#include <selvage/core/for_each_chunk.hpp>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

namespace selvage::detail {

/// The blocks of one launch on a device, uploaded. Copies share the tables.
template <class Exec>
class LaneLaunch {
 public:
  LaneLaunch(Exec const& exec, std::vector<BlockCopy>&& blocks) : kind_(kind_of(blocks)) {
    if (blocks.empty()) return;
    auto [groups, later] = batch_blocks(std::exchange(blocks, {}), exec.concurrency());
    groups_.assign(exec, std::move(groups));
    bytes_ = tables_of(groups_).bytes + later.size() * sizeof(BlockCopy);
    later_ = upload<MemorySpace>(exec, "selvage::Exchange::blocks", std::move(later));
  }

  void run(char const* label, Exec const& exec, Operands const& operands,
           Constants const& constants) const {
    if (groups_.empty()) return;
    if (kind_ == Kind::unlisted_copies && operands.are_aligned_to(sizeof(WordPair))) {
      CopyKernel kernel;
      operands.enter_in(kernel.addresses);
      launch_chunks(label, exec, groups_, 1, kernel);
    } else if (kind_ == Kind::plain_sums) {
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

  enum class Kind : std::uint8_t { unlisted_copies, plain_sums, anything };

  static Kind kind_of(std::span<BlockCopy const> blocks) {
    if (are_plain_copies(blocks) && std::ranges::none_of(blocks, &BlockCopy::is_listed))
      return Kind::unlisted_copies;
    return std::ranges::all_of(blocks, SumKernel::takes) ? Kind::plain_sums : Kind::anything;
  }

  TagList<BatchedBlock, MemorySpace> groups_;
  std::shared_ptr<BlockCopy const> later_;
  Kind kind_;
  std::size_t bytes_ = 0;
};

}  // namespace selvage::detail
