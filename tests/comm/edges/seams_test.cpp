#include "comm/edges/patchwork.hpp"

#include <deque>

namespace selvage::test {
namespace {

SELVAGE_SUITE_ON_SPACES(Glued);

/// A vector on a patchwork, as one field for each axis or as components of one, and a scalar.
template <int Dim, class Exec>
struct GluedSubject {
  using Whole = std::int64_t;

  /// A value that some box holds, with its sign as a component along an axis of the whole.
  struct Held {
    int field;
    int id;
    Point<Dim> point;
    int c;
    int sign;
  };
  /// Where it is in the whole, along which axis it points or -1, and which of that kind it is.
  using Key = std::tuple<std::array<int, Dim>, int, int>;

  /// With walls, it has one layer of ghosts all round.
  explicit GluedSubject(Random& random, bool has_walls = false)
      : patchwork(random),
        selection(!has_walls && random.one_in(2) ? random_selection<Dim>(random) : Selection()),
        halo(Halo(world(), patchwork.glued(random),
                  has_walls ? HaloOptions<Dim>{1} : random_options(random))
                 .only(selection)),
        is_pair(random.one_in(4)),
        in_one_field(random.one_in(3)) {
    Centring const along = random.one_in(2) ? node_centred : cell_centred;
    Centring const across = random.one_in(2) ? node_centred : cell_centred;
    for (int f = 0; f < (in_one_field ? 1 : Dim + 1); ++f) {
      PerAxis<Centring, Dim> centring = across;
      if (!in_one_field && f < Dim) centring[f] = along;
      references.push_back({halo.layout(), halo.options(), centring, selection});
      fields.emplace_back(Exec{}, halo.layout(),
                          FieldOptions<Dim>{halo.options().ghosts, components(), centring}, seed);
      before.push_back(distinct_values<Whole, Dim>(1000 * f));
      fields.back().set(before.back());
    }
    find_owners();
  }

  static HaloOptions<Dim> random_options(Random& random) {
    constexpr int widest[] = {9, 4, 2, 1};
    return {
        .ghosts = {random.point<Dim>(0, widest[Dim - 1]), random.point<Dim>(1, widest[Dim - 1])},
        .messages = {.buffers = random.one_in(2) ? direct_if_possible() : Buffers::staged},
        .shared_nodes_are_ghosts = random.one_in(4)};
  }

  int components() const { return in_one_field ? Dim + 2 : 3; }

  /// Calls `run(fields…)`.
  template <class Run>
  void pass(Run const& run) const {
    [&]<int... Axes>(std::integer_sequence<int, Axes...>) {
      if (in_one_field) {
        run(TurningComponents<FieldRef>{fields[0], {(Dim - Axes)...}, Dim, !is_pair},
            std::vector<FieldRef>{});
      } else {
        run(is_pair ? as_pair(FieldRef(fields[Axes])...) : as_vector(FieldRef(fields[Axes])...),
            std::vector<FieldRef>{fields[Dim]});
      }
    }(std::make_integer_sequence<int, Dim>{});
  }

  std::pair<Key, int> key_and_sign(int f, int id, Point<Dim> const& point, int c) const {
    auto const& block = patchwork.block_of(halo.layout().box(id));
    auto const at = patchwork.in_whole(block, point, references[f].centring);
    int const part = in_one_field ? Dim - c : f;
    if (part < 0 || part >= Dim) return {{at, -1, c}, 1};
    return {{at, block.axes[part], in_one_field ? 0 : c}, is_pair ? 1 : block.signs[part]};
  }

  /// Calls `visit(held, key)` for every value that any box stores.
  void for_each_value(std::function<void(Held const&, Key const&)> const& visit) const {
    for (int f = 0; f < std::ssize(fields); ++f) {
      for (int id = 0; id < halo.layout().size(); ++id) {
        for (auto const& point : cells_of(references[f].points(id).grow(halo.options().ghosts))) {
          for (int c = 0; c < components(); ++c) {
            auto const [key, sign] = key_and_sign(f, id, point, c);
            visit({f, id, point, c, sign}, key);
          }
        }
      }
    }
  }

