// Sums, minima and maxima in an order that depends on the boxes alone, wherever the terms come
// from.
#pragma once

#include "program/box_sums.hpp"
#include "program/transfer_ends.hpp"

#include <algorithm>
#include <array>
#include <span>
#include <tuple>
#include <vector>

namespace selvage::detail {

/// For the transfers that write the same components of one field.
template <int Dim>
class OrderedSums {
 public:
  OrderedSums(CopyProgram& program, CompileOptions const& options)
      : program_(program), options_(options) {}

  /// `arrivals` has the buffer's end for each batch of each received copy, in the pattern's order.
  /// If local copies were set aside, it goes on with those.
  void add(TransferEnds<Dim> const& ends, std::span<End const> arrivals) {
    first_ = first_ != nullptr ? first_ : &ends;
    auto const add_arrived = [&](std::span<RegionCopy<Dim> const> copies) {
      for (auto const& copy : copies) {
        inputs_.push_back({&ends, &copy, arrivals.data()});
        arrivals = arrivals.subspan(ends.batches.size());
      }
    };
    for (auto const& message : ends.pattern.receives()) add_arrived(message.copies);
    if (ends.transfer.may_overlap) return add_arrived(ends.pattern.local());
    for (auto const& copy : ends.pattern.local()) inputs_.push_back({&ends, &copy, nullptr});
  }

  void append(std::span<int const> turns) && {
    for (Input& input : inputs_) {
      auto const& copy = *input.copy;
      if (copy.step != inputs_[0].copy->step)
        fail(options_.call, ": only a pattern whose copies have one step can be run backwards");
      input.target =
          std::int64_t{turns[first_->pattern.destination_layout().slot(copy.destination)]};
      for (int d = 0; d < Dim; ++d) {
        int const corner = copy.destination_region.lo[d];
        input.target = input.target << 8U | (corner - copy.step * floor_divide(corner, copy.step));
      }
    }
    std::ranges::sort(inputs_, {}, [](Input const& input) {
      return std::tuple(input.target, input.copy->source,
                        std::to_array(input.copy->wraps.coordinates),
                        std::to_array(input.copy->source_region.lo.coordinates), input.ends);
    });

    BoxSums<Dim> sums(program_, first_->element(), options_);
    for (Pass const& pass : first_->passes) {
      for (auto first = inputs_.begin(); first != inputs_.end();) {
        auto const last = std::find_if(first, inputs_.end(), [&](Input const& input) {
          return input.target != first->target;
        });
        for (BatchPart const& part : pass) append_target(sums, {first, last}, part);
        first = last;
      }
    }
  }

 private:
  struct Input {
    TransferEnds<Dim> const* ends;
    RegionCopy<Dim> const* copy;
    End const* arrivals;
    /// The box along the curve, and which of its interleaved grids a stepped region is on.
    std::int64_t target = 0;
  };

  /// A copy's destination, counted in its steps.
  static Box<Dim> in_steps(RegionCopy<Dim> const& copy) {
    PerLoop const counts = TransferEnds<Dim>::counts(copy, {});
    Box<Dim> region;
    for (int d = 0; d < Dim; ++d) {
      region.lo[d] = floor_divide(copy.destination_region.lo[d], copy.step);
      region.hi[d] = region.lo[d] + static_cast<int>(counts[d]);
    }
    return region;
  }

  void append_target(BoxSums<Dim>& sums, std::span<Input const> inputs, BatchPart const& part) {
    int const components = part.components.to.count;
    End const to = first_->destination(*inputs[0].copy, part.components);
    for (auto const& [ends, copy, arrivals, target] : inputs) {
      Batch const batch{part.components.to,
                        part_of(ends->batches[part.batch].from, part.first, components)};
      End from = arrivals == nullptr ? ends->source(*copy, batch) : arrivals[part.batch];
      if (arrivals != nullptr) from.offset += part.first * from.strides[component_loop];
      sums.add(in_steps(*copy),
               {from, action_for(program_, op_of(options_.operation), ends->element(), to, from,
                                 ends->factor(*copy, batch))});
    }
    sums.append(program_.tables.unpack[first_->transfer.to / fields_per_launch], to,
                in_steps(*inputs[0].copy).lo, components);
  }

  CopyProgram& program_;
  CompileOptions const& options_;
  TransferEnds<Dim> const* first_ = nullptr;
  std::vector<Input> inputs_;
};

}  // namespace selvage::detail
