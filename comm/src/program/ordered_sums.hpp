#pragma once

// Sums, minima and maxima with no atomics. Destinations are cut into disjoint pieces, and each
// takes its terms in an order that depends on the boxes alone, wherever they come from.

#include "program/disjoint_pieces.hpp"
#include "program/transfer_ends.hpp"

#include <algorithm>
#include <span>
#include <tuple>
#include <vector>

namespace selvage::detail {

template <int Dim>
class OrderedSums {
 public:
  /// `arrivals` has the buffer's end for each batch of each received copy, in the pattern's order.
  OrderedSums(CopyProgram& program, TransferEnds<Dim> const& ends, std::span<End const> arrivals,
              CompileOptions const& options)
      : program_(program), ends_(ends), options_(options) {
    for (auto const& copy : ends.pattern.local()) inputs_.push_back({&copy, nullptr});
    for (auto const& message : ends.pattern.receives()) {
      for (auto const& copy : message.copies) {
        inputs_.push_back({&copy, arrivals.data()});
        arrivals = arrivals.subspan(ends.batches.size());
      }
    }
  }

  void append(std::span<int const> turns) && {
    for (Input& input : inputs_) {
      auto const& copy = *input.copy;
      if (copy.step != inputs_[0].copy->step)
        fail(options_.call, ": only a pattern whose copies have one step can be run backwards");
      input.target = std::int64_t{turns[ends_.pattern.destination_layout().slot(copy.destination)]};
      for (int d = 0; d < Dim; ++d) {
        int const corner = copy.destination_region.lo[d];
        input.target = input.target << 8U | (corner - copy.step * floor_divide(corner, copy.step));
      }
    }
    std::ranges::sort(inputs_, {}, [](Input const& input) {
      return std::tuple(input.target, input.copy->source,
                        std::to_array(input.copy->wraps.coordinates),
                        std::to_array(input.copy->source_region.lo.coordinates));
    });
    for (Pass const& pass : ends_.passes) {
      for (auto first = inputs_.begin(); first != inputs_.end();) {
        auto const last = std::find_if(first, inputs_.end(), [&](Input const& input) {
          return input.target != first->target;
        });
        append_target({first, last}, pass);
        first = last;
      }
    }
  }

 private:
  /// Up to this many terms, a host thread takes a box's regions one after another. That gives the
  /// same bits as its pieces would, of which there are four times as many.
  static constexpr std::int64_t most_uncut = 32768;

  struct Input {
    RegionCopy<Dim> const* copy;
    End const* arrivals;
    /// The box along the curve, and which of its interleaved grids a stepped region is on.
    std::int64_t target = 0;
  };

  void append_target(std::span<Input const> inputs, Pass const& pass) {
    regions_.clear();
    std::int64_t points = 0;
    for (Input const& input : inputs) {
      PerLoop const counts = ends_.counts(*input.copy, {});
      Box<Dim>& region = regions_.emplace_back();
      for (int d = 0; d < Dim; ++d) {
        region.lo[d] = floor_divide(input.copy->destination_region.lo[d], input.copy->step);
        region.hi[d] = region.lo[d] + static_cast<int>(counts[d]);
      }
      points += region.size();
    }
    for (BatchPart const& part : pass) {
      Batch const& batch = part.components;
      End const to = ends_.destination(*inputs[0].copy, batch);
      find_whole_terms(inputs, part, to);
      auto const append = [&](Box<Dim> const& piece, std::span<int const> covering) {
        append_piece(moved(to, piece.lo - regions_[0].lo), piece, batch, covering);
      };
      if (options_.format.on_host && !options_.average && points * batch.to.count <= most_uncut) {
        std::size_t const first = blocks().size();
        for (int r = 0; r < std::ssize(regions_); ++r) append(regions_[r], {&r, 1});
        for (std::size_t each = first; each < blocks().size(); ++each)
          blocks()[each].grouping = each == first ? Grouping::begins_uncut : Grouping::continues;
      } else {
        pieces_.for_each(regions_, append);
      }
    }
  }

  void find_whole_terms(std::span<Input const> inputs, BatchPart const& part, End const& to) {
    whole_terms_.clear();
    for (Input const& input : inputs) {
      bool const is_local = input.arrivals == nullptr;
      End from = is_local ? ends_.source(*input.copy, part.components) : input.arrivals[part.batch];
      if (!is_local) from.offset += part.first * from.strides[component_loop];
      whole_terms_.push_back(
          {from, action_for(program_, op_of(options_.operation), ends_.element(), to, from,
                            ends_.factor(*input.copy, part.components))});
    }
  }

  std::vector<BlockCopy>& blocks() const {
    return program_.tables.unpack[ends_.to_field / fields_per_launch];
  }

  void append_piece(End const& to, Box<Dim> const& piece, Batch const& batch,
                    std::span<int const> covering) {
    terms_.clear();
    for (int const i : covering)
      terms_.push_back(
          {moved(whole_terms_[i].from, piece.lo - regions_[i].lo), whole_terms_[i].action});
    if (options_.average)
      terms_.push_back({to, action_for(program_, Op::divide_by_constant, ends_.element(), to, to,
                                       {.scale = static_cast<double>(covering.size() + 1)})});
    PerLoop counts{1, 1, 1, 1, batch.to.count};
    for (int d = 0; d < Dim; ++d) counts[d] = piece.extent(d);
    append_blocks(blocks(), to, counts, terms_);
  }

  static End moved(End end, Point<Dim> const& by) {
    for (int d = 0; d < Dim; ++d) end.offset += by[d] * end.strides[d];
    return end;
  }

  CopyProgram& program_;
  TransferEnds<Dim> const& ends_;
  CompileOptions const& options_;
  std::vector<Input> inputs_;
  std::vector<Box<Dim>> regions_;  // counted in steps
  std::vector<Term> whole_terms_;
  std::vector<Term> terms_;
  DisjointPieces<Dim> pieces_;
};

}  // namespace selvage::detail