  void find_owners() {
    auto const claim = [](Held const& held) {
      return std::pair(held.id, std::to_array(held.point.coordinates));
    };
    for_each_value([&](Held const& held, Key const& key) {
      if (!references[held.field].points(held.id).contains(held.point)) return;
      Held& owner = owners.try_emplace(key, held).first->second;
      if (claim(held) < claim(owner)) owner = held;
    });
  }

  /// The value that an exchange pairs this one with.
  Held const* partner_of(Held const& held, Key const& key, bool shared_nodes_alone) const {
    auto const found = owners.find(key);
    if (found == owners.end()) return nullptr;
    Held const& owner = found->second;
    Reference<Dim> const& reference = references[held.field];
    if (!reference.points(held.id).contains(held.point))
      return !shared_nodes_alone && reference.is_exchanged(held.id, held.point, held.c) ? &owner
                                                                                        : nullptr;
    if (owner.id == held.id && owner.point == held.point) return nullptr;

    bool const is_chosen =
        selection.components.empty() || std::ranges::count(selection.components, held.c) > 0;
    bool const has_parity =
        selection.parity == Parity::all || selection.parity == parity_of(held.point);
    return is_chosen &&
                   (shared_nodes_alone || (halo.options().shared_nodes_are_ghosts && has_parity))
               ? &owner
               : nullptr;
  }

  /// Applies an operation to the expected values.
  void expect(Operation operation, bool shared_nodes_alone = false) {
    auto const old = changed;
    auto const value = [&](auto const& from, Held const& held) {
      auto const found = from.find(name_of(held));
      return found != from.end() ? found->second : before[held.field](held.id, held.point, held.c);
    };
    for_each_value([&](Held const& held, Key const& key) {
      Held const* const owner = partner_of(held, key, shared_nodes_alone);
      if (owner == nullptr) return;
      int const sign = held.sign * owner->sign;
      if (operation == Operation::fill) {
        changed[name_of(held)] = sign * value(old, *owner);
      } else {
        Whole const term = sign * value(old, held);
        Whole const so_far = value(changed, *owner);
        changed[name_of(*owner)] =
            operation == Operation::sum ? so_far + term : std::max(so_far, term);
      }
    });
  }

  /// Odd reflections at the open sides of the whole.
  void expect_walls() {
    auto const filled = changed;
    for_each_value([&](Held const& held, Key const& /*key*/) {
      auto const& block = patchwork.block_of(halo.layout().box(held.id));
      auto const [mirror, sign] =
          patchwork.reflected(block, held.point, references[held.field].centring);
      auto const found = filled.find(name_of({held.field, held.id, mirror, held.c, 1}));
      changed[name_of(held)] =
          sign *
          (found != filled.end() ? found->second : before[held.field](held.id, mirror, held.c));
    });
  }

  void check() const {
    for (int f = 0; f < std::ssize(fields); ++f) {
      EXPECT_TRUE(fields[f].holds([&](int id, Point<Dim> const& point, int c) {
        auto const found = changed.find(name_of({f, id, point, c, 1}));
        return found != changed.end() ? found->second : before[f](id, point, c);
      })) << "field "
          << f;
    }
  }

  static auto name_of(Held const& held) {
    return std::tuple(held.field, held.id, std::to_array(held.point.coordinates), held.c);
  }

