// What a rank reads and writes, and the memory that it takes, as Linux counts them.

#include "io/files.hpp"

namespace selvage::test::file_resources {

inline std::int64_t counter(char const* file, std::string const& name) {
  std::string const text = contents_of(std::string("/proc/self/") + file);
  std::size_t const at = text.find(name);
  return at == std::string::npos ? -1 : std::stoll(text.substr(at + name.size()));
}

TEST(Heavy, EachRankMovesOnlyItsOwnPartInLittleMemory) {
  if (counter("io", "rchar:") < 0 || counter("status", "VmHWM:") < 0) GTEST_SKIP();
  HostExec const exec;
  Folder const folder;
  auto const comm = world();
  Box<3> const domain{{0, 0, 0}, {256, 256, 256 * comm.size()}};
  auto const slabs = split(domain, comm.size(), open);
  auto const small = tile(domain, 16, comm.size(), open);
  std::int64_t const own_bytes = domain.size() / comm.size() * 8;

  auto const expect_frugal = [&](char const* direction, std::function<void()> const& work) {
    std::ofstream("/proc/self/clear_refs") << 5;  // the peak starts anew
    std::int64_t const kib = counter("status", "VmHWM:");
    std::int64_t const bytes = counter("io", direction);
    work();
    EXPECT_LT(counter("status", "VmHWM:") - kib, 64 << 10);
    EXPECT_NEAR((counter("io", direction) - bytes) / 1e6, own_bytes / 1e6, own_bytes / 1e6 / 50);
  };
  for (auto const& [from, to] : {std::pair(slabs, small), std::pair(small, slabs)}) {
    Field<double, 3, Kokkos::HostSpace> const saved(exec, "saved", from, comm.rank());
    Field<double, 3, Kokkos::HostSpace> const loaded(exec, "loaded", to, comm.rank());
    Kokkos::deep_copy(saved.view(), 1.5);
    Kokkos::deep_copy(loaded.view(), 2.5);
    expect_frugal("wchar:", [&, layout = from] {
      save(exec, comm, folder / "f", layout, {.sync = false}, {{"u", saved}});
    });
    expect_frugal("rchar:", [&, layout = to] {
      Checkpoint(comm, folder / "f").load(exec, "u", layout, loaded);
    });
    EXPECT_EQ(std::count(loaded.view().data(), loaded.view().data() + loaded.view().size(), 1.5),
              own_bytes / 8);
  }
}

}  // namespace selvage::test::file_resources
