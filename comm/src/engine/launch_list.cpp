#include <selvage/comm/detail/engine/launch_list.hpp>
#include <selvage/core/error.hpp>

namespace selvage::detail {

std::vector<BlockGroup> groups_of(std::span<BlockCopy const> blocks) {
  std::vector<BlockGroup> groups;
  if (std::ranges::all_of(blocks,
                          [](BlockCopy const& block) { return block.action.op == Op::copy; }))
    return groups;
  if (!std::in_range<int>(blocks.size()))
    fail("selvage: an exchange of ", blocks.size(), " blocks; the limit is 2^31 - 1");
  groups.reserve(
      std::ranges::count_if(blocks, [](BlockCopy const& block) { return !block.follows; }));
  for (int b = 0; b < std::ssize(blocks); ++b) {
    BlockCopy const& block = blocks[b];
    if (!block.follows)
      groups.push_back({b, 0, block.uncut ? Point<4>{1, 1, 1, 1} : block.extents, 0});
    ++groups.back().count;
    // The point of an uncut group counts as a row of one cell.
    Point<4> const& size = block.extents;
    groups.back().cost +=
        block.uncut ? static_cast<float>(4 + (size[0] + 8.0) * size[1] * size[2] * size[3] / 18)
                    : 0.5F;
  }
  return groups;
}

void set_addresses(Addresses& addresses, std::span<FieldRef const> fields,
                   MessageAddresses messages, int const* indices) {
  addresses.messages = messages;
  addresses.indices = indices;
  addresses.tables = 0;
  for (std::size_t f = 0; f < std::min<std::size_t>(fields.size(), fields_per_launch); ++f) {
    auto const* const table = FieldAccess::info(fields[f])->addresses.get();
    addresses.fields[f] =
        table != nullptr ? static_cast<void const*>(table->get()) : FieldAccess::data(fields[f]);
    if (table != nullptr) addresses.tables |= 1U << f;
  }
}

}  // namespace selvage::detail
