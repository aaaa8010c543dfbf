#include "transport/shared_buffers.hpp"

#include <algorithm>
#include <bit>

namespace selvage::detail {

SharedBuffers::SharedBuffers(NodeMemory const& memory, std::int64_t homecoming,
                             std::int64_t most_taken)
    : memory_(memory),
      homecoming_(homecoming),
      gaps_(memory.room_of(memory.own_member), memory.room_bytes),
      committed_end_(memory.room_of(memory.own_member)) {
  // Any exchange may be the one that gets a whole backlog back, and a warm one is not to allocate.
  // So each list has room for all that it could hold, most of which is never touched.
  for (std::int64_t size = size_for(1); size < memory.room_bytes; size *= 2)
    spares_[class_of(size)].reserve(
        std::min(most_taken + most_kept(), (memory.room_bytes + most_foreign_bytes()) / size));
}

std::optional<std::int64_t> SharedBuffers::take_spare(std::int64_t size) {
  auto& spares = spares_[class_of(size)];
  if (spares.empty()) return std::nullopt;
  std::int64_t const offset = spares.back();
  spares.pop_back();
  if (!memory_.is_own(offset)) foreign_bytes_ -= size;
  return offset;
}

std::optional<std::int64_t> SharedBuffers::take_new(std::int64_t size) {
  // Those that came home have their pages already.
  for (std::int64_t offset =
           homecoming_of(memory_.own_member).exchange(0, std::memory_order_acquire);
       offset != 0;) {
    Link const link = *memory_.at<Link>(offset);
    gaps_.give_back(offset, link.size);
    offset = link.next;
  }
  auto offset = gaps_.take(size);
  if (!offset) {
    break_up_spares();
    offset = gaps_.take(size);
  }
  if (!offset || *offset + size <= committed_end_) return offset;
  if (!memory_.file->commit(committed_end_, *offset + size - committed_end_)) {
    gaps_.give_back(*offset, size);
    return std::nullopt;
  }
  committed_end_ = *offset + size;
  return offset;
}

void SharedBuffers::give_back(std::int64_t offset, std::int64_t size) {
  if (!memory_.is_own(offset)) {
    if (foreign_bytes_ + size > most_foreign_bytes()) send_foreign_spares_home();
    foreign_bytes_ += size;
  }
  spares_[class_of(size)].push_back(offset);
}

// Few of each size, or a rank that receives more than it sends would collect them all.
bool SharedBuffers::wants(std::int64_t size) const {
  return 2 * size <= most_foreign_bytes() && std::ssize(spares_[class_of(size)]) < most_kept();
}

int SharedBuffers::class_of(std::int64_t size) { return std::countr_zero<std::uint64_t>(size); }

SharedBuffers::Homecoming& SharedBuffers::homecoming_of(int member) const {
  return *memory_.at<Homecoming>(memory_.front_of(member) + homecoming_);
}

void SharedBuffers::send_home(std::int64_t offset, std::int64_t size) const {
  Homecoming& head = homecoming_of(memory_.owner_of(offset));
  Link& link = *memory_.at<Link>(offset) = {head.load(std::memory_order_relaxed), size};
  while (!head.compare_exchange_weak(link.next, offset, std::memory_order_release,
                                     std::memory_order_relaxed))
    continue;
}

void SharedBuffers::send_foreign_spares_home() {
  for (int size_class = 0; size_class < std::ssize(spares_); ++size_class) {
    std::erase_if(spares_[size_class], [&](std::int64_t offset) {
      if (memory_.is_own(offset)) return false;
      send_home(offset, std::int64_t{1} << size_class);
      return true;
    });
  }
  foreign_bytes_ = 0;
}

void SharedBuffers::break_up_spares() {
  send_foreign_spares_home();
  for (int size_class = 0; size_class < std::ssize(spares_); ++size_class) {
    for (std::int64_t const offset : spares_[size_class])
      gaps_.give_back(offset, std::int64_t{1} << size_class);
    spares_[size_class].clear();
  }
}

}  // namespace selvage::detail
