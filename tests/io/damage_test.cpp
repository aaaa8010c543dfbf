// Files that are not what `save` wrote.

#include "hdf5/dataset.hpp"
#include "io/small_state.hpp"

#include <sys/stat.h>

namespace selvage::test::damaged_files {

namespace hdf5 = detail::hdf5;

/// Changes a file as another program might.
inline void edit(std::string const& path, std::function<void(hdf5::Node const&)> const& change) {
  on_rank_0([&] {
    hdf5::Handle const file(H5Fopen(path.c_str(), H5F_ACC_RDWR, H5P_DEFAULT));
    change({hdf5::Handle(H5Gopen2(file, "/", H5P_DEFAULT)), ""});
  });
}

inline void set_anew(hdf5::Node const& node, char const* name, std::int64_t value) {
  hdf5::checked(H5Adelete(node.id(), name));
  node.set(name, value);
}

TEST(DamagedFiles, MissingCutAndForeignOnesAreNamedWithNoStack) {
  SmallState state;
  std::string const whole = contents_of(state.path);
  std::string const other = state.folder / "other";
  auto const expect = [&](std::string const& cause) {
    testing::internal::CaptureStderr();
    std::string const error = error_of([&] { state.load_from(other); });
    EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
    EXPECT_THAT(error, testing::StartsWith("selvage::Checkpoint: \"" + other + "\": "));
    EXPECT_THAT(error, testing::HasSubstr(cause));
  };
  expect("No such file or directory");
  on_rank_0([&] { mkfifo(other.c_str(), 0600); });
  expect("it is not a plain file");
  for (std::string const& bytes : {std::string(), std::string(5000, 'x')}) {
    write_bytes(other, bytes);
    expect("it is not an HDF5 file");
  }
  for (std::size_t const length : {std::size_t{100}, whole.size() / 2, whole.size() - 1}) {
    write_bytes(other, whole.substr(0, length));
    expect("it is cut short");
  }
  write_bytes(other, whole);
  edit(other, [](auto const& root) { H5Ldelete(root.id(), "Selvage", H5P_DEFAULT); });
  expect("it is not a checkpoint of Selvage's");
  write_bytes(other, whole);
  edit(other, [](auto const& root) { set_anew(root.open("Selvage"), "Version", 2); });
  expect("its format is version 2, which is newer than this Selvage's 1");
  EXPECT_ERROR(state.load_from(state.folder / ""), "it is a folder");
}

TEST(DamagedFiles, AChangedByteIsFoundOrDoesNotMatter) {
  SmallState state;
  std::string const whole = contents_of(state.path);
  double const first_value = SmallState::values(1)(0, {0, 0}, 0);
  auto const in_values = whole.find({reinterpret_cast<char const*>(&first_value), 8});
  std::string const other = state.folder / "other";
  auto const error_with_change_at = [&](std::size_t at) {
    std::string changed = whole;
    changed.at(at) = static_cast<char>(changed.at(at) ^ 1 << at % 8);
    write_bytes(other, changed);
    return error_of([&] {
      Checkpoint const file(world(), other);
      file.load(state.exec, "u", state.layout, state.u);
      EXPECT_EQ(file.layout<2>().hash(), state.layout.hash()) << at;
      EXPECT_EQ(file.time(), 0.5) << at;
      EXPECT_EQ(file.attribute<int>("step"), 7) << at;
    });
  };

  for (std::size_t at = in_values; at < in_values + 8; ++at)
    EXPECT_THAT(error_with_change_at(at), testing::HasSubstr("/u/Values0 is damaged"));
  int found = 0;
  testing::internal::CaptureStderr();
  for (std::size_t at = 0; at < whole.size(); at += 13 * static_cast<std::size_t>(world().size())) {
    if (error_with_change_at(at) != nothing_thrown) ++found;
    EXPECT_TRUE(state.u.holds(SmallState::values(1))) << at;
  }
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
  EXPECT_GT(found, 40);
}

TEST(DamagedFiles, SizesAreCheckedBeforeTheyAreBelieved) {
  SmallState state;
  std::string const whole = contents_of(state.path);
  auto const error_after = [&](std::function<void(hdf5::Node const&)> const& change) {
    write_bytes(state.path, whole);
    edit(state.path, change);
    return error_of([&] { Checkpoint const file(world(), state.path); });
  };
  auto const with_huge = [](char const* path, hid_t type, hsize_t columns) {
    return [=](hdf5::Node const& root) {
      std::array<hsize_t, 2> const extents{hsize_t{1} << 40U, columns};
      H5Ldelete(root.id(), path, H5P_DEFAULT);
      hdf5::Handle const space(H5Screate_simple(2, extents.data(), nullptr));
      H5Dclose(H5Dcreate2(root.id(), path, type, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
    };
  };
  using testing::HasSubstr;
  EXPECT_THAT(error_after(with_huge("Selvage/Level0/Boxes", H5T_STD_I32LE, 11)),
              HasSubstr("claims"));
  EXPECT_THAT(error_after(with_huge("Selvage/Attributes/step", H5T_STD_I64LE, 1)),
              HasSubstr("claims"));
  EXPECT_THAT(error_after(with_huge("VTKHDF/Level0/CellData/u", H5T_IEEE_F64LE, 2)),
              HasSubstr("is 1099511627776 x 2, and not 48 x 2"));
  EXPECT_THAT(
      error_after([](auto const& root) { set_anew(root.open("Selvage"), "Levels", 1 << 30); }),
      HasSubstr("Levels of /Selvage is 1073741824, and not from 1 to 32"));
  EXPECT_THAT(error_after([](auto const& root) { set_anew(root.open("Selvage"), "Dimension", 3); }),
              HasSubstr("has 2 values, and not 3"));
  EXPECT_THAT(error_after([](auto const& root) {
                set_anew(root.open("Selvage/Fields/u"), "Components", 1 << 20);
              }),
              HasSubstr("is 48 x 2, and not 48 x 1048576"));

  write_bytes(state.folder / "other", whole);
  EXPECT_THAT(error_after([&](hdf5::Node const& root) {
                H5Ldelete(root.id(), "VTKHDF", H5P_DEFAULT);
                H5Lcreate_external((state.folder / "other").c_str(), "/VTKHDF", root.id(), "VTKHDF",
                                   H5P_DEFAULT, H5P_DEFAULT);
              }),
              HasSubstr("cannot open /Selvage/Fields/u/Values0"));
}

TEST(DamagedFiles, RanksThatFindOtherFilesUnderOneNameRefuseThem) {
  if (world().size() == 1) GTEST_SKIP();
  SmallState state;
  on_rank_0([&] { std::filesystem::create_directory(state.folder / "later"); });
  save(state.exec, world(), state.folder / "later/state.vtkhdf", state.layout, {.time = 1}, {});
  auto const start = std::filesystem::current_path();
  std::filesystem::current_path(state.folder / (world().rank() == 0 ? "" : "later"));
  EXPECT_ERROR(state.load_from("state.vtkhdf"), "ranks disagree. Rank 0 has the time 0.5");
  std::filesystem::current_path(start);
}

TEST(DamagedFiles, TheApplicationKeepsItsOwnHandlerOfErrors) {
  auto const handler = [] {
    H5E_auto2_t found = nullptr;
    H5Eget_auto2(H5E_DEFAULT, &found, nullptr);
    return found;
  };
  auto* const before = handler();
  SmallState const state;
  EXPECT_ERROR(state.load_from("absent"), "No such file");
  EXPECT_NE(before, nullptr);
  EXPECT_EQ(handler(), before);
  EXPECT_EQ(H5Fget_obj_count(H5F_OBJ_ALL, H5F_OBJ_ALL), 0);
}

}  // namespace selvage::test::damaged_files
