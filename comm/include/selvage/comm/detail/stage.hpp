#pragma once

#include <selvage/comm/detail/arithmetic_kernel.hpp>
#include <selvage/comm/detail/copy_kernel.hpp>
#include <selvage/comm/detail/copy_program.hpp>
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

/// Of the first `fields_per_launch` fields.
Addresses addresses_of(std::span<FieldRef const> fields, std::byte* buffer);

/// The pack, the local copies or the unpack of a program, uploaded. Copies share the tables.
template <class Exec>
class Stage {
 public:
  Stage(Exec const& exec, char const* label, Launches launches,
        std::span<std::complex<double> const> constants)
      : label_(label) {
    for (auto& blocks : launches) {
      Launch& launch = launches_.emplace_back();
      if (auto groups = groups_of(blocks); !groups.empty()) {
        std::vector<Constant> numbers;
        for (auto const& constant : constants)
          numbers.push_back({constant.real(), constant.imag()});
        bytes_ += blocks.capacity() * sizeof(BlockCopy);
        launch.groups.assign(exec, std::move(groups));
        launch.blocks = upload<MemorySpace>(exec, "selvage::Exchange::blocks", std::move(blocks));
        launch.constants =
            upload<MemorySpace>(exec, "selvage::Exchange::constants", std::move(numbers));
      } else {
        launch.copies.assign(exec, std::move(blocks));
      }
      bytes_ += tables_of(launch.copies).bytes + tables_of(launch.groups).bytes;
    }
  }

  void run(Exec const& exec, std::span<FieldRef const> fields, std::byte* buffer) const {
    constexpr Mapping how = decltype(Launch::copies)::mapping;
    for (std::size_t l = 0; l < launches_.size(); ++l) {
      Launch const& launch = launches_[l];
      auto const addresses = [&] {
        return addresses_of(fields.subspan(l * fields_per_launch), buffer);
      };
      if (launch.blocks) {
        for_each_chunk(
            label_, exec, launch.groups,
            ArithmeticKernel<how>{addresses(), launch.blocks.get(), launch.constants.get()});
      } else if (!launch.copies.empty()) {
        for_each_chunk(label_, exec, launch.copies, CopyKernel<how>{addresses()});
      }
    }
  }

  std::size_t bytes() const { return bytes_; }

 private:
  using MemorySpace = typename Exec::memory_space;

  // Plain copies have a kernel to themselves, which needs fewer registers and one table less.
  struct Launch {
    TagList<BlockCopy, MemorySpace> copies;
    TagList<BlockGroup, MemorySpace> groups;
    std::shared_ptr<BlockCopy const> blocks;
    std::shared_ptr<Constant const> constants;
  };

  char const* label_;
  std::vector<Launch> launches_;
  std::size_t bytes_ = 0;
};

}  // namespace selvage::detail
