#include "program/region_compiler.hpp"

#include "program/copy_order.hpp"
#include "program/ordered_sums.hpp"
#include "program/transfer_ends.hpp"
#include "words/large_table.hpp"

#include <algorithm>
#include <list>
#include <map>
#include <set>
#include <utility>

namespace selvage::detail {
namespace {

/// Within one field, the components' numbers matter. Between two they pair up in order.
std::string describe_components(std::span<Batch const> batches, bool by_number) {
  int count = 0;
  bool from_zero_up = true;
  std::string numbers;
  for (Batch const& batch : batches) {
    for (int c = 0; c < batch.to.count; ++c, ++count) {
      int const number = batch.to.number + c * batch.to.step;
      from_zero_up &= number == count;
      numbers += (count == 0 ? " (" : " ") + std::to_string(number);
    }
  }
  return std::to_string(count) + (by_number && !from_zero_up ? numbers + ')' : "");
}

template <int Dim>
class RegionCompiler {
 public:
  /// It describes the transfers only if it is given no `moves`.
  RegionCompiler(CopyProgram begun, std::span<FieldRef const> fields,
                 std::span<Transfer<Dim> const> transfers, CompileOptions const& options,
                 Moves const* moves)
      : options_(options), moves_(moves), arrivals_(transfers.size()), program_(std::move(begun)) {
    transfers_.reserve(transfers.size());
    for (auto const& transfer : transfers) {
      check_scalars(fields[transfer.to], options);
      bool const is_backwards = combines() && options.combines_backwards;
      auto const& added = transfers_.emplace_back(
          fields, is_backwards ? turned_round(transfer) : transfer, is_backwards, options);
      if (moves != nullptr || added.pattern.source_layout().ranks() == 1)
        continue;  // only a peer would read it
      program_.description +=
          concatenate(" [", describe_components(added.batches, added.is_in_place()), " x ",
                      describe_field(fields[transfer.to], Dim), transfer.description, ']');
    }
  }

  CopyProgram compile() && {
    program_.sends = compile_messages(MessageEnd::send);
    program_.receives = compile_messages(MessageEnd::receive);
    if (moves_ == nullptr) {
      find_turns(transfers_[0]);
      follow_curve(program_.tables.pack, from_turns_);
      follow_curve(program_.tables.unpack, to_turns_);
    }
    std::map<std::pair<int, std::vector<int>>, OrderedSums<Dim>> sums;
    for (std::size_t t = 0; t < transfers_.size(); ++t) {
      Transfer<Dim> const& transfer = transfers_[t].transfer;
      if (transfer.left_in_messages != nullptr) {
        *transfer.left_in_messages = std::move(arrivals_[t]);
      } else if (transfer.may_overlap) {
        compile_local_through_scratch(t);
      } else if (!combines()) {
        compile_local(transfers_[t]);
      }
      if (combines())
        sums.try_emplace({transfer.to, transfer.components}, program_, options_)
            .first->second.add(transfers_[t], arrivals_[t]);
    }
    for (auto& [destination, each] : sums) std::move(each).append(to_turns_);

    for (Launches* stage : {&program_.tables.pack, &program_.tables.local, &program_.tables.unpack})
      for (auto& blocks : *stage) trim(blocks);
    finish_program(program_, options_.format);
    return std::move(program_);
  }

 private:
  using Ends = TransferEnds<Dim>;

  bool combines() const { return options_.operation != Operation::fill; }

  void find_turns(Ends const& ends) {
    to_turns_ = turns_of(ends.pattern, ends.pattern.destination_layout());
    from_turns_ =
        ends.is_in_place() ? to_turns_ : turns_of(ends.pattern, ends.pattern.source_layout());
  }

  Transfer<Dim> turned_round(Transfer<Dim> transfer) {
    transfer.pattern = &reversed_.emplace_back(transfer.pattern->reversed());
    std::swap(transfer.to, transfer.from);
    if (transfer.from_component >= 0) std::swap(transfer.components[0], transfer.from_component);
    return transfer;
  }

