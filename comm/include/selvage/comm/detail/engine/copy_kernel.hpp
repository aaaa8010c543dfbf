#pragma once

#include <selvage/comm/detail/engine/batch_end.hpp>
#include <selvage/core/detail/lane_table.hpp>

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <cstdint>

namespace selvage::detail {

struct alignas(16) WordPair {
  std::uint64_t low;
  std::uint64_t high;
};

template <class Word, int Most, class End>
KOKKOS_FORCEINLINE_FUNCTION void copy_words(PointBatch const& batch, End const& to,
                                            End const& from) {
  Word words[Most]{};
  for (int m = 0; m < Most; ++m)
    if (m == 0 || batch.has(m)) words[m] = *reinterpret_cast<Word const*>(from[m]);
  for (int m = 0; m < Most; ++m)
    if (m == 0 || batch.has(m)) *reinterpret_cast<Word*>(to[m]) = words[m];
}

/// The same, with the opposite copy of a mirrored block.
template <class Word, int Most, class End>
KOKKOS_FORCEINLINE_FUNCTION void copy_words_both_ways(PointBatch const& batch, End const& to,
                                                      End const& from, BlockCopy const& block) {
  Word words[Most]{};
  Word opposite[Most]{};
  for (int m = 0; m < Most; ++m) {
    if (m > 0 && !batch.has(m)) continue;
    words[m] = *reinterpret_cast<Word const*>(from[m]);
    opposite[m] = *reinterpret_cast<Word const*>(to[m] + block.mirror_from);
  }
  for (int m = 0; m < Most; ++m) {
    if (m > 0 && !batch.has(m)) continue;
    *reinterpret_cast<Word*>(to[m]) = words[m];
    *reinterpret_cast<Word*>(from[m] + block.mirror_to) = opposite[m];
  }
}

template <class Visit>
KOKKOS_FORCEINLINE_FUNCTION void with_word(unsigned bytes, Visit const& visit) {
  if (bytes == 8) return visit(std::uint64_t{});
  if (bytes == 16) return visit(WordPair{});
  if (bytes == 4) return visit(std::uint32_t{});
  if (bytes == 2) return visit(std::uint16_t{});
  visit(std::uint8_t{});
}

/// For a field that is less aligned than its block's words.
template <class End>
KOKKOS_FORCEINLINE_FUNCTION void copy_words_in_parts(PointBatch const& batch, End const& to,
                                                     End const& from, BlockCopy const& block) {
  unsigned const bits = to.low_bits() | from.low_bits();
  with_word(bits & (~bits + 1), [&]<class Part>(Part) {
    for (int m = 0; batch.has(m); ++m) {
      for (unsigned offset = 0; offset < 1U << block.to_shift; offset += sizeof(Part)) {
        auto const at = [&](std::byte* word) { return reinterpret_cast<Part*>(word + offset); };
        *at(to[m]) = *at(from[m]);
        if (block.mirrored) *at(from[m] + block.mirror_to) = *at(to[m] + block.mirror_from);
      }
    }
  });
}

template <bool Aligned, bool Listed>
KOKKOS_FORCEINLINE_FUNCTION void copy_batch(Addresses const& addresses, BlockCopy const& block,
                                            PointBatch const& batch) {
  auto const to = BatchEnd<Listed>::to(addresses, block, batch);
  auto const from = BatchEnd<Listed>::from(addresses, block, batch);
  unsigned const bytes = 1U << block.to_shift;
  if (!Aligned && ((to.low_bits() | from.low_bits()) & (bytes - 1)) != 0)
    return copy_words_in_parts(batch, to, from, block);
  with_word(bytes, [&]<class Word>(Word) {
    constexpr int most = Listed ? short_batch : batch_of_words(sizeof(Word));
    if (Listed || !block.mirrored) return copy_words<Word, most>(batch, to, from);
    copy_words_both_ways<Word, most / 2>(batch, to, from, block);
  });
}

/// A device's kernel for a pack, an unpack or copies within a rank, if they only move bytes, have
/// no index list, and are between fields that begin on 16 bytes. Each further case would take
/// registers.
struct CopyKernel {
  Addresses addresses;

  // Each turn reads the tag anew. Most lanes have few, and holding it would take twice the
  // registers.
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Range const& /*all*/, BatchedBlock const& tag,
                                              Lane lane) const {
    for (; tag.batches > lane.index; lane.index += lane.count)
      copy_batch<true, false>(addresses, tag.block, tag.batch(lane.index));
  }
};

/// That is 40 registers a thread on NVIDIA's GPUs.
template <>
inline constexpr int resident_blocks<CopyKernel> = 6;

}  // namespace selvage::detail
