#include "comm/levels/level_reference.hpp"

namespace selvage::test {
namespace {

template <int Dim>
Point<Dim> unit(int axis) {
  Point<Dim> step{};
  step[axis] = 1;
  return step;
}

/// Calls `use(fields[0], …)` with one for each axis.
template <int Dim, class Fields, class Use>
void with_each_axis(Fields const& fields, Use const& use) {
  [&]<int... Axes>(std::integer_sequence<int, Axes...>) {
    use(fields[Axes]...);
  }(std::make_integer_sequence<int, Dim>{});
}

template <int Dim, class Exec>
std::vector<LevelFields<Dim, Exec>> fields_of(Exec const& exec,
                                              std::vector<LevelValues<Dim>> const& values,
                                              int seed = 0) {
  std::vector<LevelFields<Dim, Exec>> fields;
  fields.reserve(values.size());
  for (auto const& each : values) fields.emplace_back(exec, each, seed);
  return fields;
}

template <int Dim, class Exec>
std::vector<LevelValues<Dim>> read_all(std::vector<LevelFields<Dim, Exec>> const& fields) {
  std::vector<LevelValues<Dim>> values;
  values.reserve(fields.size());
  for (auto const& field : fields) values.push_back(field.read());
  return values;
}

template <int Dim>
std::vector<LevelValues<Dim>> random_fluxes(Levels<Dim> const& levels, int seed) {
  std::vector<LevelValues<Dim>> fluxes;
  fluxes.reserve(Dim);
  for (int d = 0; d < Dim; ++d)
    fluxes.push_back(agreeing_values<Dim>(
        levels, {.components = 2, .centring = nodal_along<Dim>(1U << d)}, 10 * seed + d));
  return fluxes;
}

/// In cells of level 0.
template <int Dim>
double volume_on(Levels<Dim> const& levels, int level) {
  return static_cast<double>(levels[0].domain().size()) /
         static_cast<double>(levels[level].domain().size());
}

template <int Dim>
PerAxis<double, Dim> weights_on(Levels<Dim> const& levels, int level, double step) {
  PerAxis<double, Dim> weights;
  for (int d = 0; d < Dim; ++d)
    weights[d] = step * volume_on(levels, level) * levels.refinement(level)[d];
  return weights;
}

template <int Dim>
void advance(LevelValues<Dim>& u, int level, double step,
             std::vector<LevelValues<Dim>> const& fluxes) {
  u.for_each([&](LevelBox const& box, Point<Dim> const& cell, int c) {
    for (int d = 0; d < Dim && box.level == level && u.points(box).contains(cell); ++d)
      u.at(box, cell, c) +=
          step * u.levels.refinement(level)[d] *
          (fluxes[d].at(box, cell, c) - fluxes[d].at(box, cell + unit<Dim>(d), c));
  });
}

/// One step of each level, in 2^level substeps, with arbitrary fluxes times `scale`.
template <int Dim, class Exec>
LevelValues<Dim> after_refluxed_step(Exec const& exec, LevelValues<Dim> values, int seed,
                                     double scale = 1) {
  Levels<Dim> const& levels = values.levels;
  std::vector<FluxRegister<Dim>> registers;
  for (int level = 1; level < levels.size(); ++level)
    registers.emplace_back(world(), levels, level);

  for (int level = 0; level < levels.size(); ++level) {
    double const step = scale / (1 << level);
    for (int substep = 0; substep < 1 << level; ++substep) {
      auto const fluxes = random_fluxes(levels, substep);
      advance(values, level, step, fluxes);
      with_each_axis<Dim>(fields_of(exec, fluxes, seed), [&](auto const&... each) {
        if (level > 0)
          registers[level - 1].add_fine(exec, weights_on(levels, level, step), each...);
        if (level + 1 < levels.size())
          registers[level].add_coarse(exec, weights_on(levels, level, step), each...);
        exec.fence();
      });
    }
  }

  LevelFields const u(exec, values, seed);
  for (int level = 0; level + 1 < levels.size(); ++level)
    registers[level].reflux(exec, u[level], 1 / volume_on(levels, level));
  auto const corrected = u.read();
  for (auto const& each : registers) each.reflux(exec, u, 1);
  EXPECT_TRUE(u.read().are(corrected.function())) << "a reflux clears the register";
  return corrected;
}

SELVAGE_SUITE_ON_SPACES(Conservation);

TYPED_TEST(Conservation, HoldsForPatchesThroughACorrectedStepAndARegrid) {
  for_level_dimensions({5, 6, 2}, [](auto dimension, Random& random) {
    constexpr int dim = dimension();
    TypeParam const exec;
    auto const levels =
        random_patches_over<dim>(random, random_base<dim>(random, world().size(), periodic), 0);
    auto const before = agreeing_values<dim>(levels, {.components = 2});
    auto const stepped =
        averaged_down(exec, after_refluxed_step(exec, before, random.between(0, 99)));
    EXPECT_NEAR(total_of(stepped), total_of(before), 1e-9);
    EXPECT_NEAR(total_of(regridded(exec, random_patches_over(random, levels, levels.ratio(1)),
                                   stepped, conservative)),
                total_of(before), 1e-9);
  });
}

TYPED_TEST(Conservation, ARefluxHasTheSameBitsOnAnyRanksAndSpace) {
  Random random(5);
  auto const levels =
      random_patches_over<2>(random, random_base<2>(random, world().size(), periodic), 2);
  auto const run = [](auto const& exec, Levels<2> const& on, int seed) {
    return after_refluxed_step(
        exec, agreeing_values<2>(on, {.components = 2, .factors = {{0, -1, {1}}}}), seed, 0.1);
  };
  EXPECT_TRUE(run(TypeParam(), levels, 0)
                  .are(run(HostExec(), dealt_anew(random, levels, world().size()), 7).function()));
}

TYPED_TEST(Conservation, AFluxAcrossAWrapTakesTheFieldsFactor) {
  TypeParam const exec;
  Box<1> const domain{{0}, {8}};
  Levels<1> const levels({tile(domain, 4, world().size(), periodic),
                          balance<1>(domain.refine(2), {{{0}, {4}}}, world().size(), periodic)});
  LevelFields const flux(
      exec, LevelValues<1>(levels, {.centring = node_centred}, [](auto const&...) { return 1.0; }));
  LevelFields const u(
      exec, LevelValues<1>(levels, {.factors = {{0, 3}}}, [](auto const&...) { return 0.0; }));
  FluxRegister const fluxes(world(), levels, 1);
  fluxes.add_coarse(exec, 9, flux);
  fluxes.clear();
  fluxes.add_fine(exec, 2, flux);
  fluxes.reflux(exec, u, 0.5);
  EXPECT_TRUE(u.read().are([](LevelBox const& box, Point<1> const& cell, int) {
    constexpr double gains[] = {0, 0, 1, 0, 0, 0, 0, -3};
    return box.level == 0 ? gains[cell[0]] : 0;
  }));
}

TYPED_TEST(Conservation, HoldsForATreeThroughMatchedFluxesAndARegrid) {
  for_level_dimensions({3, 3, 1}, [](auto dimension, Random& random) {
    constexpr int dim = dimension();
    TypeParam const exec;
    auto const tree = random_tree<dim>(random, world().size(), periodic);
    auto u = agreeing_values<dim>(tree, {.ghosts = 1, .components = 2});
    double const total = total_of(u);

    auto const fluxes = fields_of(exec, random_fluxes(tree, 0));
    LevelHalo(world(), tree, {}).match_fluxes(exec, average, fluxes);
    auto const matched = read_all(fluxes);
    for (int level = 0; level < tree.size(); ++level) advance(u, level, 1, matched);
    EXPECT_EQ(total_of(u), total);
    EXPECT_EQ(total_of(regridded(exec, adapted_at_random(random, tree, 8), filled(exec, u, minmod),
                                 minmod)),
              total);
  });
}

/// Faces that are the curl of a random potential on edges, and what should keep it free of
/// divergence. The cells are no cubes.
template <int Dim, class Exec>
class MagneticField {
 public:
  MagneticField(Levels<Dim> const& levels, int seed) : seed_(seed) {
    std::vector<LevelValues<Dim>> faces;
    faces.reserve(Dim);
    for (int d = 0; d < Dim; ++d)
      faces.emplace_back(levels, options_of(d), [](auto const&...) { return 5.0; });
    for (int a = 0; a < Dim; ++a) {
      for (int b = 0; b < a; ++b) {
        auto const edges = potential(levels, (1U << a) + (1U << b));
        add_derivative(faces[a], edges, b, 1);
        add_derivative(faces[b], edges, a, -1);
      }
    }
    fields_ = fields_of(exec_, faces, seed);
    fill(levels);
  }

