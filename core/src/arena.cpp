#include "block_pool.hpp"

#include <selvage/core/arena.hpp>
#include <selvage/core/detail/allocation.hpp>

#include <cstdio>
#include <iomanip>
#include <utility>

namespace selvage {

Arena::Arena(detail::MemorySource source, ArenaOptions const& options)
    : pool_(std::make_shared<detail::BlockPool>(std::move(source), options.cap)) {}

detail::BlockPool& Arena::pool() const {
  if (pool_.get() == nullptr) detail::fail("selvage::Arena: moved from, or Kokkos has ended");
  return *pool_.get();
}

void* Arena::take(detail::StreamRef const* stream, std::string_view label,
                  std::size_t bytes) const {
  return bytes == 0 ? nullptr : pool().take(stream, label, bytes);
}

// Kokkos::finalize has already freed what was live then.
void Arena::give_back(std::span<detail::StreamRef const> streams, void* address) const {
  if (address != nullptr && pool_.get() != nullptr) pool_.get()->give_back(streams, address);
}

void Arena::drain() const { pool().drain(); }
void Arena::trim(std::size_t keep) const { pool().trim(keep); }
void Arena::set_cap(std::size_t cap) const { pool().set_cap(cap); }
bool Arena::owns(void const* address) const { return pool().owns(address); }
ArenaReport Arena::report() const { return pool().report(); }

std::ostream& operator<<(std::ostream& out, ArenaReport const& report) {
  auto const row = [&](auto const& count, auto const& live, auto const& peak, auto const& label) {
    out << detail::concatenate(std::setw(10), count, std::setw(15), live, std::setw(15), peak, "  ",
                               label, '\n');
  };
  out << report.arena << " arena: " << report.live_bytes << " bytes live of " << report.held_bytes
      << " held\n";
  row("Count", "Live bytes", "Peak bytes", "Label");
  for (auto const& each : report.rows)
    row(each.count, each.live_bytes, each.peak_bytes, each.label);
  return out;
}

namespace detail {

Allocation::~Allocation() {
  try {
    if (arena_) arena_->give_back(users_.streams(), data_);
  } catch (std::exception const& error) {
    std::fprintf(stderr, "%s\n", error.what());
  }
}

void Allocation::relabel(std::string_view label) const {
  if (arena_ && data_ != nullptr) arena_->pool().relabel(data_, label);
}

MemorySource const& Allocation::source(Arena const& arena) { return arena.pool().source(); }

}  // namespace detail
}  // namespace selvage