  Patchwork<Dim> patchwork;
  Selection selection;
  Halo<Dim> halo;
  bool is_pair;
  bool in_one_field;
  int seed = halo.layout().size() + 2;
  std::vector<Reference<Dim>> references;
  std::deque<TestField<Whole, Dim, Exec>> fields;
  std::vector<Contents<Whole, Dim>> before;
  std::map<Key, Held> owners;
  std::map<std::tuple<int, int, std::array<int, Dim>, int>, Whole> changed;
};

TYPED_TEST(Glued, BlocksExchangeAsTheDomainThatTheyWereCutFrom) {
  for_dimensions_and_seeds({16, 24, 6, 1}, []<class Dimension>(Dimension, Random& random) {
    GluedSubject<Dimension::value, TypeParam> subject(random);
    for (Operation const operation :
         {random.one_in(3) ? Operation::max : Operation::sum, Operation::fill}) {
      subject.pass(
          [&](auto const&... all) { subject.halo.start(TypeParam{}, operation, all...).finish(); });
      subject.expect(operation);
      subject.check();
    }
  });
}

TYPED_TEST(Glued, BlocksHaveWallsWhereTheyAreNotGlued) {
  for_dimensions_and_seeds({4, 16, 2, 0}, []<class Dimension>(Dimension, Random& random) {
    GluedSubject<Dimension::value, TypeParam> subject(random, true);
    std::vector<BoundaryRule> const rules{{.condition = Condition::odd, .walls = Walls::all}};
    subject.pass(
        [&](auto const&... all) { subject.halo.fill(TypeParam{}, with_walls(all, rules)...); });
    subject.expect(Operation::fill);
    subject.expect_walls();
    subject.check();
  });
}

TYPED_TEST(Glued, BlocksAgreeOnTheNodesThatTheyShare) {
  for_dimensions_and_seeds({8, 16, 4, 0}, []<class Dimension>(Dimension, Random& random) {
    GluedSubject<Dimension::value, TypeParam> subject(random);
    if (subject.references.back().centring[0] == cell_centred) return;
    if (Dimension::value == 1 && subject.references[0].centring[0] == cell_centred) return;
    if (subject.in_one_field && !subject.selection.components.empty()) return;
    subject.pass(
        [&](auto const&... all) { subject.halo.agree(TypeParam{}, Agreement::sum, all...); });
    subject.expect(Operation::sum, true);
    subject.expect(Operation::fill, true);
    subject.check();
  });
}

TYPED_TEST(Glued, PartsOfAFaceLeaveTheRestAWall) {
  // The wake of a C-grid, whose first 3 cells along the floor meet its last 3.
  for (int const edge : {10, 3, 2}) {
    Layout<2> const layout = dealt(tile(Box<2>{{}, {10, 4}}, {edge, 2}, 1, open));
    Face const floor{1, Side::low};
    Halo const halo(world(),
                    seams(layout).glue({{{0, 0}, {3, 4}}, floor}, {{{7, 0}, {10, 4}}, floor},
                                       {.reversed = {true, false}}),
                    {.ghosts = 1});
    TestField<int, 2, TypeParam> u({}, layout, {.ghosts = 1});
    u.set(Reference<2>{layout, {}}.unfilled<int>(
        [](int, Point<2> const& p, int) { return 100 + p[0] + 10 * p[1]; }));
    halo.fill(TypeParam{},
              with_walls(u, {{Condition::zero_gradient},
                             {.condition = Condition::odd, .axes = {1}, .sides = Sides::low}}));

    EXPECT_TRUE(u.holds([](int, Point<2> const& p, int) {
      int const i = std::clamp(p[0], 0, 9);
      if (p[1] >= 0) return 100 + i + 10 * std::min(p[1], 3);
      return i < 3 || i >= 7 ? 109 - i : -100 - i;
    })) << edge;
  }
}

TYPED_TEST(Glued, VectorsMayLieAcrossTwoLaunches) {
  TypeParam const exec;
  CubedSphere const sphere{2};
  Halo const halo(world(), cubed_sphere(sphere.layout(2, world().size()), sphere), {.ghosts = 1});
  std::deque<TestField<int, 2, TypeParam>> fields;
  for (int f = 0; f < 35; ++f)
    fields.emplace_back(exec, halo.layout(), FieldOptions<2>{1})
        .set(distinct_values<int, 2>(f < 33 ? f : f - 2));
  std::vector<FieldRef> const scalars(fields.begin(), fields.begin() + 31);
  for (Operation const operation : {Operation::sum, Operation::fill}) {
    halo.start(exec, operation, scalars, as_vector(fields[31], fields[32])).finish();
    halo.start(exec, operation, as_vector(fields[33], fields[34])).finish();
  }
  EXPECT_EQ(download(exec, fields[31].data()), download(exec, fields[33].data()));
  EXPECT_EQ(download(exec, fields[32].data()), download(exec, fields[34].data()));
}

TEST(Glued, FacesThatCannotMeetAreRefused) {
  Box<2> const left{{0, 0}, {4, 3}};
  Box<2> const right{{6, 0}, {10, 3}};
  Layout<2> const layout(left.hull(right), {left, right}, {0, 0}, 1, open);
  Face const west{0, Side::low};
  Face const east{0, Side::high};
  Face const north{1, Side::high};

  auto glued = seams(layout).glue({left, east}, {right, west});
  EXPECT_ERROR(glued.glue({left, west}, {right, north}), "the faces are of unequal size");
  EXPECT_ERROR(glued.glue({left, west}, {right, west}),
               "[(6,0), (10,3)) along axis 0 is glued twice");
  EXPECT_ERROR(glued.glue({left, north}, {left, north}, {.shift = {1, 0}}), "is glued twice");
  EXPECT_ERROR(glued.glue({{{0, 0}, {2, 3}}, east}, {right, east}), "touches box 0");
  EXPECT_ERROR(glued.glue({left, west}, {right, east}, {.axes = {1, 1}}), "not a permutation");
  EXPECT_ERROR(glued.glue({left, west}, {right, east}, {.axes = {1, 0}}), "takes axis 0 to axis 1");
  EXPECT_ERROR(glued.glue({left, west}, {right, east}, {.reversed = {true, false}}),
               "a low face meets a high one");
  EXPECT_ERROR(glued.glue({left, west}, {right, east}, {.overlap = 5}), "an overlap of 5");
  EXPECT_ERROR(glued.glue({left, {2, Side::low}}, {right, east}), "there is no axis 2");
  EXPECT_ERROR(glued.glue({left.grow(1), west}, {right, east}), "is not inside the domain");
  EXPECT_ERROR(static_cast<void>(seams(split(left, 1, periodic)).glue({left, west}, {left, east})),
               "is periodic");
  EXPECT_EQ(glued.crossings().size(), 2U);
}

TEST(Glued, FieldsThatCannotTurnAreRefusedOnEveryRank) {
  DefaultExec const exec;
  CubedSphere const sphere{2};
  Layout<2> const layout = sphere.layout(2, world().size());
  Halo const halo(world(), cubed_sphere(layout, sphere), {.ghosts = 1});
  Field<double, 2> const u(exec, "u", layout, world().rank(), {1, 2, {node_centred, cell_centred}});
  Field<double, 2> const p(exec, "p", layout, world().rank(), {1, 2});
  Field<float, 2> const narrow(exec, "narrow", layout, world().rank(), {1, 2});
  Field<unsigned, 2> const count(exec, "count", layout, world().rank(), {1, 2});

  EXPECT_ERROR(halo.fill(exec, u), "\"u\" has the wrong centring");
  EXPECT_ERROR(halo.fill(exec, as_vector(u, u.clone(exec))), "\"u\" has the wrong centring");
  EXPECT_ERROR(halo.fill(exec, as_vector(u, {0, 1})), "pass it with its partner");
  EXPECT_ERROR(halo.fill(exec, as_vector(p)), "a seam turns axis 1 into axis 0");
  EXPECT_ERROR(halo.fill(exec, as_vector(p, {1, 1})), "component 1 twice");
  EXPECT_ERROR(halo.fill(exec, as_vector(p, {0, 2})), "has no component 2");
  EXPECT_ERROR(halo.fill(exec, as_vector(p, narrow)), "another element type");
  EXPECT_ERROR(halo.fill(exec, as_vector(count, {0, 1})), "have no sign");
  EXPECT_ERROR(halo.fill(exec, as_vector(as_pair(p, {0, 1}), p)), "is itself a vector");
  halo.fill(exec, as_pair(count, {0, 1}));

  if (world().size() == 1) return;
  EXPECT_ERROR(
      Halo(world(), world().rank() == 0 ? seams(layout) : cubed_sphere(layout, sphere), {}),
      "ranks disagree");
}

}  // namespace
}  // namespace selvage::test
