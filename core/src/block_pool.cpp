#include "block_pool.hpp"

#include <algorithm>
#include <bit>
#include <exception>
#include <ranges>
#include <utility>

namespace selvage::detail {
namespace {

constexpr std::size_t smallest_block = 256;
constexpr std::size_t largest_block = std::size_t{1} << 60U;

// Bins are a quarter of a power of two apart, so a block is at most 25% larger than its request.

std::size_t bin_at_most(std::size_t bytes) {
  auto const shift = static_cast<std::size_t>(std::bit_width(bytes)) - 3;
  return 4 * shift + (bytes >> shift & 3U);
}

std::size_t bin_at_least(std::size_t bytes) {
  return bin_at_most(std::max(bytes, smallest_block) - 1) + 1;
}

std::size_t bytes_of_bin(std::size_t bin) { return (4 + bin % 4) << bin / 4; }

}  // namespace

BlockPool::BlockPool(MemorySource source, std::size_t cap)
    : source_(std::move(source)), cap_(cap), ledger_(source_.name) {}

BlockPool::~BlockPool() {
  if (!blocks_.empty()) Kokkos::fence("selvage::Arena::release");
  for (auto const& [address, block] : blocks_) {
    if (block.account != nullptr) ledger_.close(*block.account, address, block.requested);
    source_.free(block.address, block.bytes);
  }
}

void* BlockPool::take(StreamRef const* stream, std::string_view label, std::size_t bytes) {
  if (bytes > largest_block) refuse(label, bytes);
  std::size_t const bin = bin_at_least(bytes);
  if (void* const address = take_cached(bin, stream, label, bytes)) return address;

  std::scoped_lock const slow(slow_mutex_);
  if (void* const address = take_new(bytes_of_bin(bin), label, bytes)) return address;

  // Memory is short, so wait for pending frees, and then stop rounding up and caching.
  drain();
  std::size_t const exact = std::max(bytes, smallest_block);
  for (std::size_t const fitting : {bin, bin_at_most(exact)})
    if (void* const address = take_cached(fitting, stream, label, bytes)) return address;
  trim(0);
  if (void* const address = take_new(exact, label, bytes)) return address;
  refuse(label, bytes);
}

void* BlockPool::take_cached(std::size_t bin, StreamRef const* stream, std::string_view label,
                             std::size_t bytes) {
  auto const is_ready = [&](Block const* block) {
    if (block->bytes < bytes) return false;
    if (block->pending == 0 || (stream != nullptr && block->only_stream == *stream)) return true;
    return std::ranges::all_of(std::span(block->events).first(block->pending), &Event::is_complete);
  };
  std::scoped_lock const lock(mutex_);
  auto& unused = bins_[bin];
  auto const found = std::ranges::find_if(unused | std::views::reverse, is_ready);
  if (found == unused.rend()) return nullptr;
  void* const address = hand_out(**found, label, bytes);
  *found = unused.back();
  unused.pop_back();
  return address;
}

void* BlockPool::take_new(std::size_t block_bytes, std::string_view label, std::size_t bytes) {
  if (block_bytes > cap_ - std::min(held_, cap_)) return nullptr;
  void* address = nullptr;
  try {
    address = source_.allocate(block_bytes);
  } catch (std::exception const&) {  // Kokkos reports a lack of memory as a runtime_error
    return nullptr;
  }
  std::scoped_lock const lock(mutex_);
  held_ += block_bytes;
  return hand_out(blocks_.emplace(address, Block{address, block_bytes}).first->second, label,
                  bytes);
}

void* BlockPool::hand_out(Block& block, std::string_view label, std::size_t bytes) {
  block.account = &ledger_.open(label, block.address, bytes);
  block.requested = bytes;
  return block.address;
}

BlockPool::Block& BlockPool::live_block(void* address) {
  auto const found = blocks_.find(address);
  if (found == blocks_.end())
    fail("selvage::Arena (", source_.name, "): ", address, " is not an allocation of this arena");
  if (found->second.account == nullptr)
    fail("selvage::Arena (", source_.name, "): ", address, " has already been freed");
  return found->second;
}

void BlockPool::give_back(std::span<StreamRef const> streams, void* address) {
  std::scoped_lock const lock(mutex_);
  Block& block = live_block(address);
  if (block.events.size() < streams.size()) block.events.resize(streams.size());
  for (std::size_t s = 0; s < streams.size(); ++s) streams[s].record(block.events[s]);
  block.pending = streams.size();
  block.only_stream.reset();
  if (source_.only_on_streams && streams.size() == 1) block.only_stream = streams[0];
  bins_[bin_at_most(block.bytes)].push_back(&block);
  ledger_.close(*std::exchange(block.account, nullptr), address, block.requested);
}

void BlockPool::relabel(void* address, std::string_view label) {
  std::scoped_lock const lock(mutex_);
  Block& block = live_block(address);
  ledger_.close(*block.account, address, block.requested);
  hand_out(block, label, block.requested);
}

bool BlockPool::owns(void const* address) {
  std::scoped_lock const lock(mutex_);
  auto const found = blocks_.find(address);
  return found != blocks_.end() && found->second.account != nullptr;
}

void BlockPool::drain() {
  std::scoped_lock const slow(slow_mutex_);
  std::vector<Block*> waiting;
  std::unique_lock lock(mutex_);
  for (auto& unused : bins_) {
    auto const pending =
        std::ranges::partition(unused, [](Block* block) { return block->pending == 0; });
    waiting.insert(waiting.end(), pending.begin(), pending.end());
    unused.erase(pending.begin(), pending.end());
  }
  lock.unlock();
  for (Block* const block : waiting)
    while (block->pending > 0) block->events[--block->pending].wait();
  lock.lock();
  for (Block* const block : waiting) bins_[bin_at_most(block->bytes)].push_back(block);
}

void BlockPool::trim(std::size_t keep) {
  std::scoped_lock const slow(slow_mutex_);
  drain();
  std::vector<Block> released;
  std::unique_lock lock(mutex_);
  for (auto& unused : bins_ | std::views::reverse) {
    for (; held_ > keep && !unused.empty(); unused.pop_back()) {
      held_ -= unused.back()->bytes;
      released.push_back(std::move(blocks_.extract(unused.back()->address).mapped()));
    }
  }
  lock.unlock();
  for (Block& block : released) {
    // Another thread may have freed it since the drain.
    while (block.pending > 0) block.events[--block.pending].wait();
    source_.free(block.address, block.bytes);
  }
}

void BlockPool::set_cap(std::size_t cap) {
  std::scoped_lock const slow(slow_mutex_);
  cap_ = cap;
  if (held_ > cap) trim(cap);
}

ArenaReport BlockPool::report() {
  std::scoped_lock const lock(mutex_);
  ArenaReport result{source_.name, held_};
  ledger_.add_to(result);
  return result;
}

void BlockPool::refuse(std::string_view label, std::size_t bytes) {
  std::scoped_lock const slow(slow_mutex_);
  ArenaReport const now = report();
  std::string message =
      concatenate("selvage::Arena (", source_.name, "): out of memory for ", bytes, " bytes of \"",
                  label, "\", with ", now.held_bytes, " held");
  if (cap_ != ArenaOptions().cap) message += concatenate(" and a cap of ", cap_);
  for (std::size_t r = 0;
       r < std::min<std::size_t>(now.rows.size(), 3) && now.rows[r].live_bytes > 0; ++r)
    message += concatenate(r == 0 ? "; the largest holders are \"" : ", \"", now.rows[r].label,
                           "\" (", now.rows[r].live_bytes, ')');
  throw OutOfMemory(message);
}

}  // namespace selvage::detail
