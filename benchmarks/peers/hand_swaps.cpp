#include "hand_swaps.hpp"

#include "particle_arrays.hpp"

#include <mpi.h>

#include <memory>

namespace selvage::bench {
namespace {

bool swaps_have_threads = false;

template <class Body>
void swap_loop(int count, Body const& body) {
  if (swaps_have_threads && count > 2000)
    return Kokkos::parallel_for("swap", Kokkos::RangePolicy<ParticleArrays::Host>(0, count), body);
  for (int i = 0; i < count; ++i) body(i);
}

int swap_counts(int count, int to, int from) {
  int coming = 0;
  MPI_Sendrecv(&count, 1, MPI_INT, to, 0, &coming, 1, MPI_INT, from, 0, MPI_COMM_WORLD,
               MPI_STATUS_IGNORE);
  return coming;
}

void swap_words(void const* out, int sent, int to, void* in, int received, int from) {
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Irecv(in, received, MPI_DOUBLE, from, 0, MPI_COMM_WORLD, &request);
  MPI_Send(out, sent, MPI_DOUBLE, to, 0, MPI_COMM_WORLD);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

int slab_after(Slabs const& slabs, int step) {
  return (slabs.rank + slabs.ranks + step) % slabs.ranks;
}

struct SwappedParticles {
  Slabs slabs;
  ParticleArrays own;
  std::vector<Particle> out{};
  std::vector<Particle> in{};

  void wrap() const {
    Triple const length{slabs.length(0), slabs.length(1), slabs.length(2)};
    swap_loop(own.n, [length, x = own.x.data()](int i) {
      for (int d = 0; d < 3; ++d) {
        double& along = x[3 * i + d];
        if (along < 0) along += length[d];
        if (along >= length[d]) along -= length[d];
      }
    });
  }

  // Those that leave go to both neighbours, and each keeps what is its own.
  void exchange() {
    double const lo = slabs.lo(0);
    double const hi = slabs.hi(0);
    double const* const x = own.x.data();
    int n = own.n;
    out.clear();
    for (int i = 0; i < n;) {
      if (x[3 * i] >= lo && x[3 * i] < hi) {
        ++i;
        continue;
      }
      out.push_back(own.get(i));
      own.set(i, own.get(--n));
    }
    constexpr int words = sizeof(Particle) / sizeof(double);
    auto const sent = static_cast<int>(out.size());
    for (int step = -1; step < (slabs.ranks > 2 ? 2 : 0); step += 2) {
      int const coming = swap_counts(sent, slab_after(slabs, step), slab_after(slabs, -step));
      if (std::ssize(in) < coming) in.resize(2 * std::size_t(coming));
      swap_words(out.data(), words * sent, slab_after(slabs, step), in.data(), words * coming,
                 slab_after(slabs, -step));
      for (int k = 0; k < coming; ++k)
        if (in[k].x[0] >= lo && in[k].x[0] < hi) own.set(n++, in[k]);
    }
    own.n = n;
  }
};

/// Later swaps pass on the ghosts of earlier ones, so six bring those of all 26 directions.
struct SwappedGhosts {
  struct Swap {
    std::vector<int> list;
    int sent = 0;
    int first = 0;
    int received = 0;
    int to = 0;
    int from = 0;
    Triple shift{};
  };

  Slabs slabs;
  ParticleArrays own;
  double cutoff;
  std::array<Swap, 6> swaps{};
  std::vector<double> buffer = std::vector<double>(own.x.size());
  int all = 0;

  bool is_local(Swap const& swap) const { return swap.to == slabs.rank; }

  void find() {
    all = own.n;
    for (int d = 0; d < 3; ++d) {
      int const candidates = all;
      find_along(d, -1, candidates, swaps[2 * d]);
      find_along(d, 1, candidates, swaps[2 * d + 1]);
    }
  }

  void find_along(int d, int step, int candidates, Swap& swap) {
    double const lo = step < 0 ? slabs.lo(d) : slabs.hi(d) - cutoff;
    double const hi = step < 0 ? slabs.lo(d) + cutoff : slabs.hi(d);
    swap.list.resize(own.x.extent(0));
    double const* const x = own.x.data() + d;
    int* const list = swap.list.data();
    int sent = 0;
    for (int i = 0; i < candidates; ++i)
      if (x[3 * i] >= lo && x[3 * i] < hi) list[sent++] = i;

    swap.to = d == 0 ? slab_after(slabs, step) : slabs.rank;
    swap.from = d == 0 ? slab_after(slabs, -step) : slabs.rank;
    bool const wraps = d > 0 || swap.to != slabs.rank + step;
    swap.shift[d] = wraps ? -step * slabs.length(d) : 0;
    swap.sent = sent;
    swap.received = is_local(swap) ? sent : swap_counts(sent, swap.to, swap.from);
    swap.first = all;
    all += swap.received;
    forward(swap);
  }

  void forward(Swap const& swap) {
    double* const x = own.x.data();
    double* const to = is_local(swap) ? x + 3 * swap.first : buffer.data();
    swap_loop(swap.sent, [to, x, list = swap.list.data(), shift = swap.shift](int k) {
      double const* const atom = x + 3 * list[k];
      Triple const ghost{atom[0] + shift[0], atom[1] + shift[1], atom[2] + shift[2]};
      for (int d = 0; d < 3; ++d) to[3 * k + d] = ghost[d];
    });
    if (!is_local(swap))
      swap_words(to, 3 * swap.sent, swap.to, x + 3 * swap.first, 3 * swap.received, swap.from);
  }

  void reverse(Swap const& swap) {
    double* const f = own.v.data();
    double const* const from = is_local(swap) ? f + 3 * swap.first : buffer.data();
    if (!is_local(swap))
      swap_words(f + 3 * swap.first, 3 * swap.received, swap.from, buffer.data(), 3 * swap.sent,
                 swap.to);
    swap_loop(swap.sent, [from, f, list = swap.list.data()](int k) {
      Triple const term{from[3 * k], from[3 * k + 1], from[3 * k + 2]};
      for (int d = 0; d < 3; ++d) f[3 * list[k] + d] += term[d];
    });
  }
};

}  // namespace

void use_threads_in_swaps(int count) { swaps_have_threads = count > 1; }

Migrating migrating_by_swaps(Slabs const& slabs, std::vector<Particle> const& particles,
                             std::size_t room) {
  auto const state = std::make_shared<SwappedParticles>(SwappedParticles{slabs, {particles, room}});
  return {[state](Push const& push) { state->own.push(push); },
          [state] {
            state->wrap();
            if (state->slabs.ranks > 1) state->exchange();
          },
          [state](ParticleVisitor const& visit) { state->own.visit(0, state->own.n, visit); }};
}

Ghosting ghosting_by_swaps(Slabs const& slabs, std::vector<Particle> const& atoms, std::size_t room,
                           double cutoff) {
  auto const state = std::make_shared<SwappedGhosts>(SwappedGhosts{slabs, {atoms, room}, cutoff});
  return {
      [state] { state->find(); },
      [state] {
        for (auto const& swap : state->swaps) state->forward(swap);
      },
      [state] {
        for (int s = 5; s >= 0; --s) state->reverse(state->swaps[s]);
      },
      [state](double by) { state->own.nudge(by); },
      [state] { state->own.reset_forces(state->all - state->own.n); },
      [state](ParticleVisitor const& visit) { state->own.visit(0, state->own.n, visit); },
      [state](ParticleVisitor const& visit) { state->own.visit(state->own.n, state->all, visit); }};
}

}  // namespace selvage::bench
