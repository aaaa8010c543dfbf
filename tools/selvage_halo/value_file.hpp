#pragma once

// --save and --load. `boxes` is a Layout or Levels, and both calls are collective.

#include <selvage/comm.hpp>
#include <selvage/comm/detail/transport/all_or_none.hpp>

#ifdef SELVAGE_TOOL_HAS_IO
#include <selvage/io.hpp>
#endif

#include <string>

namespace selvage::tool {

#ifdef SELVAGE_TOOL_HAS_IO

template <class Boxes, int Dim>
void save_values(Communicator const& comm, std::string const& path, Boxes const& boxes,
                 Field<double, Dim> const& values) {
  Kokkos::DefaultExecutionSpace const exec;
  auto const ranks = detail::on_all_or_none(
      comm, [&] { return Field<int, Dim>(exec, "selvage-halo's ranks", boxes, comm.rank()); });
  Kokkos::deep_copy(exec, ranks.view(), comm.rank());
  save(exec, comm, path, boxes, SaveOptions<Dim>(), {{"value", values}, {"rank", ranks}});
}

template <class Boxes>
void load_values(Communicator const& comm, std::string const& path, Boxes const& boxes,
                 FieldRef const& values) {
  Checkpoint(comm, path).load(Kokkos::DefaultExecutionSpace(), "value", boxes, values);
}

#else

void load_values(auto const&... /*arguments*/) {
  detail::fail("--save and --load need a Selvage that was built with -DSelvage_ENABLE_HDF5=ON");
}

void save_values(auto const&... arguments) { load_values(arguments...); }

#endif

}  // namespace selvage::tool
