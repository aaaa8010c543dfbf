#pragma once

#include <selvage/comm/communicator.hpp>
#include <selvage/comm/detail/engine/kokkos_pack_engine.hpp>
#include <selvage/core/per_axis.hpp>
#include <selvage/io/attribute.hpp>
#include <selvage/io/detail/mesh_ref.hpp>
#include <selvage/io/named_field.hpp>

#include <array>
#include <filesystem>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

namespace selvage {

/// The file has rank 0's time and attributes.
template <int Dim>
struct SaveOptions {
  PerAxis<double, Dim> spacing = 1.0;  ///< of the cells of level 0
  double time = 0;
  PerAxis<double, Dim> origin{};  ///< the low corner of cell 0, which need not be in the domain
  Attributes attributes{};
  /// Waits until the disk has the file, so that a power cut leaves it or the earlier one.
  bool sync = true;
};

struct PointOptions {
  /// The names of the arrays whose components, in turn, are x, y and z. Any that lack are 0.
  std::vector<std::string> positions{};
  double time = 0;
  Attributes attributes{};
  bool sync = true;
};

namespace detail {

/// The arguments of `save` or `save_points`, with their types erased.
struct SaveRequest {
  MeshRef mesh;
  std::span<NamedField const> fields;
  std::span<NamedParticles const> particles;
  double time;
  Attributes const& attributes;
  bool sync;
  std::array<double, max_dimension> spacing{1, 1, 1, 1};
  std::array<double, max_dimension> origin{};
  std::span<std::string const> positions{};
};

void save_file(ExecRef exec, Communicator const& comm, std::filesystem::path const& path,
               SaveRequest const& request);

}  // namespace detail

/// Writes fields without their ghosts, and any particles, to a file that Checkpoint and ParaView
/// read. `boxes` is their Layout, Levels or Lattice.
///
/// It is collective, and in order on `exec`. A file that had the name stays whole until the new one
/// is complete. If any rank fails, all throw the same Error.
template <detail::ExecutionSpace Exec, template <int> class Boxes, int Dim>
void save(Exec const& exec, Communicator const& comm, std::filesystem::path const& path,
          Boxes<Dim> const& boxes, std::type_identity_t<SaveOptions<Dim>> const& options,
          std::vector<NamedField> const& fields,
          std::vector<NamedParticles> const& particles = std::vector<NamedParticles>()) {
  detail::SaveRequest request{detail::mesh_ref(boxes), fields,      particles, options.time,
                              options.attributes,      options.sync};
  for (int d = 0; d < Dim; ++d) {
    request.spacing[d] = options.spacing[d];
    request.origin[d] = options.origin[d];
  }
  detail::save_file(detail::erase_type(exec), comm, path, request);
}

/// The same for particles alone, which ParaView then shows as points.
template <detail::ExecutionSpace Exec>
void save_points(Exec const& exec, Communicator const& comm, std::filesystem::path const& path,
                 PointOptions const& options, NamedParticles const& particles) {
  detail::save_file(detail::erase_type(exec), comm, path,
                    {.mesh = detail::MeshRef(),
                     .fields = std::span<NamedField const>(),
                     .particles = std::span(&particles, 1),
                     .time = options.time,
                     .attributes = options.attributes,
                     .sync = options.sync,
                     .positions = options.positions});
}

}  // namespace selvage
