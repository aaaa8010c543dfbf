#include <selvage/core/detail/until_finalize.hpp>
#include <selvage/core/error.hpp>

#include <Kokkos_Core.hpp>

#include <list>
#include <mutex>

namespace selvage::detail {
namespace {

using Cell = std::shared_ptr<void>;

class Registry {
 public:
  Registry() {
    Kokkos::push_finalize_hook([this] { empty_all_cells(); });
  }

  std::shared_ptr<Cell> add(Cell object) {
    std::unique_lock lock(mutex_);
    auto const position = cells_.insert(cells_.end(), std::move(object));
    lock.unlock();
    return {&*position, [this, position](Cell*) { remove(position); }};
  }

 private:
  // Objects die outside the lock, since they may own cells themselves.
  void remove(std::list<Cell>::iterator position) {
    std::list<Cell> dying;
    std::scoped_lock const lock(mutex_);
    dying.splice(dying.end(), cells_, position);
  }

  void empty_all_cells() {
    std::list<Cell> dying;
    std::scoped_lock const lock(mutex_);
    for (Cell& cell : cells_) dying.push_front(std::move(cell));
  }

  std::mutex mutex_;
  std::list<Cell> cells_;
};

}  // namespace

std::shared_ptr<Cell> hold_until_finalize(Cell object) {
  if (!Kokkos::is_initialized()) fail("selvage: Kokkos is not initialized");
  // Never destroyed, because users' static objects may be destroyed later than ours.
  static auto* const registry = new Registry;
  return registry->add(std::move(object));
}

}  // namespace selvage::detail
