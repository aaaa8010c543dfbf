#pragma once

#include <selvage/containers/layout.hpp>

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

namespace selvage::bench {

/// Runs AMReX for as long as it lives.
class AmrexRuntime {
 public:
  explicit AmrexRuntime(bool mpi_reads_device_memory);
  AmrexRuntime(AmrexRuntime const&) = delete;
  AmrexRuntime& operator=(AmrexRuntime const&) = delete;
  ~AmrexRuntime();

  static bool has_mpi();
  static bool has_threads();
  static bool is_on_gpu();
  static void use_threads(int count);
};

template <class Field>
std::vector<double*> addresses_of(Field const& field) {
  std::vector<double*> addresses(field.size());
  for (int slot = 0; std::cmp_less(slot, field.size()); ++slot)
    addresses[slot] = field[slot].data();
  return addresses;
}

/// Whether AMReX cuts the regions that it copies into tiles, as it does by default on a host. Its
/// `fabarray.comm_tile_size` sets that, and either may be faster.
enum class Tiles : std::uint8_t { usual, none };

/// By name. A quick run of a large case has time only for the one that is mostly faster.
inline std::vector<std::pair<char const*, Tiles>> amrex_ways(bool only_one = false) {
  if (only_one) return {{"AMReX untiled", Tiles::none}};
  return {{"AMReX", Tiles::usual}, {"AMReX untiled", Tiles::none}};
}

/// A MultiFab with a layout's boxes and owners.
class AmrexField {
 public:
  /// With `borrowed`, one address a slot or none at all, it allocates nothing.
  AmrexField(Layout<3> const& layout, Ghosts<3> const& ghosts, int components,
             std::optional<std::vector<double*>> const& borrowed = {}, Tiles tiles = Tiles::usual);
  AmrexField(AmrexField const&) = delete;
  AmrexField& operator=(AmrexField const&) = delete;
  ~AmrexField();

  /// A box with its ghosts, laid out as a BoxView's default.
  double* data(int slot) const;

  void fill_boundary() const;
  void sum_boundary() const;

  // The sum over all cells and components.

  double sum_by_par_reduce() const;
  double sum_by_tiles() const;
  double sum_by_components() const;

  // `*this += a * x`.

  void saxpy(double a, AmrexField const& x) const;
  void axpy_by_tiles(double a, AmrexField const& x) const;
  /// Makes the tags, and returns their launch.
  std::function<void()> tagged_axpy(double a, AmrexField const& x) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace selvage::bench