  void assign(Launches& stage, Ends const& ends, End const& to, End const& from,
              PerLoop const& counts, ConstantFormula const& factor,
              std::optional<Mirror> mirror = {}) {
    Term const term{from, action_for(program_, Op::assign, ends.element(), to, from, factor)};
    append_blocks(stage[ends.transfer.to / fields_per_launch], to, counts, {&term, 1}, mirror);
  }

  void compile_local(Ends const& ends) {
    if (ends.pattern.local().empty()) return;
    if (moves_ != nullptr) find_turns(ends);
    CopyOrder<Dim> order(ends.pattern, to_turns_, from_turns_, ends.is_in_place());
    auto& blocks = program_.tables.local[ends.transfer.to / fields_per_launch];
    std::size_t parts = 0;
    for (Pass const& pass : ends.passes) parts += pass.size();
    make_room(blocks, parts * ends.pattern.local().size());

    std::vector<PlainBlocks<Dim>> plain;
    for (Pass const& pass : ends.passes) {
      plain.clear();
      for (BatchPart const& part : pass) plain.push_back(ends.plain_blocks(part.components));
      order.for_each([&](RegionCopy<Dim> const& copy, RegionCopy<Dim> const* opposite) {
        for (std::size_t p = 0; p < pass.size(); ++p)
          if (!plain[p].append(blocks, copy, opposite))
            compile_pair(ends, pass[p].components, copy, opposite);
      });
    }
  }

  /// The pack reads them, and the local copies write them, as if by one more message.
  void compile_local_through_scratch(std::size_t t) {
    Ends const& ends = transfers_[t];
    for (auto const& copy : ends.pattern.local()) {
      for (Batch const& batch : ends.batches) {
        End const to = ends.destination(copy, batch);
        End const from = ends.source(copy, batch);
        if (!combines() && ends.transfer.has_one_address && to.offset == from.offset &&
            to.strides == from.strides && ends.factor(copy, batch).is_one())
          continue;

        End const aside = ends.set_aside(program_, copy, batch);
        PerLoop const counts = Ends::counts(copy, batch);
        assign(program_.tables.pack, ends, aside, from, counts, {});
        if (combines()) {
          arrivals_[t].push_back(aside);
        } else {
          assign(program_.tables.local, ends, to, aside, counts, ends.factor(copy, batch));
        }
      }
    }
  }

  /// Opposite copies of one shape become one mirrored block.
  void compile_pair(Ends const& ends, Batch const& batch, RegionCopy<Dim> const& copy,
                    RegionCopy<Dim> const* opposite) {
    End const to = ends.destination(copy, batch);
    End const from = ends.source(copy, batch);
    PerLoop const counts = Ends::counts(copy, batch);
    std::optional<Mirror> mirror;
    if (opposite != nullptr) {
      End const back_to = ends.destination(*opposite, batch);
      End const back_from = ends.source(*opposite, batch);
      PerLoop const back_counts = Ends::counts(*opposite, batch);
      std::int64_t const to_gap = back_to.offset - from.offset;
      std::int64_t const from_gap = back_from.offset - to.offset;
      if (back_counts == counts && back_to.strides == from.strides &&
          back_from.strides == to.strides && std::in_range<int>(to_gap) &&
          std::in_range<int>(from_gap) && ends.factor(copy, batch).is_one() &&
          ends.factor(*opposite, batch).is_one()) {
        mirror = {static_cast<int>(to_gap), static_cast<int>(from_gap)};
      } else {
        assign(program_.tables.local, ends, back_to, back_from, back_counts,
               ends.factor(*opposite, batch));
      }
    }
    assign(program_.tables.local, ends, to, from, counts, ends.factor(copy, batch), mirror);
  }

  static auto messages_of(Ends const& ends, MessageEnd direction) {
    return direction == MessageEnd::send ? ends.pattern.sends() : ends.pattern.receives();
  }

