#pragma once

// Lists and stable sorts on a device. They use no atomics, so their order is the same on each run.

#include <selvage/comm/detail/engine/growing_array.hpp>
#include <selvage/core/copy.hpp>
#include <selvage/core/detail/launch_range.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <cstdint>
#include <limits>
#include <span>

namespace selvage::detail {

/// Calls `body.use(i, before)` with the sum of `body.term(j)` for all j below i.
template <class Body>
struct PrefixSum {
  using value_type = std::int64_t;

  Body body;

  KOKKOS_FUNCTION void operator()(std::int64_t i, std::int64_t& before, bool is_final) const {
    int const term = body.term(i);
    if (is_final) body.use(i, before);
    before += term;
  }
};

template <class Exec, class Body>
void launch_prefix_sum(char const* label, Exec const& exec, std::int64_t count, Body const& body) {
  Kokkos::parallel_scan(label_for_tools(label),
                        Kokkos::RangePolicy<Exec, Kokkos::IndexType<std::int64_t>>(exec, 0, count),
                        PrefixSum<Body>{body});
}

/// A counting sort, in which each thread takes a chunk of the entries. An entry's *bucket* is its
/// key, or the last bucket for a key that is none.
struct ChunkSort {
  std::byte const* keys;
  std::int64_t key_stride;
  int const* count;  ///< which only the device knows; it is taken to be at most `limit`
  int limit;
  int buckets;
  int chunk;
  int chunks;
  int* tallies;  ///< by bucket and then chunk
  int* starts;
  int* order;

  template <class Visit>
  KOKKOS_FUNCTION void for_entries_of(std::int64_t c, Visit const& visit) const {
    std::int64_t const known = count != nullptr && *count < limit ? *count : limit;
    for (std::int64_t e = c * chunk; e < Kokkos::min((c + 1) * chunk, known); ++e) {
      int const key = *reinterpret_cast<int const*>(keys + e * key_stride);
      visit(static_cast<int>(e),
            tallies[std::int64_t{key >= 0 && key < buckets ? key : buckets - 1} * chunks + c]);
    }
  }

  KOKKOS_FUNCTION int term(std::int64_t i) const { return tallies[i]; }
  KOKKOS_FUNCTION void use(std::int64_t i, std::int64_t before) const {
    tallies[i] = static_cast<int>(before);
    if (i % chunks == 0) starts[i / chunks] = static_cast<int>(before);
  }
};

struct TallyChunk {
  ChunkSort sort;

  KOKKOS_FUNCTION void operator()(std::int64_t c) const {
    for (std::int64_t b = 0; b < sort.buckets; ++b) sort.tallies[b * sort.chunks + c] = 0;
    sort.for_entries_of(c, [](int /*entry*/, int& tally) { ++tally; });
  }
};

struct PlaceChunk {
  ChunkSort sort;

  KOKKOS_FUNCTION void operator()(std::int64_t c) const {
    sort.for_entries_of(c, [&](int entry, int& next) { sort.order[next++] = entry; });
  }
};

template <class Exec>
class DeviceSort {
 public:
  /// Room for an answer that is read back with the starts. It is the count of entries, unless the
  /// host knows that.
  int* count_on_device(Exec const& exec, int buckets) {
    return starts_.at_least(exec, buckets + 1) + buckets;
  }

