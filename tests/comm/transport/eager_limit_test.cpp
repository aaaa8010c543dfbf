#include "support/mpi_calls.hpp"
#include "support/reference.hpp"
#include "support/routes.hpp"

#ifdef SELVAGE_ENABLE_MPI

namespace selvage::test {
namespace {

/// Fills a ring of one cell a rank, and returns how many messages went to the next rank.
template <class Exec>
int messages_of_fill(Communicator const& comm, int bytes) {
  int const components = bytes / (comm.size() == 2 ? 8 : 4);
  Reference<1> const reference{ring_of(1), {.ghosts = 1}};
  Halo const halo(comm, reference.layout,
                  {.ghosts = 1, .messages = {.buffers = Buffers::staged, .shared_memory = false}});
  TestField<int, 1, Exec> field({}, reference.layout, {.ghosts = 1, .components = components});
  MpiCalls calls;
  for (bool const at_once : {true, false}) {
    auto const before = distinct_values<int, 1>(at_once ? 1 : 2);
    field.set(before);
    calls = mpi_calls_of(
        [&] { at_once ? halo.fill(Exec{}, field) : halo.start_fill(Exec{}, field).finish(); });
    EXPECT_TRUE(field.holds(reference.filled(before)));
  }
  return calls.sends_by_peer[(comm.rank() + 1) % comm.size()];
}

SELVAGE_SUITE_ON_SPACES(EagerLimit);

TYPED_TEST(EagerLimit, CutsOnlyAMessageOfUpToTwiceItsLength) {
  if (world().size() == 1) GTEST_SKIP() << "needs a peer";
  Variable const limit("SELVAGE_EAGER_BYTES", "1024");
  Communicator const comm(MPI_COMM_WORLD);
  // A header takes 32 bytes, and travels by itself once a message is cut.
  for (auto const& [bytes, messages] :
       {std::pair{992, 1}, {1000, 2}, {1032, 3}, {2048, 3}, {2056, 1}})
    EXPECT_EQ(messages_of_fill<TypeParam>(comm, bytes), messages) << bytes << " bytes";
}

TEST(EagerLimits, AreFoundAlikeOnAllRanks) {
  if (world().size() == 1) GTEST_SKIP() << "needs a peer";
  Communicator const comm(MPI_COMM_WORLD);
  for (int const bytes : {800, 5000, 10'000, 20'000}) {
    int const messages = messages_of_fill<HostExec>(comm, bytes);
    EXPECT_EQ(comm.min(messages), comm.max(messages));
  }
}

TEST(EagerLimits, OfZeroCutNothingAndOfNoNumberAreAnError) {
  if (world().size() == 1) GTEST_SKIP() << "needs a peer";
  Variable const none("SELVAGE_EAGER_BYTES", "0");
  EXPECT_EQ(messages_of_fill<HostExec>(Communicator(MPI_COMM_WORLD), 5000), 1);
  Variable const on_one_rank("SELVAGE_EAGER_BYTES", world().rank() == 1 ? "4K" : "");
  EXPECT_ERROR(messages_of_fill<HostExec>(Communicator(MPI_COMM_WORLD), 5000),
               "SELVAGE_EAGER_BYTES is \"4K\"");
}

}  // namespace
}  // namespace selvage::test

#endif
