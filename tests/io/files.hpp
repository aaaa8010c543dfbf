#pragma once

#include "support/test_field.hpp"

#include <selvage/core/detail/hash.hpp>
#include <selvage/io.hpp>

#include <unistd.h>

#include <array>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <optional>
#include <sstream>

namespace selvage::test {

/// Has rank 0 do something while the others wait.
inline void on_rank_0(std::function<void()> const& work) {
  world().barrier();
  if (world().rank() == 0) work();
  world().barrier();
}

/// One that all ranks share, for as long as this lasts.
class Folder {
 public:
  Folder() {
    on_rank_0([&] { std::filesystem::create_directory(path_); });
  }
  Folder(Folder const&) = delete;
  Folder& operator=(Folder const&) = delete;
  // NOLINTNEXTLINE(bugprone-exception-escape): a test that cannot tidy up may end there
  ~Folder() {
    on_rank_0([&] { std::filesystem::remove_all(path_); });
  }

  std::string operator/(std::string const& name) const { return path_ / name; }

  std::vector<std::string> names() const {
    std::vector<std::string> all;
    for (auto const& entry : std::filesystem::directory_iterator(path_))
      all.push_back(entry.path().filename());
    std::ranges::sort(all);
    return all;
  }

 private:
  std::filesystem::path path_ = std::filesystem::temp_directory_path() /
                                ("selvage-test-" + std::to_string(world().max(getpid())));
};

inline std::string contents_of(std::string const& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

inline void write_bytes(std::string const& path, std::string const& bytes) {
  on_rank_0([&] {
    std::filesystem::remove(path);
    std::ofstream(path, std::ios::binary) << bytes;
  });
}

/// Runs `work` on the first so many ranks, while the others wait.
inline void on_first_ranks(int count, std::function<void(Communicator const&)> const& work) {
#ifdef SELVAGE_ENABLE_MPI
  MPI_Comm part = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, world().rank() < count ? 0 : MPI_UNDEFINED, 0, &part);
  if (part != MPI_COMM_NULL) {
    work(Communicator(part));
    MPI_Comm_free(&part);
  }
  world().barrier();
#else
  if (count > 0) work(world());
#endif
}

/// A struct that Selvage cannot see into, whose size is no power of two.
struct Odd {
  std::array<unsigned char, 7> bytes;

  friend bool operator==(Odd const&, Odd const&) = default;
};

/// Any bits but those of a NaN, which equals nothing.
template <class T, class... Keys>
T bits_for(Keys const&... keys) {
  std::array<std::uint8_t, sizeof(T)> bytes{};
  for (std::size_t b = 0; b < bytes.size(); ++b)
    bytes[b] = static_cast<std::uint8_t>(detail::Hash().add(keys..., b, b).value() >> 8U) &
               (b % 4 == 3 ? 0xbfU : 0xffU);
  T value;
  std::memcpy(static_cast<void*>(&value), bytes.data(), sizeof value);
  return value;
}

template <int Dim>
void expect_same_boxes(Layout<Dim> const& restored, Layout<Dim> const& saved) {
  EXPECT_EQ(restored.domain(), saved.domain());
  EXPECT_TRUE(restored.boundaries() == saved.boundaries());
  EXPECT_TRUE(std::ranges::equal(restored.boxes(), saved.boxes()));
  if (restored.ranks() == saved.ranks()) {
    EXPECT_EQ(restored.hash(), saved.hash());
  }
}

}  // namespace selvage::test
