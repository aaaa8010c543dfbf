#pragma once

#include <selvage/core/detail/tag_traits.hpp>
#include <selvage/core/for_each_cell.hpp>

#include <Kokkos_Core.hpp>

namespace selvage::detail {

/// The threads of a team in the lanes mapping, which a smaller team plays in turn.
inline constexpr int threads_per_team = 128;

/// A Cut, in its tag's coordinates.
template <class Region>
struct Piece {
  int first_tag;
  int whole_tags;
  Region part;
};

/// What a kernel sees of a TagList.
template <class Tag, Mapping How>
struct ChunkTable {
  Tag const* tags = nullptr;
  Piece<RegionOf<Tag>> const* pieces = nullptr;
  int const* first_pieces = nullptr;
  int chunks = 0;
  int lanes = 1;

  int league_size() const {
    if constexpr (How == Mapping::rows) return chunks;
    int const chunks_per_team = threads_per_team / lanes;
    return (chunks + chunks_per_team - 1) / chunks_per_team;
  }

  /// Calls `body(region, tag, lane, rest...)` for what falls to this thread of a team.
  template <class Team, class Body, class... Rest>
  KOKKOS_FORCEINLINE_FUNCTION void run_team(Team const& team, Body const& body,
                                            Rest&... rest) const {
    if constexpr (How == Mapping::rows) {
      run_chunks(team.league_rank(), team.league_rank() + 1, Lane{}, body, rest...);
    } else {
      for (int thread = team.team_rank(); thread < threads_per_team; thread += team.team_size()) {
        int const chunk = team.league_rank() * (threads_per_team / lanes) + thread / lanes;
        if (chunk < chunks)
          run_chunks(chunk, chunk + 1, Lane{thread % lanes, lanes}, body, rest...);
      }
    }
  }

  template <class Body, class... Rest>
  KOKKOS_FUNCTION void run_chunks(int begin, int end, Lane lane, Body const& body,
                                  Rest&... rest) const {
    for (int p = first_pieces[begin]; p < first_pieces[end]; ++p) {
      auto const& piece = pieces[p];
      bool const whole = piece.whole_tags > 0;
      Tag const* const last = tags + piece.first_tag + (whole ? piece.whole_tags - 1 : 0);
      for (Tag const* tag = tags + piece.first_tag; tag <= last; ++tag)
        body(whole ? region_of(*tag) : piece.part, *tag, lane, rest...);
    }
  }
};

}  // namespace selvage::detail
