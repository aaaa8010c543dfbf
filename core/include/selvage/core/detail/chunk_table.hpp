#pragma once

#include <selvage/core/detail/tag_traits.hpp>
#include <selvage/core/mapping.hpp>

#include <Kokkos_Core.hpp>

#include <tuple>
#include <utility>
#include <vector>

namespace selvage::detail {

/// A Cut, in its tag's coordinates.
template <class Region>
struct Piece {
  int first_tag;
  int whole_tags;
  Region part;
};

/// What a kernel sees of a TagList in the rows mapping. Each thread takes whole chunks.
template <class Tag>
struct ChunkTable {
  Tag const* tags = nullptr;
  Piece<RegionOf<Tag>> const* pieces = nullptr;
  int const* first_pieces = nullptr;
  int chunks = 0;
  double cost = 0;

  /// Moves the tags to `upload(vectors...)`, which returns where kernels find each.
  template <class Order, class WorkOf, class Upload>
  static ChunkTable make(std::vector<Tag>& tags, WorkOf const& work, int threads,
                         Upload const& upload) {
    std::vector<Piece<RegionOf<Tag>>> pieces;
    auto [first_pieces, cost] =
        cut_into_chunks(checked_count(tags.size()), work, threads, [&](Cut const& cut) {
          pieces.push_back(
              {cut.first_tag, cut.whole_tags, part_of<Order>(region_of(tags[cut.first_tag]), cut)});
        });
    ChunkTable table{.chunks = static_cast<int>(first_pieces.size()) - 1, .cost = cost};
    std::tie(table.tags, table.pieces, table.first_pieces) =
        upload(std::move(tags), std::move(pieces), std::move(first_pieces));
    return table;
  }

  bool is_empty() const { return chunks == 0; }

  // Without the hint, CUDA and HIP pass closures through constant memory, which blocks the host.
  template <class /*Body*/, class Exec>
  auto policy(Exec const& exec) const {
    return Kokkos::TeamPolicy<Exec, Kokkos::Experimental::WorkItemProperty::HintLightWeight_t>(
        exec, chunks, 1);
  }

  /// Calls `body(region, tag, lane, rest...)` for what falls to one member of the policy.
  template <class Team, class Body, class... Rest>
  KOKKOS_FORCEINLINE_FUNCTION void run(Team const& team, Body const& body, Rest&... rest) const {
    run_chunks(team.league_rank(), team.league_rank() + 1, body, rest...);
  }

  template <class Body, class... Rest>
  KOKKOS_FUNCTION void run_chunks(int begin, int end, Body const& body, Rest&... rest) const {
    for (int p = first_pieces[begin]; p < first_pieces[end]; ++p) {
      auto const& piece = pieces[p];
      bool const whole = piece.whole_tags > 0;
      Tag const* const last = tags + piece.first_tag + (whole ? piece.whole_tags - 1 : 0);
      for (Tag const* tag = tags + piece.first_tag; tag <= last; ++tag)
        body(whole ? region_of(*tag) : piece.part, *tag, Lane{}, rest...);
    }
  }
};

}  // namespace selvage::detail
