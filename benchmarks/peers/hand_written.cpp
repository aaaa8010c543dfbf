#include "hand_written.hpp"

#include <mpi.h>

#include <memory>
#include <vector>

namespace selvage::bench {
namespace {

using Cells = BoxView<double, 3>;

void copy_cells(Cells const& to, Point<3> const& corner, Cells const& from, Box<3> const& region) {
  Point<3> const size = region.extents();
  for (int c = 0; c < to.components(); ++c) {
    for (int k = 0; k < size[2]; ++k) {
      for (int j = 0; j < size[1]; ++j) {
        double* __restrict const row = &to(corner[0], corner[1] + j, corner[2] + k, c);
        double const* __restrict const source =
            &from(region.lo[0], region.lo[1] + j, region.lo[2] + k, c);
        for (int i = 0; i < size[0]; ++i) row[i] = source[i];
      }
    }
  }
}

/// Ghost regions that can be filled at the same time.
class Phase {
 public:
  Phase(Cells const& u, int ghosts, int split_axis)
      : u_(u), ghosts_(ghosts), split_axis_(split_axis) {}

  /// The ghosts on the side `towards` of `box`.
  void add(Box<3> const& box, Point<3> const& towards) {
    Region region{box, box};
    for (int d = 0; d < 3; ++d) {
      if (towards[d] == 0) continue;
      Side const side = towards[d] > 0 ? Side::high : Side::low;
      region.ghosts = region.ghosts.beyond({d, side}, ghosts_);
      region.source = region.source.face({d, side == Side::high ? Side::low : Side::high}, ghosts_);
    }
    if (towards[split_axis_] == 0) return local_.push_back(region);
    auto const comm = Communicator::world();
    region.from = (comm.rank() + comm.size() + towards[split_axis_]) % comm.size();
    region.to = (comm.rank() + comm.size() - towards[split_axis_]) % comm.size();
    if (region.ghosts.extent(0) * region.ghosts.extent(1) != u_.stride(2)) {
      region.in.resize(region.ghosts.size() * u_.components());
      region.out.resize(region.in.size());
    }
    remote_.push_back(region);
  }

  void fill() {
    requests_.clear();
    for (int r = 0; r < std::ssize(remote_); ++r) {
      Region& region = remote_[r];
      for_each_message(region.ghosts, region.in, [&](double* data, int count) {
        MPI_Irecv(data, count, MPI_DOUBLE, region.from, r, MPI_COMM_WORLD,
                  &requests_.emplace_back());
      });
    }
    for (int r = 0; r < std::ssize(remote_); ++r) {
      Region& region = remote_[r];
      if (!region.out.empty())
        copy_cells({region.out.data(), region.source, u_.components()}, region.source.lo, u_,
                   region.source);
      for_each_message(region.source, region.out, [&](double* data, int count) {
        MPI_Isend(data, count, MPI_DOUBLE, region.to, r, MPI_COMM_WORLD, &requests_.emplace_back());
      });
    }
    for (Region const& region : local_) copy_cells(u_, region.ghosts.lo, u_, region.source);
    if (remote_.empty()) return;
    MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE);
    for (Region& region : remote_)
      if (!region.in.empty())
        copy_cells(u_, region.ghosts.lo, {region.in.data(), region.ghosts, u_.components()},
                   region.ghosts);
  }

 private:
  struct Region {
    Box<3> ghosts;
    Box<3> source;
    int from = 0;
    int to = 0;
    std::vector<double> in{};
    std::vector<double> out{};
  };

  template <class Post>
  void for_each_message(Box<3> const& cells, std::vector<double>& buffer, Post const& post) const {
    if (!buffer.empty()) return post(buffer.data(), static_cast<int>(buffer.size()));
    for (int c = 0; c < u_.components(); ++c)
      post(&u_(cells.lo, c), static_cast<int>(cells.size()));
  }

  Cells u_;
  int ghosts_;
  int split_axis_;
  std::vector<Region> local_;
  std::vector<Region> remote_;
  std::vector<MPI_Request> requests_;
};

}  // namespace

Task fill_by_regions(Cells const& u, int ghosts, int split_axis) {
  auto const all = std::make_shared<Phase>(u, ghosts, split_axis);
  for (int r = 0; r < 27; ++r)
    if (r != 13) all->add(u.box().grow(-ghosts), {r % 3 - 1, r / 3 % 3 - 1, r / 9 - 1});
  return [all] { all->fill(); };
}

Task fill_by_sweep(Cells const& u, int ghosts, int split_axis) {
  auto const phases = std::make_shared<std::vector<Phase>>(3, Phase(u, ghosts, split_axis));
  Box<3> box = u.box().grow(-ghosts);
  for (int d = 0; d < 3; ++d) {
    Point<3> step{};
    step[d] = 1;
    (*phases)[d].add(box, -step);
    (*phases)[d].add(box, step);
    step[d] = ghosts;
    box = box.grow(step);
  }
  return [phases] {
    for (Phase& phase : *phases) phase.fill();
  };
}

}  // namespace selvage::bench
