#pragma once

#include <selvage/comm/communicator.hpp>
#include <selvage/comm/detail/engine/kokkos_pack_engine.hpp>
#include <selvage/io/attribute.hpp>
#include <selvage/io/detail/mesh_ref.hpp>
#include <selvage/io/named_field.hpp>
#include <selvage/io/saved_field.hpp>

#include <concepts>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

namespace selvage {

/// The version of the format that `save` writes. Checkpoint reads it and all earlier ones.
inline constexpr int checkpoint_version = 1;

/// A file that `save` or `save_points` wrote, open for reading. Copies share it.
///
/// Opening and loading are collective: if any rank fails, all throw the same Error, which names the
/// file. The other calls need no other rank.
class Checkpoint {
 public:
  Checkpoint(Communicator const& comm, std::filesystem::path const& path);

  // Moving copies, so that there is no empty state to check for.
  Checkpoint(Checkpoint const&) = default;
  Checkpoint& operator=(Checkpoint const&) = default;
  ~Checkpoint() = default;

  /// The number of axes, which is 0 for a file of points.
  int dimension() const;
  int level_count() const;
  double time() const;
  /// Of level 0, by axis.
  std::vector<double> const& spacing() const;
  std::vector<double> const& origin() const;

  /// The saved boxes, with their ids. On as many ranks as saved them they keep their owners and
  /// slots, and otherwise they are balanced anew.
  template <int Dim>
  Layout<Dim> layout(int level = 0) const;

  /// The same for the patches or the tree of all levels.
  template <int Dim>
  Levels<Dim> levels() const;

  SavedFields const& fields() const;
  std::map<std::string, SavedParticles> const& particles() const;
  Attributes const& attributes() const;

  /// These throw if there is none of that name.
  SavedField const& field(std::string const& name) const;
  SavedParticles const& particles(std::string const& name) const;

  /// T is one of an Attribute's types, or any integer that has the range for the value.
  template <class T>
  T attribute(std::string const& name) const {
    using Stored = std::conditional_t<std::integral<T>, std::int64_t, T>;
    auto const& value = std::get<Stored>(attribute_like(name, Stored()));
    if constexpr (std::integral<T>) {
      // The plus makes an int of a bool or a char, which cmp_not_equal would not take.
      if (std::cmp_not_equal(+static_cast<T>(value), value)) refuse_range(name, value);
    }
    return static_cast<T>(value);
  }

  /// Sets a field's own points on `boxes`, a Layout, Levels or Lattice, and leaves its ghosts. The
  /// field is any that a NamedField may be, of the saved type, components and centring.
  ///
  /// Each level is read from the saved one with the same domain, which must have all its cells. The
  /// call is in order on `exec`, and waits for it.
  template <detail::ExecutionSpace Exec, class Boxes>
  void load(Exec const& exec, std::string const& name, Boxes const& boxes,
            detail::GivenField const& field) const {
    load_field(detail::erase_type(exec), name, detail::mesh_ref(boxes), field);
  }

  /// Sets the first `particles(name).own` entries of Views, from any of the set's arrays.
  template <detail::ExecutionSpace Exec>
  void load_particles(Exec const& exec, std::string const& name,
                      std::vector<NamedField> const& arrays) const {
    load_arrays(detail::erase_type(exec), name, arrays);
  }

 private:
  struct Opened;

  Attribute const& attribute_like(std::string const& name, Attribute const& example) const;
  [[noreturn]] void refuse_range(std::string const& name, std::int64_t value) const;

  void load_field(detail::ExecRef exec, std::string const& name, detail::MeshRef boxes,
                  detail::GivenField const& field) const;
  void load_arrays(detail::ExecRef exec, std::string const& name,
                   std::vector<NamedField> const& arrays) const;

  std::shared_ptr<Opened const> file_;
};

}  // namespace selvage
