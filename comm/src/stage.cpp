#include <selvage/comm/detail/stage.hpp>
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
    if (!blocks[b].follows) groups.push_back({b, 0, blocks[b].extents});
    ++groups.back().count;
  }
  return groups;
}

void set_fields(Addresses& addresses, std::span<FieldRef const> fields) {
  addresses.tables = 0;
  for (std::size_t f = 0; f < std::min<std::size_t>(fields.size(), fields_per_launch); ++f) {
    auto const* const table = FieldAccess::info(fields[f])->addresses.get();
    addresses.fields[f] =
        table != nullptr ? static_cast<void const*>(table->get()) : FieldAccess::data(fields[f]);
    if (table != nullptr) addresses.tables |= 1U << f;
  }
}

}  // namespace selvage::detail
