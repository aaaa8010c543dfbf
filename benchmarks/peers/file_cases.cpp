// Checkpoints against the least that HDF5 can be asked to do: one contiguous dataset, from and to
// an array with no ghosts, with no checksum and no boxes.

#include "bench.hpp"
#include "selvage_halo/check.hpp"

#include <selvage/comm/detail/transport/all_or_none.hpp>
#include <selvage/io.hpp>

#include <fcntl.h>
#include <hdf5.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <numeric>

namespace selvage::bench {
namespace {

template <class Result>
Result succeeded(Result result) {
  if (result < 0) detail::fail("files: a call to HDF5 or to the system failed");
  return result;
}

/// Each rank has an equal run of the dataset, and moves it in one call.
class ContiguousFile {
 public:
  ContiguousFile(Communicator const& comm, std::string path, std::int64_t values)
      : comm_(comm),
        path_(std::move(path)),
        total_(values),
        first_(values * comm.rank() / comm.size()),
        own_(values * (comm.rank() + 1) / comm.size() - first_) {
    std::iota(own_.begin(), own_.end(), static_cast<double>(first_));
  }

  std::string const& path() const { return path_; }

  void write() {
    hid_t const access = succeeded(H5Pcreate(H5P_FILE_ACCESS));
    if (comm_.size() > 1) succeeded(H5Pset_fapl_mpio(access, comm_.native(), MPI_INFO_NULL));
    hid_t const file = succeeded(H5Fcreate(path_.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access));
    hid_t const space = succeeded(H5Screate_simple(1, &total_, nullptr));
    move_own(
        H5Dcreate2(file, "values", H5T_NATIVE_DOUBLE, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT),
        H5Dwrite);
    succeeded(H5Sclose(space));
    succeeded(H5Fclose(file));
    succeeded(H5Pclose(access));
  }

  /// Ranks that only read need no MPI-IO, and are faster without it.
  void read() {
    hid_t const file = succeeded(H5Fopen(path_.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT));
    move_own(H5Dopen2(file, "values", H5P_DEFAULT), H5Dread);
    succeeded(H5Fclose(file));
  }

  bool reads_what_it_wrote() {
    auto const written = own_;
    write();
    comm_.barrier();
    std::ranges::fill(own_, -1);
    read();
    return own_ == written;
  }

 private:
  template <class Call>
  void move_own(hid_t dataset, Call const& call) {
    hsize_t const count = own_.size();
    hid_t const in_memory = succeeded(H5Screate_simple(1, &count, nullptr));
    hid_t const in_file = succeeded(H5Dget_space(succeeded(dataset)));
    succeeded(H5Sselect_hyperslab(in_file, H5S_SELECT_SET, &first_, nullptr, &count, nullptr));
    succeeded(call(dataset, H5T_NATIVE_DOUBLE, in_memory, in_file, H5P_DEFAULT, own_.data()));
    succeeded(H5Sclose(in_file));
    succeeded(H5Sclose(in_memory));
    succeeded(H5Dclose(dataset));
  }

  Communicator comm_;
  std::string path_;
  hsize_t total_;
  hsize_t first_;
  std::vector<double> own_;
};

void wait_for_disk(std::string const& path, bool leaves_cache = false) {
  int const file = succeeded(::open(path.c_str(), O_RDONLY));
  succeeded(fsync(file));
  if (leaves_cache) posix_fadvise(file, 0, 0, POSIX_FADV_DONTNEED);
  close(file);
}

void run_files_in_boxes(Bench& bench, int edge, std::filesystem::path const& folder) {
  using Host = Kokkos::DefaultHostExecutionSpace;
  Host const exec;
  auto const comm = Communicator::world();
  auto const layout = tile(Box<3>{{0, 0, 0}, {256, 256, 256}}, edge, comm.size(), periodic);
  Field<double, 3, Host::memory_space> const u(exec, "u", layout, comm.rank(), {.ghosts = 2});
  auto const for_each_value = [&](auto const& visit) {
    for (int slot = 0; slot < u.size(); ++slot)
      tool::for_each_point(u.box(slot), [&, box = u[slot]](Point<3> const& cell) {
        visit(box(cell), tool::value(cell, 0));
      });
  };

  std::string const path = folder / "selvage.vtkhdf";
  ContiguousFile peer(comm, folder / "contiguous.h5", layout.cells());
  auto const write = [&](bool sync) { save(exec, comm, path, layout, {.sync = sync}, {{"u", u}}); };
  auto const read = [&] { Checkpoint(comm, path).load(exec, "u", layout, u); };

  std::string const boxes = detail::concatenate(" 256^3/", edge, "^3");
  for_each_value([](double& value, double right) { value = right; });
  write(false);
  Kokkos::deep_copy(exec, u.view(), 0);
  read();
  bool is_right = true;
  for_each_value([&](double value, double right) { is_right &= value == right; });
  require_right(is_right, "files" + boxes, "Selvage");
  require_right(peer.reads_what_it_wrote(), "files" + boxes, "HDF5");

  auto const run = [&](std::string const& name, Task const& ours, Task const& theirs,
                       Task const& before) {
    bench.run({.name = name,
               .selvage = ours,
               .peers = {{"one dataset", theirs}},
               .before = before,
               .peer_is_limit = true});
  };
  // Neither side pays for removing the last file, which a run that numbers its files never does.
  auto const remove_files = [&] {
    comm.barrier();
    if (comm.rank() != 0) return;
    std::filesystem::remove(path);
    std::filesystem::remove(peer.path());
    wait_for_disk(folder);
  };
  run(
      "write" + boxes + " to disk", [&] { write(true); },
      [&] {
        peer.write();
        wait_for_disk(peer.path());
      },
      remove_files);
  run("write" + boxes + " to cache", [&] { write(false); }, [&] { peer.write(); }, remove_files);

  remove_files();
  comm.barrier();
  write(true);
  peer.write();
  run(
      "read" + boxes + " from disk", read, [&] { peer.read(); },
      [&] {
        comm.barrier();
        wait_for_disk(path, true);
        wait_for_disk(peer.path(), true);
      });
  run("read" + boxes + " from cache", read, [&] { peer.read(); }, {});
}

}  // namespace

/// The files go into a new folder in the current one, so that any file system can be timed.
void run_file_cases(Bench& bench) {
  auto const comm = Communicator::world();
  std::string const folder = detail::concatenate("selvage-bench-", comm.max(getpid()));
  detail::on_all_or_none(comm, [&] {
    if (comm.rank() == 0) std::filesystem::create_directory(folder);
  });
  for (int const edge : {16, 64}) run_files_in_boxes(bench, edge, folder);
  comm.barrier();
  if (comm.rank() == 0) std::filesystem::remove_all(folder);
}

}  // namespace selvage::bench