  Messages compile_messages(MessageEnd direction) {
    std::set<int> peers = moves_ != nullptr ? moves_->peers(direction) : std::set<int>();
    for (Ends const& ends : transfers_)
      for (auto const& message : messages_of(ends, direction)) peers.insert(message.peer);
    if (peers.empty()) return {};

    MessageBuilder builder(program_.description, options_.format);
    for (int const peer : peers) {
      builder.begin_message(peer);
      for (std::size_t t = 0; t < transfers_.size(); ++t) {
        auto const all = messages_of(transfers_[t], direction);
        auto const found = std::ranges::lower_bound(all, peer, {}, &PeerCopies<Dim>::peer);
        if (found == all.end() || found->peer != peer) continue;
        builder.begin_field();
        for (auto const& copy : found->copies) compile_region(t, direction, copy, builder);
      }
      if (moves_ != nullptr) moves_->compile(direction, peer, builder, program_);
    }
    return std::move(builder).finish();
  }

  // Factors are applied on arrival, so that a value gets the same bits as it would within a rank.
  void compile_region(std::size_t t, MessageEnd direction, RegionCopy<Dim> const& copy,
                      MessageBuilder& builder) {
    Ends const& ends = transfers_[t];
    for (Batch const& batch : ends.batches) {
      End const own =
          direction == MessageEnd::send ? ends.source(copy, batch) : ends.destination(copy, batch);
      End const buffer = ends.in_message(builder, copy, batch, own);
      if (direction == MessageEnd::send) {
        assign(program_.tables.pack, ends, buffer, own, Ends::counts(copy, batch), {});
      } else if (combines() || ends.transfer.left_in_messages != nullptr) {
        arrivals_[t].push_back(buffer);
      } else {
        assign(program_.tables.unpack, ends, own, buffer, Ends::counts(copy, batch),
               ends.factor(copy, batch));
      }
    }
  }

  static void follow_curve(Launches& stage, std::span<int const> turns) {
    for (auto& blocks : stage)
      std::ranges::stable_sort(blocks, {}, [&](BlockCopy const& block) {
        return std::pair(block.to_field, turns[std::max(block.to_slot, block.from_slot)]);
      });
  }

  CompileOptions const& options_;
  Moves const* moves_;
  std::list<Pattern<Dim>> reversed_;
  std::vector<Ends> transfers_;
  std::vector<std::vector<End>> arrivals_;
  std::vector<int> to_turns_;
  std::vector<int> from_turns_;
  CopyProgram program_;
};

}  // namespace

template <int Dim>
CopyProgram compile_regions(std::span<FieldRef const> fields,
                            std::span<Transfer<Dim> const> transfers,
                            CompileOptions const& options) {
  if (transfers.empty()) return {};
  return RegionCompiler<Dim>(begin_program(options, fields.size()), fields, transfers, options,
                             nullptr)
      .compile();
}

template <int Dim>
CopyProgram compile_regions(CopyProgram begun, Moves const& moves, std::span<FieldRef const> fields,
                            std::span<Transfer<Dim> const> transfers,
                            CompileOptions const& options) {
  return RegionCompiler<Dim>(std::move(begun), fields, transfers, options, &moves).compile();
}

#define SELVAGE_INSTANTIATE(Dim)                                                                  \
  template CopyProgram compile_regions(std::span<FieldRef const>, std::span<Transfer<Dim> const>, \
                                       CompileOptions const&);                                    \
  template CopyProgram compile_regions(CopyProgram, Moves const&, std::span<FieldRef const>,      \
                                       std::span<Transfer<Dim> const>, CompileOptions const&);
SELVAGE_INSTANTIATE(1)
SELVAGE_INSTANTIATE(2)
SELVAGE_INSTANTIATE(3)
SELVAGE_INSTANTIATE(4)
#undef SELVAGE_INSTANTIATE

}  // namespace selvage::detail
