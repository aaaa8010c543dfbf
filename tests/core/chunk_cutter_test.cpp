#include "support/testing.hpp"

#include <selvage/core/detail/chunk_cutter.hpp>

#include <algorithm>
#include <numeric>

namespace selvage::test {
namespace {

/// The cells in each chunk.
std::vector<std::int64_t> chunk_sizes(std::vector<detail::Work> const& tags, int threads) {
  std::vector<std::int64_t> cuts;
  auto const cells = [](detail::PerLevel const& lo, detail::PerLevel const& hi) {
    return (hi[0] - lo[0]) * (hi[1] - lo[1]) * (hi[2] - lo[2]) * (hi[3] - lo[3]);
  };
  auto const chunks = detail::cut_into_chunks(
      static_cast<int>(tags.size()), [&](int tag) { return tags[tag]; }, threads,
      [&](detail::Cut const& cut) {
        cuts.push_back(cut.whole_tags == 0 ? cells(cut.lo, cut.hi) : 0);
        for (int t = 0; t < cut.whole_tags; ++t)
          cuts.back() += cells({}, tags[cut.first_tag + t].extents);
      });
  std::vector<std::int64_t> sizes;
  for (std::size_t c = 1; c < chunks.first_cuts.size(); ++c)
    sizes.push_back(std::accumulate(cuts.begin() + chunks.first_cuts[c - 1],
                                    cuts.begin() + chunks.first_cuts[c], std::int64_t{0}));
  return sizes;
}

TEST(ChunkCutter, SharesOneHugeBoxAmongAllThreads) {
  std::vector<detail::Work> tags(2000, {{4, 4, 4, 1}});
  tags[700] = {{96, 96, 96, 1}};
  std::int64_t const cells = 96 * 96 * 96 + 1999 * 64;
  for (int const threads : {8, 64}) {
    auto const sizes = chunk_sizes(tags, threads);
    EXPECT_EQ(std::accumulate(sizes.begin(), sizes.end(), std::int64_t{0}), cells);
    EXPECT_GE(std::ssize(sizes), 64);
    EXPECT_LE(std::ranges::max(sizes), 3 * cells / std::ssize(sizes) / 2);
  }
}

TEST(ChunkCutter, CutsEvenASingleRow) {
  auto const sizes = chunk_sizes({{{1 << 20, 1, 1, 1}}}, 4);
  EXPECT_GE(std::ssize(sizes), 4);
  EXPECT_LE(std::ranges::max(sizes) - std::ranges::min(sizes), 2);
}

TEST(ChunkCutter, GivesHeavierTagsMoreChunks) {
  auto const sizes = chunk_sizes({{{64, 64, 64, 1}, 3}, {{64, 64, 64, 1}, 1}}, 2);
  EXPECT_NEAR(static_cast<double>(sizes.back()) / static_cast<double>(sizes.front()), 3, 0.5);
  EXPECT_ERROR(chunk_sizes({{.weight = 0}}, 1), "tag 0 has weight 0");
}

}  // namespace
}  // namespace selvage::test