  void regrid(Levels<Dim> const& to, Levels<Dim> const& from) {
    std::vector<LevelValues<Dim>> faces;
    faces.reserve(Dim);
    for (int d = 0; d < Dim; ++d) faces.emplace_back(to, options_of(d));
    auto next = fields_of(exec_, faces, seed_);
    with_each_axis<Dim>(next, [&](auto const&... made) {
      with_each_axis<Dim>(fields_, [&](auto const&... old) {
        Regrid(world(), to, from)
            .copy(exec_, conservative, divergence_free(spacing(), made...),
                  divergence_free(spacing(), old...));
      });
    });
    exec_.fence();
    fields_ = std::move(next);
    fill(to);
  }

  std::vector<LevelValues<Dim>> read() const { return read_all(fields_); }

  /// In every cell and ghost.
  testing::AssertionResult has_no_divergence() const {
    auto const faces = read();
    LevelValues<Dim> divergence(faces[0].levels, {.ghosts = 2});
    divergence.for_each([&](LevelBox const& box, Point<Dim> const& cell, int c) {
      divergence.at(box, cell, c) = 0;
      for (int d = 0; d < Dim; ++d)
        divergence.at(box, cell, c) +=
            (faces[d].at(box, cell + unit<Dim>(d)) - faces[d].at(box, cell)) / spacing()[d];
    });
    return divergence.are([](auto const&...) { return 0.0; }, 1e-11);
  }

