// The even-odd staggered operator A = m² - D D on a 4-D lattice that is antiperiodic in time.
// It is checked on a free plane wave, whose eigenvalue is known, and for gauge covariance.

#include "colour.hpp"

#include <selvage/comm.hpp>

#include <Kokkos_Core.hpp>
#include <mpi.h>

#include <array>
#include <charconv>
#include <cstdio>
#include <numbers>
#include <string_view>

namespace lattice {

using Exec = Kokkos::DefaultExecutionSpace;
using selvage::Parity;
using Fermion = selvage::SiteField<Vector>;
using Links = std::array<selvage::SiteField<Matrix>, 4>;

constexpr double mass = 0.1;
constexpr int time_axis = 3;

// Not a lambda, since nvcc does not let one capture another.
template <class T, class Value>
struct Setter {
  selvage::SiteView<T> view;
  Value value;

  KOKKOS_FUNCTION void operator()(int x) const { view.set(x, value(x)); }
};

class Staggered {
 public:
  Staggered(selvage::Communicator const& comm, selvage::Box<4> const& domain)
      : sites(selvage::split(domain, comm.size(), selvage::periodic), comm.rank()),
        tables(exec, sites),
        halo(comm, sites) {}

  Fermion fermion(char const* name) const {
    return {exec, name, sites, {.factors = {selvage::antiperiodic(time_axis)}}};
  }

  Kokkos::RangePolicy<Exec> over(Parity parity) const {
    selvage::Range const range = sites.sites(parity);
    return {exec, static_cast<int>(range.begin), static_cast<int>(range.end)};
  }

  /// out = D in, on the sites of one parity.
  void hop(Links const& links, Fermion const& out, Fermion const& in, Parity parity) const {
    // The links travel only the first time, since they then stay fresh.
    auto pending = halo.only({.parity = selvage::opposite(parity)}).start_refresh(exec, in);
    for (int mu = 0; mu < 4; ++mu) halo.only({selvage::backward(mu)}).refresh(exec, links[mu]);
    pending.finish();

    Kokkos::Array<selvage::SiteView<Matrix const>, 4> u;
    for (int mu = 0; mu < 4; ++mu) u[mu] = links[mu].view(selvage::read_only);
    auto const psi = in.view(selvage::read_only);
    auto const result = out.view(selvage::overwrite, parity);  // those halos are now stale
    auto const near = tables;
    Kokkos::parallel_for(
        "hop", over(parity), KOKKOS_LAMBDA(int x) {
          Vector sum{};
          double half = 0.5;  // with the staggered phase
          for (int mu = 0; mu < 4; ++mu) {
            int const ahead = near.neighbour(x, selvage::forward(mu));
            int const behind = near.neighbour(x, selvage::backward(mu));
            sum = mix(1, sum, half, u[mu].get(x) * psi.get(ahead));
            sum = mix(1, sum, -half, adjoint(u[mu].get(behind)) * psi.get(behind));
            if (near.coordinates(x, mu) % 2 == 1) half = -half;
          }
          result.set(x, sum);
        });
  }

  /// A in, on the even sites.
  Fermion apply(Links const& links, Fermion const& in) const {
    Fermion out = fermion("out");
    hop(links, out, in, Parity::odd);
    hop(links, out, out, Parity::even);
    auto const psi = in.view(selvage::read_only);
    auto const result = out.view(selvage::read_write, Parity::even);
    Kokkos::parallel_for(
        "mass", over(Parity::even),
        KOKKOS_LAMBDA(int x) { result.set(x, mix(mass * mass, psi.get(x), -1, result.get(x))); });
    return out;
  }

  /// Sets each own site to `value(site)`.
  template <class T, class Value>
  void set(selvage::SiteField<T> const& field, Value const& value) const {
    Kokkos::parallel_for("set", over(Parity::all),
                         Setter<T, Value>{field.view(selvage::overwrite), value});
  }

  /// Over the even sites of all ranks. It is not small if anything is NaN.
  double distance(Fermion const& a, Fermion const& b) const {
    auto const left = a.view(selvage::read_only);
    auto const right = b.view(selvage::read_only);
    double squares = 0;
    Kokkos::parallel_reduce(
        "distance", over(Parity::even),
        KOKKOS_LAMBDA(int x, double& sum) {
          Vector const difference = mix(1, left.get(x), -1, right.get(x));
          sum += inner(difference, difference).real();
        },
        squares);
    return std::sqrt(2 * halo.communicator().sum(squares) /
                     static_cast<double>(sites.layout().cells()));
  }

