#pragma once

#include "pattern/disjoint_pieces.hpp"
#include "program/compile_options.hpp"
#include "program/field_parts.hpp"

#include <cstdint>
#include <span>
#include <vector>

namespace selvage::detail {

/// Combines terms into overlapping regions of one box with no atomics. The regions are cut into
/// disjoint pieces, and each piece takes its terms in the order in which they were added.
template <int Dim>
class BoxSums {
 public:
  BoxSums(CopyProgram& program, Element const& element, CompileOptions const& options)
      : program_(program), element_(element), options_(options) {}

  /// The term's end is at the region's low corner.
  void add(Box<Dim> const& region, Term const& term) {
    regions_.push_back(region);
    whole_terms_.push_back(term);
  }

  /// `to` is at the point `corner`. It leaves no terms, so the next box may follow.
  void append(std::vector<BlockCopy>& blocks, End const& to, Point<Dim> const& corner,
              int components) {
    auto const append_one = [&](Box<Dim> const& piece, std::span<int const> covering) {
      append_piece(blocks, moved(to, piece.lo - corner), piece, components, covering);
    };
    std::int64_t points = 0;
    for (Box<Dim> const& region : regions_) points += region.size();

    if (options_.format.on_host && !options_.average && points * components <= most_uncut) {
      std::size_t const first = blocks.size();
      for (int r = 0; r < std::ssize(regions_); ++r) append_one(regions_[r], {&r, 1});
      for (std::size_t each = first; each < blocks.size(); ++each)
        blocks[each].grouping = each == first ? Grouping::begins_uncut : Grouping::continues;
    } else {
      pieces_.for_each(regions_, append_one);
    }
    regions_.clear();
    whole_terms_.clear();
  }

 private:
  /// Up to this many terms, a host thread takes a box's regions one after another. That gives the
  /// same bits as its pieces would, of which there are four times as many.
  static constexpr std::int64_t most_uncut = 32768;

  void append_piece(std::vector<BlockCopy>& blocks, End const& to, Box<Dim> const& piece,
                    int components, std::span<int const> covering) {
    terms_.clear();
    for (int const i : covering)
      terms_.push_back(
          {moved(whole_terms_[i].from, piece.lo - regions_[i].lo), whole_terms_[i].action});
    if (options_.average)
      terms_.push_back({to, action_for(program_, Op::divide_by_constant, element_, to, to,
                                       {.scale = static_cast<double>(covering.size() + 1)})});
    append_blocks(blocks, to, counts_of(piece, components), terms_);
  }

  CopyProgram& program_;
  Element element_;
  CompileOptions const& options_;
  std::vector<Box<Dim>> regions_;
  std::vector<Term> whole_terms_;
  std::vector<Term> terms_;
  DisjointPieces<Dim> pieces_;
};

}  // namespace selvage::detail
