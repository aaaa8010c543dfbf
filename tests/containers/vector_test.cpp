#include "owners.hpp"

#include <algorithm>

namespace selvage::test {
namespace {

SELVAGE_SUITE_ON_SPACES(Vectors);

/// Does the same random things to a vector and to a std::vector, on streams that it never fences.
template <class Exec, class Subject>
class Model {
 public:
  Model(int seed, StorageOptions const& options)
      : random_(seed), subject_(pool_[0], "subject", 0, options) {}

  void step() {
    Exec const exec = pool_[random_.between(0, 2)];
    int const action = random_.between(0, 13);
    if (action < 7) {
      resize_or_copy(exec, action);
    } else {
      read_or_write(exec, action);
    }
    ASSERT_EQ(subject_.size(), expected_.size());
  }

 private:
  void resize_or_copy(Exec const& exec, int action) {
    auto const size = static_cast<std::size_t>(random_.between(0, 90));
    int const value = random_.between(1, 999);
    switch (action) {
      case 0:
        subject_.resize(exec, size);
        return expected_.resize(size);
      case 1:
        subject_.resize(exec, size, discard);
        subject_.fill(exec, value);
        return expected_.assign(size, value);
      case 2:
        subject_.push_back(exec, value);
        return expected_.push_back(value);
      case 3:
        return random_.one_in(2) ? subject_.reserve(exec, 2 * size) : subject_.shrink_to_fit(exec);
      case 4:
        expected_.assign(size, value);
        return size == 0 ? subject_.clear() : subject_.assign(exec, std::vector(expected_));
      case 5:
        subject_ = subject_.clone(exec);
        return;
      default:
        return random_.one_in(2) ? go_through<DualOn<Exec>>(exec)
                                 : go_through<PinnedOn<Exec>>(exec);
    }
  }

  template <class Other>
  void go_through(Exec const& exec) {
    Other other(exec, "other");
    subject_.copy_to(exec, other);
    subject_.fill(pool_[0], -1);
    subject_.assign(pool_[1], other);
  }

  void read_or_write(Exec const& exec, int action) {
    int const size = static_cast<int>(expected_.size());
    auto const [begin, end] = std::minmax({random_.between(0, size), random_.between(0, size)});
    Range const part{begin, end};
    std::span const expected(expected_.begin() + begin, expected_.begin() + end);
    bool const on_host = requires { subject_.dual_view(exec); } || subject_.is_shared();
    if (action == 7 || action == 8) {
      add_in_kernel(exec, subject_.device(exec, read_write, part), action);
      for (int& value : expected) value += action;
    } else if (action == 9 && on_host) {
      std::fill_n(subject_.host(exec, overwrite, part).data(), part.size(), size);
      std::ranges::fill(expected, size);
    } else if (action == 10 && on_host) {
      EXPECT_THAT(elements_of(subject_.host(exec, read_only, part)),
                  testing::ElementsAreArray(expected));
    } else if (action == 11) {
      random_.one_in(2) ? subject_.prefetch_to_device(exec, part)
                        : subject_.prefetch_to_host(exec, part);
    } else if (action == 12) {
      VectorOn<Exec> const zeros(exec, "zeros", part.size());
      copy_async(exec, subject_, zeros, {.to = std::size_t(begin)});
      std::ranges::fill(expected, 0);
    } else {
      std::vector<int> actual;
      subject_.copy_to(exec, actual);
      EXPECT_EQ(actual, expected_);
    }
  }

