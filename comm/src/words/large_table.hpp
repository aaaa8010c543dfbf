#pragma once

// Tables with an entry for each of up to millions of copies. Much of the time to make one goes to
// its page faults.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace selvage::detail {

inline constexpr std::size_t huge_page_bytes = std::size_t{2} << 20U;

/// Makes room for `count` more entries, in huge pages where there are such.
template <class Entry>
void make_room(std::vector<Entry>& table, std::size_t count) {
  if (table.capacity() - table.size() >= count) return;
  table.reserve(table.size() + std::max(count, table.size()));
#ifdef __linux__
  std::size_t const bytes = table.capacity() * sizeof(Entry);
  std::size_t const skipped = -reinterpret_cast<std::uintptr_t>(table.data()) % huge_page_bytes;
  if (bytes >= skipped + huge_page_bytes)
    madvise(reinterpret_cast<std::byte*>(table.data()) + skipped,
            (bytes - skipped) / huge_page_bytes * huge_page_bytes, MADV_HUGEPAGE);
#endif
}

/// Gives back a table's spare room, unless it is large: then that was never touched, and so takes
/// no memory, whereas moving the table would take as long as making it.
template <class Entry>
void trim(std::vector<Entry>& table) {
  if (table.size() * sizeof(Entry) < huge_page_bytes / 8) table.shrink_to_fit();
}

}  // namespace selvage::detail
