// Runs every test on every rank. Rank 0 reports, and a failure on any rank fails the test.

#include "common/runtime.hpp"
#include "support/environment.hpp"

#include <gtest/gtest.h>

#include <iostream>
#include <memory>

namespace {

using selvage::Communicator;

class PrintFailuresWithRank : public testing::EmptyTestEventListener {
 public:
  void OnTestPartResult(testing::TestPartResult const& result) override {
    if (result.failed())
      std::cerr << "[rank " << Communicator::world().rank() << "] " << result << '\n';
  }
};

class CombineFailures : public testing::EmptyTestEventListener {
 public:
  void OnTestEnd(testing::TestInfo const& test) override {
    bool const failed = test.result()->Failed();
    if (Communicator::world().max(failed) && !failed && Communicator::world().rank() == 0)
      ADD_FAILURE() << "on another rank";
  }
};

}  // namespace

int main(int argc, char** argv) {
  selvage::Runtime const runtime(selvage::test::threads_call_mpi);
  testing::InitGoogleTest(&argc, argv);
  auto& listeners = testing::UnitTest::GetInstance()->listeners();
  if (Communicator::world().rank() != 0) {
    std::unique_ptr<testing::TestEventListener> const printer(
        listeners.Release(listeners.default_result_printer()));
    listeners.Append(new PrintFailuresWithRank);
  }
  listeners.Append(new CombineFailures);
  return Communicator::world().max(RUN_ALL_TESTS());
}