  Random random_;
  StreamPool<Exec> pool_{3};
  Subject subject_;
  std::vector<int> expected_;
};

template <class Exec, class Subject>
void expect_like_std_vector(StorageOptions const& options = {}) {
  for (int seed = 0; seed < 12 && !testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE(detail::concatenate("seed ", seed));
    Model<Exec, Subject> model(seed, options);
    for (int step = 0; step < 150; ++step) model.step();
  }
}

TYPED_TEST(Vectors, AgreeWithStdVectorUnderRandomOperations) {
  expect_like_std_vector<TypeParam, DualOn<TypeParam>>();
  expect_like_std_vector<TypeParam, DualOn<TypeParam>>({.sharing = Sharing::managed});
  expect_like_std_vector<TypeParam, VectorOn<TypeParam>>({.reserve_factor = 1});
  expect_like_std_vector<TypeParam, PinnedOn<TypeParam>>();
}

TYPED_TEST(Vectors, GrowByTheirReserveFactor) {
  TypeParam const exec;
  VectorOn<TypeParam> v(exec, "v", 10, {.reserve_factor = 3});
  EXPECT_EQ(v.capacity(), 10U);
  v.push_back(exec, 1);
  EXPECT_EQ(v.capacity(), 30U);
  v.clear();
  EXPECT_EQ(v.capacity(), 30U);
  EXPECT_ERROR(v.set_reserve_factor(0.5), "at least 1, not 0.5");
  EXPECT_ERROR(v.resize(exec, SIZE_MAX), "the limit is 2^60 bytes");
}

TYPED_TEST(Vectors, AreAccountedForUnderTheirCurrentName) {
  TypeParam const exec;
  Arena const arena(typename TypeParam::memory_space{}, {.cap = 1024});
  VectorOn<TypeParam> v(exec, "old", 100, {.arena = arena});
  v.relabel("new");
  EXPECT_THAT(arena.report().rows[0], testing::FieldsAre("new", 1, 400U, 400U));

  v.fill(exec, 3);
  EXPECT_THROW(v.resize(exec, 1000), OutOfMemory);
  EXPECT_EQ(on_device(exec, v), std::vector(100, 3));
  v = {};
  EXPECT_EQ(arena.report().live_bytes, 0U);
}

TYPED_TEST(Vectors, BorrowMemoryAndCannotOutgrowIt) {
  TypeParam const exec;
  auto const memory = upload(exec, std::vector{1, 2, 3});
  {
    auto v = VectorOn<TypeParam>::borrow("lent", {memory.data(), 3});
    v.resize(exec, 1);
    v.push_back(exec, 9);
    EXPECT_ERROR(v.resize(exec, 4), "\"lent\" borrows room for 3 elements, so it cannot grow to 4");
    EXPECT_FALSE(v.clone(exec).is_borrowed());
  }
  EXPECT_THAT(download(exec, memory), testing::ElementsAre(1, 9, 3));
}

TYPED_TEST(Vectors, CopyPartsWithoutWaiting) {
  TypeParam const exec;
  std::vector const source{1, 2, 3, 4};
  std::array<int, 3> result{};
  VectorOn<TypeParam> v(exec, "v", 6);
  Activity const activity = activity_of([&] {
    copy_async(exec, v, source, {.to = 1, .from = 2});
    copy_async(exec, v, v, {.to = 3, .from = 1, .count = 2});
    copy_async(exec, result, v, {.from = 2, .count = 3});
  });
  exec.fence();
  EXPECT_THAT(result, testing::ElementsAre(4, 3, 4));
  EXPECT_TRUE(detail::runs_on_host<TypeParam> || activity.instance_fences.empty());
  EXPECT_ERROR(copy_async(exec, v, source, {.to = 3}),
               "4 elements at offset 3 do not fit \"v\" of 6");
  EXPECT_ERROR(copy_async(exec, v, v, {.to = 1, .count = 2}), "overlaps itself");
  EXPECT_ERROR(v.copy_to(exec, result), "a host range has 3 elements, but \"v\" has 6");
}

TYPED_TEST(Vectors, OfSizeZeroDoEverythingAndNothing) {
  TypeParam const exec;
  DualOn<TypeParam> v;
  Activity const activity = activity_of([&] {
    v.resize(exec, 0);
    v.fill(exec, 1);
    v.prefetch_to_device(exec);
    v.assign(exec, VectorOn<TypeParam>(exec, "empty"));
    EXPECT_EQ(v.host(exec, read_write).size() + v.clone(exec).device(exec, read_only).size(), 0U);
  });
  EXPECT_TRUE(activity.copies.empty() && activity.launches.empty() &&
              activity.arena_allocations.empty());
}

TEST(Vectors, FreeTheirOldMemoryInTheOrderOfEveryStreamThatReadIt) {
  StreamPool<MockDevice> const pool(3);
  Arena const arena(MockMemory{});
  std::vector<int> copy(1000);
  VectorOn<MockDevice> v(pool[0], "v", 1000, {.arena = arena});
  v.fill(pool[0], 7);
  copy_async(pool[1], copy, v);
  v.resize(pool[0], 5000, discard);
  for (int const stream : {0, 2}) {
    VectorOn<MockDevice> other(pool[stream], "other", 1000, {.arena = arena});
    other.fill(pool[stream], 9);
    pool[stream].fence();
  }
  pool.fence_all();
  EXPECT_EQ(copy, std::vector(1000, 7));
}

TEST(Vectors, RefuseMemoryThatCannotBeReached) {
  MockDevice const exec;
  EXPECT_ERROR(VectorOn<MockDevice>(exec, "v", 1).host(exec, read_only),
               "the host cannot reach \"v\"");
  EXPECT_ERROR(VectorOn<MockDevice>(exec, "v", 1, {.arena = arena_of<Kokkos::HostSpace>()}),
               "but its arena is in Host");
}

}  // namespace
}  // namespace selvage::test
