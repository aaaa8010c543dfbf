#pragma once

#include "io/files.hpp"

namespace selvage::test {

/// One field, with a file of it.
struct SmallState {
  DefaultExec exec;
  Folder folder;
  std::string path = folder / "state.vtkhdf";
  Layout<2> layout = tile(Box<2>{{0, 0}, {8, 6}}, 3, world().size(), periodic);
  TestField<double, 2> u{exec, layout, {.components = 2}};

  static Contents<double, 2> values(int version) {
    return [=](int, Point<2> const& at, int c) { return bits_for<double>(version, at, c); };
  }

  SmallState() { save_as(path, 1); }

  void save_as(std::string const& name, int version) {
    u.set(values(version));
    save(exec, world(), name, layout, {.time = 0.5, .attributes = {{"step", 7}}}, {{"u", u}});
  }

  void load_from(std::string const& name) const {
    Checkpoint(world(), name).load(exec, "u", layout, u);
  }

  testing::AssertionResult file_has(int version) {
    u.set(values(0));
    load_from(path);
    return u.holds(values(version));
  }
};

}  // namespace selvage::test
