#pragma once

#include <memory>

namespace selvage {

template <int Dim>
class LevelHalo;

namespace detail {
struct GatheredCells;
}  // namespace detail

/// The coarse values that one level's ghosts are prolonged from, as they were at one time. Copies
/// share them, and their memory goes back to the halo with the last.
class CoarseStore {
 public:
  CoarseStore() = default;

 private:
  template <int Dim>
  friend class LevelHalo;

  std::shared_ptr<detail::GatheredCells const> cells_;
};

/// The most stores that one fill blends.
inline constexpr int max_stores = 8;

/// A term of a blend in time. It borrows the store.
struct StoreWeight {
  StoreWeight(CoarseStore const& gathered, double share) : store(&gathered), weight(share) {}

  CoarseStore const* store;
  double weight;
};

}  // namespace selvage