 private:
  static PerAxis<double, Dim> spacing() {
    PerAxis<double, Dim> lengths;
    for (int d = 0; d < Dim; ++d) lengths[d] = 1 + 0.75 * d;
    return lengths;
  }

  static FieldOptions<Dim> options_of(int axis) {
    return {.ghosts = 2, .centring = nodal_along<Dim>(1U << axis)};
  }

  LevelValues<Dim> potential(Levels<Dim> const& levels, unsigned nodal) const {
    FieldOptions<Dim> const options{.centring = nodal_along<Dim>(nodal)};
    if (!levels.is_tree())
      return averaged_down(exec_, agreeing_values(levels, options, static_cast<int>(nodal)));
    LevelFields const edges(exec_, noisy_values(levels, options, static_cast<int>(nodal)));
    LevelHalo(world(), levels, {}).match_fluxes(exec_, average, edges);
    return edges.read();
  }

  static void add_derivative(LevelValues<Dim>& faces, LevelValues<Dim> const& edges, int axis,
                             double sign) {
    faces.for_each([&](LevelBox const& box, Point<Dim> const& face, int /*c*/) {
      if (faces.points(box).contains(face))
        faces.at(box, face) += sign *
                               (edges.at(box, face + unit<Dim>(axis)) - edges.at(box, face)) *
                               (1 << box.level) / spacing()[axis];
    });
  }

