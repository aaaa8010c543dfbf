// Random combinations of every option, against the reference.

#include "support/reference.hpp"

namespace selvage::test {
namespace {

SELVAGE_SUITE_ON_SPACES(RandomOptions);

using Complex = std::complex<double>;

template <int Dim>
Halo<Dim> random_halo(Random& random) {
  constexpr int widest[] = {20, 5, 2, 1};
  HaloOptions<Dim> const options{
      {random.point<Dim>(0, widest[Dim - 1]), random.point<Dim>(1, widest[Dim - 1])},
      "",
      false,
      {.buffers = random.one_in(2) ? direct_if_possible() : Buffers::staged},
      random.one_in(3) ? NodeOwner::box_above : NodeOwner::lowest_id,
      random.one_in(4)};
  return {world(), random_layout<Dim>(random, world().size()), options};
}

/// Whole numbers and factors that keep them whole, so that any order of adding gives the same.
template <class T, int Dim, class Exec>
struct Subject {
  Subject(Halo<Dim> const& halo, Selection const& selection, Complex factor, Random& random)
      : options(random_options(halo, factor, random)),
        reference{halo.layout(), with_ghosts(halo.options(), options.ghosts), options.centring,
                  selection, options.factors},
        field(Exec{}, halo.layout(), options, random.between(0, 1000)),
        before(distinct_values<T, Dim>(random.between(0, 99))) {
    field.set(before);
  }

  static FieldOptions<Dim> random_options(Halo<Dim> const& halo, Complex factor, Random& random) {
    FieldOptions<Dim> chosen{halo.options().ghosts, 3};
    if (random.one_in(3))
      chosen.exchanged = chosen.ghosts = {chosen.ghosts.low, random.point<Dim>(0, 1)};
    for (int d = 0; d < Dim; ++d) {
      if (random.one_in(4)) chosen.centring[d] = node_centred;
      if (random.one_in(3))
        chosen.factors.push_back(
            {d, factor, random.one_in(2) ? std::vector{1, 2} : std::vector<int>{}});
    }
    return chosen;
  }

  testing::AssertionResult holds_result_of(Operation operation) const {
    if (operation == Operation::fill) return field.holds(reference.filled(before));
    return field.holds(reference.template combined<T>(before, 3, [&](T a, T b) {
      if constexpr (std::is_arithmetic_v<T>) {
        if (operation != Operation::sum)
          return operation == Operation::min ? std::min(a, b) : std::max(a, b);
      }
      return a + b;
    }));
  }

  FieldOptions<Dim> options;
  Reference<Dim> reference;
  TestField<T, Dim, Exec> field;
  Contents<T, Dim> before;
};

TYPED_TEST(RandomOptions, AgreeWithTheReference) {
  for_dimensions_and_seeds(24, []<class Dimension>(Dimension, Random& random) {
    constexpr int dim = Dimension::value;
    Selection const selection = random_selection<dim>(random);
    auto const halo = random_halo<dim>(random).only(selection);
    auto const operation = static_cast<Operation>(random.between(0, 5) % 4);
    Subject<std::int64_t, dim, TypeParam> const whole(halo, selection, -1, random);
    Subject<Complex, dim, TypeParam> const phased(halo, selection, {0, 1}, random);
    std::vector<FieldRef> fields{whole.field};
    if (operation == Operation::fill || operation == Operation::sum) fields.push_back(phased.field);

    halo.start(TypeParam{}, operation, fields).finish();
    EXPECT_TRUE(whole.holds_result_of(operation));
    if (fields.size() > 1) {
      EXPECT_TRUE(phased.holds_result_of(operation));
    }
  });
}

TYPED_TEST(RandomOptions, MakeSumTheAdjointOfFill) {
  for_dimensions_and_seeds(8, []<class Dimension>(Dimension, Random& random) {
    constexpr int dim = Dimension::value;
    Selection const selection = random_selection<dim>(random);
    auto const halo = random_halo<dim>(random).only(selection);
    Subject<std::int64_t, dim, TypeParam> subject(halo, selection, -1, random);
    Contents<std::int64_t, dim> const x = [&](int id, Point<dim> const& point, int c) {
      bool const is_read = subject.reference.points(id).contains(point) &&
                           !subject.reference.is_exchanged(id, point, c);
      return is_read ? subject.before(id, point, c) : 0;
    };
    auto const y = distinct_values<std::int64_t, dim>(500);

    subject.field.set(x);
    halo.fill(TypeParam{}, subject.field);
    std::int64_t const filled_x_dot_y = world().sum(subject.field.dot(y));
    subject.field.set(y);
    halo.sum(TypeParam{}, subject.field);
    EXPECT_EQ(world().sum(subject.field.dot(x)), filled_x_dot_y);
  });
}

TYPED_TEST(RandomOptions, RedistributeBetweenAnyTwoLayouts) {
  for_dimensions_and_seeds(10, []<class Dimension>(Dimension, Random& random) {
    constexpr int dim = Dimension::value;
    auto const from = random_layout<dim>(random, world().size());
    auto const to =
        balance(from.domain(), random_boxes(random, from.domain(), 9), world().size(), open);
    Centring const centring = random.one_in(3) ? node_centred : cell_centred;
    TestField<std::int64_t, dim, TypeParam> source({}, from, {1, 3, centring},
                                                   random.between(0, 99));
    TestField<std::int64_t, dim, TypeParam> const target(
        {}, to, {random.between(0, 1), 3, centring}, random.between(0, 99));
    auto const values = distinct_values<std::int64_t, dim>();
    source.set(values);

    Redistribution(world(), to, from).copy(TypeParam{}, target, source);
    EXPECT_TRUE(target.holds([&](int id, Point<dim> const& point, int c) -> std::int64_t {
      for (int owner = 0; owner < from.size() && points_of(to.box(id), centring).contains(point);
           ++owner)
        if (points_of(from.box(owner), centring).contains(point)) return values(owner, point, c);
      return 0;
    }));
  });
}

}  // namespace
}  // namespace selvage::test
