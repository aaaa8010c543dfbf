#include "bench.hpp"
#include "cache_lines.hpp"

#include <selvage/comm.hpp>

#include <mpi.h>

#include <cstring>

namespace selvage::bench {
namespace {

using Complex = Kokkos::complex<double>;

/// A gather of even sites as lattice codes write it: a list, a pack and a message for each
/// direction, or a direct copy where the rank is its own neighbour.
template <class T>
class GatherByHand {
 public:
  GatherByHand(Lattice<4> const& lattice, SiteView<T> const& field,
               std::span<Face const> directions)
      : field_(field) {
    auto const comm = Communicator::world();
    for (Face const face : directions) {
      int const step = face.side == Side::high ? 1 : -1;
      Range const halo = lattice.halo(face, Parity::even);
      Direction direction{static_cast<int>(halo.begin),
                          (comm.rank() + comm.size() + step) % comm.size(),
                          (comm.rank() + comm.size() - step) % comm.size()};
      for (auto site = static_cast<int>(halo.begin); site < halo.end; ++site) {
        Point<4> point = lattice.coordinates(site);
        point[face.axis] -= step * lattice.box().extent(face.axis);
        direction.sites.push_back(lattice.site_at(point));
      }
      direction.in.resize(halo.size() * planes);
      direction.out.resize(direction.in.size());
      (lattice.layout().is_split(face.axis) ? remote_ : local_).push_back(direction);
    }
  }

  void operator()() {
    requests_.clear();
    for (int d = 0; d < std::ssize(remote_); ++d) {
      auto& [first, from, to, sites, in, out] = remote_[d];
      auto const count = static_cast<int>(2 * in.size());
      MPI_Irecv(in.data(), count, MPI_DOUBLE, from, d, MPI_COMM_WORLD, &requests_.emplace_back());
      for (int p = 0; p < planes; ++p) gather(&out[p * sites.size()], p, sites);
      MPI_Isend(out.data(), count, MPI_DOUBLE, to, d, MPI_COMM_WORLD, &requests_.emplace_back());
    }
    for (Direction const& direction : local_)
      for (int p = 0; p < planes; ++p) gather(&field_(direction.first, p), p, direction.sites);
    MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE);
    for (Direction const& direction : remote_)
      for (int p = 0; p < planes; ++p)
        std::copy_n(&direction.in[p * direction.sites.size()], direction.sites.size(),
                    &field_(direction.first, p));
  }

 private:
  static constexpr int planes = SiteView<T>::planes;

  struct Direction {
    int first;  ///< of the halo
    int from;
    int to;
    std::vector<int> sites{};
    std::vector<Complex> in{};
    std::vector<Complex> out{};
  };

  void gather(Complex* __restrict to, int plane, std::span<int const> sites) const {
    Complex const* __restrict const from = &field_(0, plane);
    for (std::size_t i = 0; i < sites.size(); ++i) to[i] = from[sites[i]];
  }

  SiteView<T> field_;
  std::vector<Direction> local_;
  std::vector<Direction> remote_;
  std::vector<MPI_Request> requests_;
};

template <class T>
bool gathers_rightly(Task const& gather, Lattice<4> const& lattice, SiteView<T> const& field,
                     std::span<Face const> directions) {
  auto const value = [&](int site, int plane) {
    Point<4> const point = lattice.coordinates(site);
    double number = 0;
    for (int d = 0; d < 4; ++d)
      number = 1024 * number +
               (point[d] + lattice.layout().domain().hi[d]) % lattice.layout().domain().hi[d];
    return Complex(number, plane + 1);
  };
  for (int site = 0; site < lattice.size(); ++site)
    for (int p = 0; p < field.planes; ++p)
      field(site, p) = site < lattice.sites().end ? value(site, p) : 0;
  gather();
  bool right = true;
  for (Face const face : directions)
    for (auto site = static_cast<int>(lattice.halo(face).begin);
         site < lattice.halo(face, Parity::even).end; ++site)
      for (int p = 0; p < field.planes; ++p) right &= field(site, p) == value(site, p);
  return right;
}

template <class T>
void compare_gathers(Bench& bench, char const* element, int split_axis) {
  HostExec const exec;
  auto const comm = Communicator::world();
  Box<4> domain{{}, {16, 16, 16, 16}};
  Point<4> corner{};
  corner[split_axis] = 16 * comm.rank();
  Box<4> const box = domain.shift(corner);
  domain.hi[split_axis] *= comm.size();
  Lattice const lattice(gather_layout(comm, domain, {box}, periodic), comm.rank());
  SiteField<T, Kokkos::HostSpace> const field(exec, "field", lattice);
  SiteView<T> const view = field.view(read_write);
  LatticeHalo const whole(comm, lattice);

  for (bool const all : {true, false}) {
    std::vector<Face> directions;
    for (int d = 0; d < 4; ++d)
      if (all || d == split_axis) directions.insert(directions.end(), {backward(d), forward(d)});
    auto const halo =
        whole.only({all ? DirectionSet() : DirectionSet{backward(split_axis), forward(split_axis)},
                    Parity::even});
    std::size_t const bytes =
        directions.size() * lattice.halo(directions[0], Parity::even).size() * sizeof(T);
    std::vector<char> memory(2 * bytes);
    Case const work{
        .name = detail::concatenate("gather ", element, split_axis == 0 ? " split x " : " split t ",
                                    directions.size(), " ways"),
        .selvage = [&] { halo.fill(exec, field); },
        .peers = {{"by hand", GatherByHand<T>(lattice, view, directions)}},
        .limit = [&] { std::memcpy(memory.data(), &memory[bytes], bytes); }};
    require_right(gathers_rightly(work.selvage, lattice, view, directions), work.name, "Selvage");
    require_right(gathers_rightly(work.peers[0].task, lattice, view, directions), work.name,
                  "the baseline");
    bench.run(work);
  }
}

}  // namespace

void run_lattice_cases(Bench& bench) {
  for (int const split_axis : {3, 0}) {
    compare_gathers<Kokkos::Array<Complex, 9>>(bench, "3x3", split_axis);
    compare_gathers<Kokkos::Array<Complex, 3>>(bench, "3-vector", split_axis);
  }
}

}  // namespace selvage::bench