  void fill(Levels<Dim> const& levels) const {
    with_each_axis<Dim>(fields_, [&](auto const&... each) {
      LevelHalo(world(), levels, {.ghosts = 2})
          .fill(exec_, minmod, divergence_free(spacing(), each...));
    });
  }

  Exec exec_;
  int seed_;
  std::vector<LevelFields<Dim, Exec>> fields_;
};

TYPED_TEST(Conservation, OfDivergenceHoldsThroughFillsAndRegridsThatKeepOldFaces) {
  for_level_dimensions({2, 4, 2}, [seed = std::make_shared<int>()](auto dimension, Random& random) {
    constexpr int dim = dimension();
    bool const is_tree = ++*seed % 2 == 0;
    auto levels = is_tree ? random_tree<dim>(random, world().size(), periodic)
                          : random_patches_over<dim>(
                                random, random_base<dim>(random, world().size(), periodic), 2);
    MagneticField<dim, TypeParam> field(levels, random.between(0, 99));
    EXPECT_TRUE(field.has_no_divergence());

    for (int step = 0; step < (dim == 3 ? 1 : 3); ++step) {
      auto const before = field.read()[0];
      auto const next = is_tree ? adapted_at_random(random, levels, 8 * dim)
                                : random_patches_over<dim>(random, levels, 2);
      field.regrid(next, std::exchange(levels, next));
      EXPECT_TRUE(field.has_no_divergence());

      auto const after = field.read()[0];
      LevelReference const old_faces(before);
      EXPECT_TRUE(after.are(
          [&](LevelBox const& box, Point<dim> const& face, int c) {
            auto const kept = after.points(box).contains(face) ? old_faces.held(box.level, face, c)
                                                               : std::nullopt;
            return kept.value_or(after.at(box, face, c));
          },
          1e-12));
    }
  });
}

// The divergence would be 0 with other shares too.
TYPED_TEST(Conservation, InnerFacesFollowTothAndRoe) {
  TypeParam const exec;
  Box<3> const domain{{0, 0, 0}, {4, 4, 4}};
  Levels<3> const base({split(domain, world().size(), periodic)});
  Levels<3> const levels(
      {base[0], balance<3>(domain.refine(2), {{{2, 2, 2}, {4, 4, 4}}}, world().size(), periodic)});
  PerAxis<double, 3> const size(1, 2, 3);
  std::vector<LevelValues<3>> faces;
  faces.reserve(3);
  for (int d = 0; d < 3; ++d)
    faces.push_back(
        agreeing_values<3>(levels, {.ghosts = 2, .centring = nodal_along<3>(1U << d)}, d));
  auto const fields = fields_of(exec, faces);
  LevelHalo(world(), levels, {.ghosts = 2})
      .fill(exec, linear, divergence_free(size, fields[0], fields[1], fields[2]));
  auto const b = read_all(fields);

  // The cell below the patch along x, whose high face is the patch's own.
  Point<3> const first{0, 2, 2};
  auto const mean = [&](int part, unsigned axes) {
    double sum = 0;
    for (Point<3> const& corner : cells_of(Box<3>{{}, {2, 2, 2}})) {
      Point<3> face = first + corner;
      face[part] += corner[part];
      double sign = 1;
      for (int d = 0; d < 3; ++d) sign *= (axes >> d & 1U) != 0 ? 2 * corner[d] - 1 : 1;
      sum += sign * b[part].at({1, 0}, face) / size[part] / 8;
    }
    return sum;
  };
  auto const u = [&](int i) { return b[0].at({1, 0}, first + Point<3>{i, 0, 1}); };
  EXPECT_NEAR(u(1),
              (u(0) + u(2)) / 2 + mean(1, 0b011) + mean(2, 0b101) + 0.9 * mean(1, 0b111) -
                  0.8 * mean(2, 0b111),
              1e-12);
}

}  // namespace
}  // namespace selvage::test
