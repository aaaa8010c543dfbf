#pragma once

#include <selvage/comm/detail/engine/arithmetic_kernel.hpp>
#include <selvage/comm/detail/engine/block_tables.hpp>
#include <selvage/comm/detail/engine/copy_kernel.hpp>
#include <selvage/containers/field_ref.hpp>
#include <selvage/core/for_each_chunk.hpp>

#include <algorithm>
#include <memory>
#include <span>
#include <utility>
#include <vector>

namespace selvage::detail {

/// Empty if all the blocks are plain copies.
std::vector<BlockGroup> groups_of(std::span<BlockCopy const> blocks);

/// Enters up to `fields_per_launch` fields. The rest of the table is left as it is, since clearing
/// it would take as long as a small exchange's copies.
void set_addresses(Addresses& addresses, std::span<FieldRef const> fields,
                   MessageAddresses messages = {}, int const* indices = nullptr);

/// The pack, the local copies or the unpack of a program, uploaded. Copies share the tables.
template <class Exec>
class LaunchList {
 public:
  LaunchList(Exec const& exec, char const* label, Launches launches,
             std::shared_ptr<int const> indices)
      : label_(label), indices_(std::move(indices)) {
    for (auto& blocks : launches) {
      Launch& launch = launches_.emplace_back();
      if (auto groups = groups_of(blocks); !groups.empty()) {
        bytes_ += blocks.capacity() * sizeof(BlockCopy);
        launch.groups.assign(exec, std::move(groups));
        launch.blocks = upload<MemorySpace>(exec, "selvage::Exchange::blocks", std::move(blocks));
      } else if (!blocks.empty()) {
        launch.copies.assign(exec, std::move(blocks));
      }
      bytes_ += tables_of(launch.copies).bytes + tables_of(launch.groups).bytes;
    }
  }

  void run(Exec const& exec, std::span<FieldRef const> fields, MessageAddresses messages,
           Constants const& constants) const {
    constexpr Mapping how = decltype(Launch::copies)::mapping;
    for (std::size_t l = 0; l < launches_.size(); ++l) {
      Launch const& launch = launches_[l];
      if (launch.blocks) {
        ArithmeticKernel<how> kernel;
        kernel.blocks = launch.blocks.get();
        kernel.constants = constants;
        set_addresses(kernel.addresses, fields.subspan(l * fields_per_launch), messages,
                      indices_.get());
        launch_chunks(label_, exec, launch.groups, effort, kernel);
      } else if (!launch.copies.empty()) {
        CopyKernel<how> kernel;
        set_addresses(kernel.addresses, fields.subspan(l * fields_per_launch), messages,
                      indices_.get());
        launch_chunks(label_, exec, launch.copies, effort, kernel);
      }
    }
  }

  std::size_t bytes() const { return bytes_; }

 private:
  using MemorySpace = typename Exec::memory_space;

  // Other threads would first have to fetch the data, so more is done inline than a user's work is.
  static constexpr double effort = 0.25;

  // Plain copies have a kernel to themselves, which needs fewer registers and one table less.
  struct Launch {
    TagList<BlockCopy, MemorySpace> copies;
    TagList<BlockGroup, MemorySpace> groups;
    std::shared_ptr<BlockCopy const> blocks;
  };

  char const* label_;
  std::shared_ptr<int const> indices_;
  std::vector<Launch> launches_;
  std::size_t bytes_ = 0;
};

}  // namespace selvage::detail
