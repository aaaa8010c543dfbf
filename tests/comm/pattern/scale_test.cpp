#include "support/reference.hpp"

namespace selvage::test {
namespace {

struct PlanCost {
  std::int64_t comparisons = 0;
  std::size_t bytes = 0;
};

/// Plans for sampled ranks, and checks them against their peers' plans.
PlanCost sample_plans(Layout<3> const& layout) {
  PlanCost cost;
  Random random(1);
  for (int sample = 0; sample < 20; ++sample) {
    int const rank = random.between(0, layout.ranks() - 1);
    std::int64_t const before = detail::box_comparisons();
    auto const pattern = Pattern<3>::halo(layout, rank, {.ghosts = 2});
    cost.comparisons += detail::box_comparisons() - before;
    cost.bytes += pattern.bytes();
    EXPECT_EQ(pattern.sends().size(), pattern.receives().size());
    for (auto const& sent : pattern.sends()) {
      auto const theirs = Pattern<3>::halo(layout, sent.peer, {.ghosts = 2});
      auto const received = std::ranges::find(theirs.receives(), rank, &PeerCopies<3>::peer);
      EXPECT_TRUE(received != theirs.receives().end() && received->copies == sent.copies);
    }
  }
  return cost;
}

TEST(Scale, ARanksPlanFollowsItsOwnBoxesAmongAMillion) {
  auto const small = tile(Box<3>{{}, {1600, 800, 320}}, 16, 10'000, periodic);
  auto const large = tile(Box<3>{{}, {1600, 1600, 1600}}, 16, 100'000, periodic);
  ASSERT_EQ(large.size(), 1'000'000);
  EXPECT_LT(large.bytes(), 100U * large.size());
  EXPECT_LE(large.bytes(), 12 * small.bytes());

  PlanCost const among_few = sample_plans(small);
  PlanCost const among_many = sample_plans(large);
  EXPECT_LT(among_many.comparisons, 3 * among_few.comparisons / 2);
  EXPECT_LT(among_many.bytes, 6 * among_few.bytes / 5);
}

}  // namespace
}  // namespace selvage::test
