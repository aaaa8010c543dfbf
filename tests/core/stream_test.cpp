#include "support/testing.hpp"

#include <selvage/core.hpp>

namespace selvage::test {
namespace {

SELVAGE_SUITE_ON_SPACES(Streams);

TYPED_TEST(Streams, OfAPoolAllWorkHoweverFewTheThreads) {
  StreamPool<TypeParam> const pool(4);
  auto const data = upload(TypeParam{}, std::vector<int>(8));
  for (int i = 0; i < 8; ++i) detail::fill_elements("set", pool.next(), data.data() + i, 1, i);
  pool.fence_used();
  EXPECT_THAT(download(TypeParam{}, data), testing::ElementsAre(0, 1, 2, 3, 4, 5, 6, 7));
  EXPECT_ERROR(StreamPool<TypeParam>(0), "from 1 to 1024, not 0");
}

TEST(Streams, AreFencedOneAtATimeOrIfUsedOrAll) {
  StreamPool<MockDevice> const pool(3);
  MockDevice const outside = MockDevice::on_new_stream();
  std::array const streams{pool[0], pool[1], pool[2], outside};
  pool.fence_all();
  for (MockDevice const& stream : streams) stream.enqueue([] {});
  auto const busy = [&] {
    return std::array{is_busy(streams[0]), is_busy(streams[1]), is_busy(streams[2]),
                      is_busy(outside)};
  };

  streams[0].fence();
  EXPECT_THAT(busy(), testing::ElementsAre(false, true, true, true));
  EXPECT_EQ(pool[4], streams[1]);
  pool.fence_used();
  EXPECT_THAT(busy(), testing::ElementsAre(false, false, true, true));
  pool.fence_all();
  EXPECT_THAT(busy(), testing::ElementsAre(false, false, false, true));
  fence_device();
  EXPECT_THAT(busy(), testing::Each(false));
}

TEST(Streams, AreOneWithinASingleStreamScope) {
  StreamPool<MockDevice> const pool(2);
  {
    auto const single = pool.single_stream();
    EXPECT_EQ(pool.next(), pool.next());
  }
  EXPECT_NE(pool.next(), pool.next());
}

TYPED_TEST(Streams, ThatAreNativeCanBeWrapped) {
  auto const owner = new_stream<TypeParam>();
  auto const data = upload(owner, std::vector{0});
  detail::fill_elements("set", wrap_stream<TypeParam>(native_stream(owner)), data.data(), 1, 5);
  EXPECT_THAT(download(owner, data), testing::ElementsAre(5));
}

TEST(StreamScope, NestsAndFencesEachStreamOnce) {
  MockDevice const first = MockDevice::on_new_stream();
  MockDevice const second = MockDevice::on_new_stream();
  Activity const activity = activity_of([&] {
    StreamScope const outer(first);
    {
      StreamScope const unfenced(second, OnExit::no_fence);
      EXPECT_EQ(current_stream<MockDevice>(), second);
      second.enqueue([] {});
      StreamScope const inner(first);
      first.enqueue([] {});
    }
    EXPECT_EQ(current_stream<MockDevice>(), first);
    EXPECT_TRUE(is_busy(first) && is_busy(second));
    {
      StreamScope const other(second);
    }
    EXPECT_FALSE(is_busy(second));
  });
  EXPECT_EQ(activity.instance_fences.size(), 2U);
  EXPECT_FALSE(is_busy(first));
  EXPECT_EQ(current_stream<MockDevice>(), MockDevice{});
}

TEST(Event, HoldsBackAStreamAndNotTheHost) {
  MockDevice const producer = MockDevice::on_new_stream();
  MockDevice const consumer = MockDevice::on_new_stream();
  std::string log;
  producer.enqueue([&] { log += "write "; });
  Event event(producer);
  event.wait(consumer);
  consumer.enqueue([&] { log += "read "; });
  producer.enqueue([&] { log += "later"; });
  event.record(producer);
  EXPECT_EQ(log, "");

  consumer.fence();
  EXPECT_EQ(log, "write read ");
  EXPECT_FALSE(event.is_complete());
  event.wait(HostExec{});
  EXPECT_EQ(log, "write read later");
  EXPECT_TRUE(event.is_complete() && Event().is_complete() && Event(HostExec{}).is_complete());
}

TEST(Event, MadeOfKokkosCallsAloneStillOrdersWork) {
  MockDevice const producer = MockDevice::on_new_stream();
  producer.enqueue([] {});
  detail::Portable<MockDevice>::Event event;
  event.record(producer);
  EXPECT_TRUE(is_busy(producer));
  event.hold_back(MockDevice{});
  EXPECT_FALSE(is_busy(producer));
}

}  // namespace
}  // namespace selvage::test