  Exec exec;
  selvage::Lattice<4> sites;
  selvage::LatticeTables<4> tables;
  selvage::LatticeHalo<4> halo;
};

Fermion plane_wave(Staggered const& op, Kokkos::Array<double, 4> const& p, double amplitude) {
  Fermion psi = op.fermion("wave");
  auto const near = op.tables;
  op.set(
      psi, KOKKOS_LAMBDA(int x) {
        double phase = 0;
        for (int mu = 0; mu < 4; ++mu) phase += p[mu] * near.coordinates(x, mu);
        Complex const value = Kokkos::polar(amplitude, phase);
        return Vector{{value, 2.0 * value, -value}};
      });
  return psi;
}

/// With unit links, a plane wave has the eigenvalue m² + Σ sin² p.
double free_field_error(Staggered const& op) {
  Kokkos::Array<double, 4> p{};
  double eigenvalue = mass * mass;
  Links links;
  for (int mu = 0; mu < 4; ++mu) {
    double const turns = mu == time_axis ? 1.5 : mu;
    p[mu] = 2 * std::numbers::pi * turns / op.sites.layout().domain().extent(mu);
    eigenvalue += std::sin(p[mu]) * std::sin(p[mu]);
    links[mu] = {op.exec, "link", op.sites};
    op.set(links[mu], KOKKOS_LAMBDA(int) { return identity(); });
  }
  return op.distance(op.apply(links, plane_wave(op, p, 1)), plane_wave(op, p, eigenvalue));
}

KOKKOS_INLINE_FUNCTION Noise noise_at(selvage::Point<4> const& point, int purpose) {
  std::uint64_t seed = purpose;
  for (int mu = 0; mu < 4; ++mu) seed = 64 * seed + point[mu];
  return Noise(seed);
}

Fermion turned(Staggered const& op, selvage::SiteField<Matrix> const& gauge, Fermion const& in) {
  Fermion out = op.fermion("turned");
  auto const g = gauge.view(selvage::read_only);
  auto const psi = in.view(selvage::read_only);
  op.set(out, KOKKOS_LAMBDA(int x) { return g.get(x) * psi.get(x); });
  return out;
}

/// Turning the links and ψ by a random G at each site must turn A ψ by the same.
double covariance_error(Staggered const& op) {
  auto const near = op.tables;
  selvage::SiteField<Matrix> const gauge(op.exec, "gauge", op.sites);
  op.set(gauge, KOKKOS_LAMBDA(int x) { return noise_at(near.point(x), 4).special_unitary(); });
  op.halo.fill(op.exec, gauge);
  auto const g = gauge.view(selvage::read_only);

  Links links;
  Links turned_links;
  for (int mu = 0; mu < 4; ++mu) {
    links[mu] = {op.exec, "link", op.sites};
    turned_links[mu] = {op.exec, "turned link", op.sites};
    op.set(
        links[mu], KOKKOS_LAMBDA(int x) { return noise_at(near.point(x), mu).special_unitary(); });
    auto const u = links[mu].view(selvage::read_only);
    op.set(
        turned_links[mu], KOKKOS_LAMBDA(int x) {
          return g.get(x) * u.get(x) * adjoint(g.get(near.neighbour(x, selvage::forward(mu))));
        });
  }
  Fermion const psi = op.fermion("psi");
  op.set(psi, KOKKOS_LAMBDA(int x) { return noise_at(near.point(x), 5).vector(); });
  return op.distance(op.apply(turned_links, turned(op, gauge, psi)),
                     turned(op, gauge, op.apply(links, psi)));
}

bool check(int space, int time) {
  selvage::Communicator const comm(MPI_COMM_WORLD);
  Staggered const op(comm, {{}, {space, space, space, time}});
  double const free_field = free_field_error(op);
  double const covariance = covariance_error(op);
  bool const right = free_field < 1e-12 && covariance < 1e-12;
  if (comm.rank() == 0)
    std::printf(
        "%d^3 x %d sites on %d ranks: free-field error %.1e, gauge-covariance error %.1e: %s\n",
        space, time, comm.size(), free_field, covariance, right ? "passed" : "FAILED");
  return right;
}

/// 0 unless the text is an even number from 2 to 64.
int even_length(std::string_view text) {
  int value = 0;
  bool const whole = std::from_chars(text.begin(), text.end(), value).ptr == text.end();
  return whole && value >= 2 && value <= 64 && value % 2 == 0 ? value : 0;
}

}  // namespace lattice

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): an error ends the run
  MPI_Init(&argc, &argv);
  Kokkos::initialize(argc, argv);
  int const space = argc > 1 ? lattice::even_length(argv[1]) : 8;
  int const time = argc > 2 ? lattice::even_length(argv[2]) : 16;
  int status = 2;
  if (argc <= 3 && space > 0 && time > 0) {
    status = lattice::check(space, time) ? 0 : 1;
  } else if (selvage::Communicator::world().rank() == 0) {
    std::fputs("usage: lattice [SPACE [TIME]], with even lengths from 2 to 64\n", stderr);
  }
  Kokkos::finalize();
  MPI_Finalize();
  return status;
}
