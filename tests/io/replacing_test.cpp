// A save never loses the file that had the name.

#include "io/small_state.hpp"

#include <sys/resource.h>

#include <csignal>

namespace selvage::test::replacing_files {

namespace fs = std::filesystem;

/// Lowers one of a rank's limits. One on a file's size makes writes fail, as a full disk does.
class Limit {
 public:
  Limit(int rank, decltype(RLIMIT_FSIZE) resource, rlim_t most)
      : resource_(resource), handler_(std::signal(SIGXFSZ, SIG_IGN)) {
    getrlimit(resource, &before_);
    rlimit const limit{most, before_.rlim_max};
    if (world().rank() == rank) setrlimit(resource, &limit);
  }
  Limit(Limit const&) = delete;
  Limit& operator=(Limit const&) = delete;
  ~Limit() {
    setrlimit(resource_, &before_);
    std::signal(SIGXFSZ, handler_);
  }

 private:
  decltype(RLIMIT_FSIZE) resource_;
  void (*handler_)(int);
  rlimit before_{};
};

class AtEachLaunch {
 public:
  explicit AtEachLaunch(std::function<void()> work) {
    call = std::move(work);
    Kokkos::Tools::Experimental::set_begin_parallel_for_callback(
        [](char const*, std::uint32_t, std::uint64_t*) { call(); });
  }
  AtEachLaunch(AtEachLaunch const&) = delete;
  AtEachLaunch& operator=(AtEachLaunch const&) = delete;
  ~AtEachLaunch() { Kokkos::Tools::Experimental::set_callbacks(before_); }

 private:
  static inline std::function<void()> call;
  Kokkos::Tools::Experimental::EventSet before_ = Kokkos::Tools::Experimental::get_callbacks();
};

TEST(ReplacingFiles, AFileThatOneRankCannotOpenOrBeginLeavesTheEarlierOne) {
  SmallState state;
  auto const error_with = [&](Limit const& /*limit*/) {
    return error_of([&] { state.save_as(state.path, 2); });
  };
  std::string const unopened = error_with({world().size() - 1, RLIMIT_NOFILE, 3});
  EXPECT_THAT(unopened, testing::HasSubstr("Too many open files"));
  std::string const unwritten = error_with({0, RLIMIT_FSIZE, 100});
  EXPECT_THAT(unwritten, testing::HasSubstr("cannot write it: File too large"));
  EXPECT_TRUE(state.file_has(1));
  EXPECT_THAT(state.folder.names(), testing::ElementsAre("state.vtkhdf"));
}

TEST(ReplacingFiles, AWriteThatFailsOnOneRankLeavesTheEarlierFile) {
  SmallState state;
  auto const layout = split(Box<1>{{0}, {1 << 20}}, world().size(), open);
  Field<double, 1> const large(state.exec, "large", layout, world().rank());
  for (int const full : {0, world().size() - 1}) {
    Limit const limit(full, RLIMIT_FSIZE, 7 << 20);
    EXPECT_ERROR(save(state.exec, world(), state.path, layout, {}, {{"u", large}}),
                 "File too large");
    EXPECT_TRUE(state.file_has(1));
    EXPECT_THAT(state.folder.names(), testing::ElementsAre("state.vtkhdf"));
    world().barrier();
  }
  state.save_as(state.path, 2);
  EXPECT_TRUE(state.file_has(2));
}

TEST(ReplacingFiles, SoDoesADiskThatFillsOnceTheSaveHasBegun) {
  SmallState state;
  auto const layout = split(Box<1>{{0}, {1 << 20}}, world().size(), open);
  Field<double, 1> const large(state.exec, "large", layout, world().rank());
  std::optional<Limit> limit;
  std::string const error = error_of([&] {
    AtEachLaunch const hook([&] {
      if (!limit) limit.emplace(0, RLIMIT_FSIZE, 1 << 20);
    });
    save(state.exec, world(), state.path, layout, {}, {{"u", large}});
  });
  limit.reset();
  EXPECT_THAT(error, testing::EndsWith("cannot write /Selvage/Fields/u/Values0: File too large"));
  EXPECT_TRUE(state.file_has(1));
}

TEST(ReplacingFiles, TheEarlierFileIsWholeAtEveryLaunchOfASave) {
  SmallState state;
  std::string const before = contents_of(state.path);
  auto const layout = split(Box<1>{{0}, {1 << 20}}, world().size(), open);
  Field<double, 1> const large(state.exec, "large", layout, world().rank());
  int looks = 0;
  AtEachLaunch const hook([&] {
    ++looks;
    EXPECT_TRUE(contents_of(state.path) == before);
    EXPECT_THAT(state.folder.names(), testing::Contains(testing::HasSubstr(".partial-")));
  });
  save(state.exec, world(), state.path, layout, {}, {{"u", large}});
  EXPECT_GT(looks, 0);
  EXPECT_EQ(Checkpoint(world(), state.path).dimension(), 1);
}

TEST(ReplacingFiles, RemovesWhatAKilledRunLeftAndNothingElse) {
  SmallState state;
  for (char const* const end : {"0123abcd", "mine", "my_notes"})
    write_bytes(state.path + ".partial-" + end, "half");
  state.save_as(state.path, 2);
  EXPECT_THAT(state.folder.names(),
              testing::ElementsAre("state.vtkhdf", "state.vtkhdf.partial-mine",
                                   "state.vtkhdf.partial-my_notes"));
}

TEST(ReplacingFiles, KeepsLinksPermissionsAndAnOpenCheckpoint) {
  SmallState state;
  Checkpoint const earlier(world(), state.path);
  auto const own_only = fs::perms::owner_read | fs::perms::owner_write;
  on_rank_0([&] {
    fs::permissions(state.path, own_only);
    fs::create_symlink("state.vtkhdf", state.folder / "latest");
  });
  state.save_as(state.folder / "latest", 2);
  EXPECT_TRUE(state.file_has(2));
  EXPECT_TRUE(fs::is_symlink(state.folder / "latest"));
  EXPECT_EQ(fs::status(state.path).permissions(), own_only);

  earlier.load(state.exec, "u", state.layout, state.u);
  EXPECT_TRUE(state.u.holds(SmallState::values(1)));
}

TEST(ReplacingFiles, TakesAnyPathOrSaysWhyNot) {
  SmallState state;
  std::string const deep =
      state.folder / ("12:00 " + std::string(200, 'd') + '/' + std::string(200, 'e'));
  on_rank_0([&] { fs::create_directories(deep); });
  fs::path const start = fs::current_path();
  fs::current_path(deep);
  for (std::string const& path : {state.folder / "é %s.h5", deep + "/f", std::string("nfs:f")}) {
    state.path = path;
    state.save_as(path, 2);
    EXPECT_TRUE(state.file_has(2));
  }
  fs::current_path(start);
  EXPECT_THAT(error_of([&] { state.save_as(deep + "/f", 2); }),
              testing::AnyOf(nothing_thrown, testing::HasSubstr("too long for Open MPI")));
  EXPECT_ERROR(state.save_as(deep, 2), "it is a folder");
  EXPECT_ERROR(state.save_as("", 2), "no name for a file");
  EXPECT_ERROR(state.save_as("/dev/null", 2), "it is not a plain file");
  EXPECT_ERROR(state.save_as(state.folder / "absent/f", 2), "absent/f\": cannot make it: No such");
}

}  // namespace selvage::test::replacing_files
