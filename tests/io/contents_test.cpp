// What a file says of itself, and what calls refuse.

#include "io/small_state.hpp"

namespace selvage::test::file_contents {

TEST(FileContents, NamesAndAttributesComeBackAsTheyWereGiven) {
  using namespace std::string_literals;
  SmallState state;
  std::vector<NamedField> fields;
  Attributes attributes{{"empty", ""},
                        {"deck", "ρ = 1\n\0after"s + std::string(100'000, 'x')},
                        {"dt", 0.1},
                        {"seed", std::numeric_limits<std::int64_t>::min()},
                        {"none", std::vector<double>()},
                        {"one", std::vector<double>{2.5}},
                        {"counts", std::vector<std::int64_t>{3, -1}}};
  for (std::string const& name :
       {"a/b"s, "a%2Fb"s, "/"s, "."s, ".."s, "./a"s, "a.b"s, "%"s, " é 密度 🌊"s, "a\0b\n"s,
        "\xff"s, std::string(max_name_bytes, '/')}) {
    fields.push_back({name, state.u});
    attributes[name] = name;
  }
  save(state.exec, world(), state.path, state.layout,
       {.spacing = {0.5, 2}, .time = 3, .origin = {-1, 7}, .attributes = attributes}, fields);

  Checkpoint const file(world(), state.path);
  EXPECT_EQ(file.dimension(), 2);
  EXPECT_EQ(file.level_count(), 1);
  EXPECT_EQ(file.time(), 3);
  EXPECT_THAT(file.spacing(), testing::ElementsAre(0.5, 2));
  EXPECT_THAT(file.origin(), testing::ElementsAre(-1, 7));
  EXPECT_TRUE(file.attributes() == attributes);
  EXPECT_EQ(file.fields().size(), fields.size());
  for (NamedField const& field : fields) {
    EXPECT_EQ(file.field(field.name), (SavedField{"float64", 2, {cell_centred, cell_centred}}));
    state.u.set(SmallState::values(0));
    file.load(state.exec, field.name, state.layout, state.u);
    EXPECT_TRUE(state.u.holds(SmallState::values(1)));
  }

  EXPECT_EQ(file.attribute<double>("dt"), 0.1);
  EXPECT_EQ(file.attribute<std::string>("a/b"), "a/b");
  EXPECT_ERROR(file.attribute<int>("dt"), "\"dt\" is a double, and not an integer");
  EXPECT_ERROR(file.attribute<int>("seed"), "beyond the type");
  EXPECT_ERROR(file.attribute<std::uint64_t>("seed"), "beyond the type");
  EXPECT_ERROR(file.attribute<int>("step"), "state.vtkhdf\": it has no attribute \"step\"");
}

TEST(FileContents, ALoadThatDoesNotFitChangesNothingOnAnyRank) {
  SmallState state;
  auto const& [exec, folder, path, layout, u] = state;
  Checkpoint const file(world(), path);
  state.u.set(SmallState::values(2));
  int const rank = world().rank();

  EXPECT_ERROR(file.load(state.exec, "v", state.layout, state.u),
               "selvage::Checkpoint::load: \"" + path + "\": it has no field \"v\"; it has \"u\"");
  auto const load = [&](Layout<2> const& boxes, FieldRef const& field) {
    file.load(state.exec, "u", boxes, field);
  };
  Field<float, 2> const floats(exec, "floats", layout, rank, {.components = 2});
  Field<double, 2> const three(exec, "three", layout, rank, {.components = 3});
  Field<double, 2> const faces(exec, "faces", layout, rank,
                               {.components = 2, .centring = {node_centred, cell_centred}});
  EXPECT_ERROR(load(state.layout, floats),
               "saved as 2 x float64 on (cell, cell), but is to be loaded as 2 x float32");
  EXPECT_ERROR(load(state.layout, three), "as 3 x float64");
  EXPECT_ERROR(load(state.layout, faces), "as 2 x float64 on (node, cell)");
  EXPECT_ERROR(load(state.layout, rank + 1 == world().size() ? FieldRef() : state.u), "is empty");
  EXPECT_ERROR(load(tile(state.layout.domain(), 2, world().size(), open), state.u), "other boxes");
  EXPECT_ERROR(load(tile(state.layout.domain(), 3, world().size() + 1, open), state.u),
               "ranks, but");
  EXPECT_ERROR(file.layout<3>(), "its boxes have 2 axes, and not 3");
  EXPECT_ERROR(file.layout<2>(1), "it has no level 1");

  Layout<2> const finer = layout.refine(2);
  EXPECT_ERROR(load(finer, Field<double, 2>(state.exec, "fine", finer, rank, {.components = 2})),
               "no level with the domain [(0,0), (16,12)); it has [(0,0), (8,6))");

  Layout<2> const part(layout.domain(), {{{0, 0}, {8, 5}}}, {0}, world().size(), open);
  save(exec, world(), path, part, {},
       {{"u", Field<double, 2>(exec, "u", part, rank, {.components = 2})}});
  EXPECT_ERROR(state.load_from(state.path), "it lacks ");
  EXPECT_TRUE(u.holds(SmallState::values(2)));
}

TEST(FileContents, ASaveWithBadArgumentsLeavesTheEarlierFile) {
  SmallState state;
  auto const try_to_save = [&](SaveOptions<2> const& options,
                               std::vector<NamedField> const& fields) {
    save(state.exec, world(), state.path, state.layout, options, fields);
  };
  EXPECT_ERROR(try_to_save({.spacing = 0}, {}), "state.vtkhdf\": .spacing is 0");
  EXPECT_ERROR(try_to_save({.origin = std::nan("")}, {}), ".origin is");
  EXPECT_ERROR(try_to_save({}, {{"", state.u}}), "a name has 0 bytes");
  EXPECT_ERROR(try_to_save({.attributes = {{std::string(1025, 'a'), 1}}}, {}), "1025 bytes");
  EXPECT_ERROR(try_to_save({}, {{"u", state.u}, {"u", state.u}}), "two fields are called \"u\"");
  EXPECT_ERROR(try_to_save({}, {{"u", std::vector<FieldRef>(2, state.u)}}), "is a list of 2");

  int const rank = world().rank();
  Layout<2> const cell({{0, 0}, {1, 1}}, {{{0, 0}, {1, 1}}}, {0}, world().size(), open);
  Field<double, 2> const wide(state.exec, "wide", cell, rank, {.components = (1 << 17) + 1});
  EXPECT_ERROR(save(state.exec, world(), state.path, cell, {}, {{"wide", wide}}),
               "the limit is 1048576");
  if (world().size() > 1) {
    Field<double, 2> const ragged(state.exec, "u", state.layout, rank, {.components = 1 + rank});
    EXPECT_ERROR(try_to_save({}, {{"u", ragged}}), "has 1 components on rank 0");
    EXPECT_ERROR(try_to_save({}, {{rank == 0 ? "u" : "v", state.u}}), "ranks disagree");
    EXPECT_ERROR(state.save_as(state.path + std::to_string(rank), 2), "ranks disagree");
    EXPECT_ERROR(state.load_from(rank == 0 ? state.path : "other"), "ranks disagree");
  }
  EXPECT_TRUE(state.file_has(1));
  EXPECT_THAT(state.folder.names(), testing::ElementsAre("state.vtkhdf"));
}

}  // namespace selvage::test::file_contents