  /// Waits, and returns where each bucket begins, followed by the count on the device.
  std::span<int const> sort(Exec const& exec, void const* keys, std::int64_t key_stride, int limit,
                            int buckets, bool host_knows_count) {
    // A chunk is as long as its tallies, so that those take a word for each entry.
    int const chunk = std::max(buckets, 32);
    int const chunks = limit / chunk + 1;
    int* const count = count_on_device(exec, buckets);
    ChunkSort const sort{static_cast<std::byte const*>(keys),
                         key_stride,
                         host_knows_count ? nullptr : count,
                         limit,
                         buckets,
                         chunk,
                         chunks,
                         tallies_.at_least(exec, std::int64_t{buckets} * chunks),
                         count - buckets,
                         order_.at_least(exec, limit)};
    launch_range("selvage::Particles::tally", exec, chunks, 1, TallyChunk{sort});
    launch_prefix_sum("selvage::Particles::offsets", exec, std::int64_t{buckets} * chunks, sort);
    launch_range("selvage::Particles::sort", exec, chunks, 1, PlaceChunk{sort});

    int* const starts = starts_on_host_.at_least(exec, buckets + 1);
    copy_to_host(exec, starts, sort.starts, (buckets + 1) * sizeof(int));
    return {starts, static_cast<std::size_t>(buckets + 1)};
  }

  /// The entries, by bucket and then in their own order.
  int const* order(Exec const& exec) const { return order_.read(exec); }

 private:
  GrowingArray<int> tallies_{"selvage::Particles::tallies"};
  GrowingArray<int> order_{"selvage::Particles::order"};
  GrowingArray<int> starts_{"selvage::Particles::starts"};
  GrowingArray<int> starts_on_host_{"selvage::Particles::starts", Location::host};
};

/// Where a list is written: each entry is an item and a key.
struct EntryWriter {
  int* items;
  int* keys;
  int limit;

  KOKKOS_FUNCTION void write(std::int64_t entry, int item, int key) const {
    if (entry >= limit) return;
    items[entry] = item;
    keys[entry] = key;
  }
};

/// `Source` says how many entries an item has, in `entries_of`, and writes them, in `write`.
template <class Source>
struct ListEntries {
  Source source;
  EntryWriter list;
  int items;
  int* total;

  KOKKOS_FUNCTION int term(std::int64_t i) const {
    return i < items ? source.entries_of(static_cast<int>(i)) : 0;
  }
  KOKKOS_FUNCTION void use(std::int64_t i, std::int64_t before) const {
    constexpr std::int64_t most = Kokkos::Experimental::finite_max_v<int>;
    if (i == items) *total = static_cast<int>(before < most ? before : most);
    if (term(i) > 0) source.write(static_cast<int>(i), list, before);
  }
};

/// A list as kernels read it. Entries are in the order of their items, and `order` sorts them.
struct SortedEntries {
  int const* items;
  int const* keys;
  int const* order;
  int count;

  KOKKOS_FUNCTION int item(int place) const { return items[order[place]]; }
  KOKKOS_FUNCTION int key(int place) const { return keys[order[place]]; }
};

/// Lists entries and sorts them, with one wait. For that it guesses their number from the last
/// list's, and begins again if they are many more.
template <class Exec>
class DeviceList {
 public:
  /// Returns where each bucket begins, and where the last ends.
  template <class Source>
  std::span<int const> make(Exec const& exec, Source const& source, int items, int buckets) {
    constexpr std::int64_t most = std::numeric_limits<int>::max() - 1;
    for (std::int64_t needed = 1;; needed = count_) {
      EntryWriter list{items_.at_least(exec, needed), keys_.at_least(exec, needed), 0};
      list.limit = static_cast<int>(
          std::min({items_.capacity(), keys_.capacity(), 4 * std::int64_t{count_} + 4096, most}));
      launch_prefix_sum(
          "selvage::Particles::list", exec, std::int64_t{items} + 1,
          ListEntries<Source>{source, list, items, sort_.count_on_device(exec, buckets)});
      auto const starts = sort_.sort(exec, list.keys, sizeof(int), list.limit, buckets, false);
      count_ = starts.back();
      if (count_ <= list.limit || count_ > most) return starts;
    }
  }

  SortedEntries entries(Exec const& exec) const {
    return {items_.read(exec), keys_.read(exec), sort_.order(exec), count_};
  }

 private:
  GrowingArray<int> items_{"selvage::Particles::list"};
  GrowingArray<int> keys_{"selvage::Particles::list"};
  DeviceSort<Exec> sort_;
  int count_ = 0;
};

}  // namespace selvage::detail
