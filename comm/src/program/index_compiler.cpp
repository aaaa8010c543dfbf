#include "program/index_compiler.hpp"

#include "program/field_parts.hpp"
#include "program/index_blocks.hpp"
#include "program/message_builder.hpp"

#include <algorithm>
#include <map>
#include <utility>

namespace selvage::detail {
namespace {

/// Entries travel in the order of the owned field's memory.
EntryLoops loops_of(EntryShape const& axes) {
  EntryLoops loops{.order = {}, .along = axes.along};
  std::ranges::copy(axes.extents, loops.counts.begin());
  for (int index = 0; index < std::ssize(axes.extents); ++index)
    if (index == axes.along || axes.extents[index] != 1) loops.order.push_back(index);
  std::ranges::stable_sort(loops.order, {}, [&](int index) {
    return std::pair(axes.strides[index], axes.extents[index]);
  });
  return loops;
}

class IndexCompiler {
 public:
  IndexCompiler(IndexPattern const& pattern, std::function<bool(int)> const& selected,
                std::span<FieldRef const> fields, std::span<IndexTransfer const> transfers,
                CompileOptions const& options)
      : rank_(pattern.rank),
        fields_(fields),
        options_(options),
        program_(begin_program(options, fields.size())) {
    for (IndexCopy const& list : combines() ? pattern.receives : pattern.sends)
      if (selected(list.part)) outgoing_.push_back(&list);
    for (IndexCopy const& list : combines() ? pattern.sends : pattern.receives)
      if (selected(list.part)) incoming_.push_back(&list);

    for (auto const [owned, ghosts, first_ghost] : transfers) {
      check_scalars(fields[owned], options);
      FieldShape const& shape = shape_in(fields[owned]);
      // The strides of a View with no entries do not tell its order.
      bool const owns_none = entries_in(fields[owned]).count() == 0;
      Flow flow{all_of(ghosts, first_ghost), all_of(owned, 0),
                loops_of(entries_in(fields[owns_none ? ghosts : owned]))};
      if (combines()) std::swap(flow.to, flow.from);
      program_.description += " [";
      for (int const index : flow.loops.order)
        program_.description +=
            index == flow.loops.along ? "entries x " : concatenate(flow.loops.counts[index], " x ");
      program_.description += describe_element(shape) + describe_factors(shape) + ']';
      flows_.push_back(std::move(flow));
    }
  }

  CopyProgram compile() && {
    program_.sends =
        lay_out(outgoing_, [this](Flow& flow, IndexCopy const& list, Entries const& packed) {
          copy(program_.tables.pack, flow, packed, chosen(flow.from, list.indices),
               list.indices.size(), {});
        });
    program_.receives =
        lay_out(incoming_, [](Flow& flow, IndexCopy const& list, Entries const& packed) {
          flow.sources[&list] = packed;
        });
    auto own = std::ranges::find(outgoing_, rank_, &IndexCopy::peer);
    for (IndexCopy const* list : incoming_) {
      if (list->peer != rank_) continue;
      for (Flow& flow : flows_) flow.sources[list] = chosen(flow.from, (*own)->indices);
      ++own;
    }

    for (Flow const& flow : flows_) {
      if (combines()) {
        combine(flow);
        continue;
      }
      for (auto const& [list, source] : flow.sources)
        copy(list->peer == rank_ ? program_.tables.local : program_.tables.unpack, flow,
             chosen(flow.to, list->indices), source, list->indices.size(), list->wraps);
      if (options_.format.on_host) order_by_plane(flow);
    }
    finish_program(program_, options_.format);
    return std::move(program_);
  }

 private:
  /// One transfer, in the direction that it runs.
  struct Flow {
    Entries to;
    Entries from;
    EntryLoops loops;
    std::map<IndexCopy const*, Entries> sources{};  ///< of each incoming list, and in their order
  };

  bool combines() const { return options_.operation != Operation::fill; }
  FieldShape const& shape_of(Flow const& flow) const {
    return shape_in(fields_[flow.to.start.field]);
  }

  Entries all_of(int field, int first) const {
    FieldShape const& shape = shape_in(fields_[field]);
    EntryShape const& axes = entries_in(fields_[field]);
    Entries entries{{field,
                     0,
                     -first * axes.strides[axes.along],
                     {},
                     shape.element.bytes,
                     shape.element.bytes / shape.element.scalars}};
    std::ranges::copy(axes.strides, entries.strides.begin());
    return entries;
  }

  static Entries chosen(Entries entries, std::span<int const> indices) {
    entries.indices = indices;
    return entries;
  }

  /// Calls `visit(flow, list, packed)` for each piece of each message.
  template <class Visit>
  Messages lay_out(std::span<IndexCopy const* const> lists, Visit const& visit) {
    MessageBuilder builder(program_.description, options_.format);
    while (!lists.empty()) {
      int const peer = lists[0]->peer;
      auto const of_peer =
          lists.first(std::ranges::upper_bound(lists, peer, {}, &IndexCopy::peer) - lists.begin());
      lists = lists.subspan(of_peer.size());
      if (peer == rank_) continue;
      builder.begin_message(peer);
      for (Flow& flow : flows_) {
        builder.begin_field();
        for (IndexCopy const* list : of_peer)
          visit(flow, *list, add_piece(builder, flow, std::ssize(list->indices)));
      }
    }
    return std::move(builder).finish();
  }

  Entries add_piece(MessageBuilder& builder, Flow const& flow, std::int64_t count) const {
    Entries packed{builder.next_end(flow.to.start.field, shape_of(flow).element)};
    std::int64_t bytes = packed.start.element_bytes;
    for (int const index : flow.loops.order) {
      packed.strides[index] = bytes;
      bytes *= index == flow.loops.along ? count : flow.loops.counts[index];
    }
    builder.sign(0, count);
    builder.add_piece(bytes, flow.loops.order.back() == flow.loops.along);
    return packed;
  }

  /// Only a SiteField has factors, and its index 1 counts the planes that they may name.
  void copy(Launches& stage, Flow const& flow, Entries to, Entries from, std::size_t count,
            std::span<int const> wraps) {
    FieldShape const& shape = shape_of(flow);
    EntryLoops loops = flow.loops;
    loops.counts[loops.along] = static_cast<std::int64_t>(count);
    bool const by_plane = std::ranges::any_of(
        shape.factors, [](WrapFactor const& factor) { return !factor.components.empty(); });
    std::int64_t const turns = by_plane ? std::exchange(loops.counts[1], 1) : 1;
    for (int plane = 0; plane < turns; ++plane) {
      EntryTerm const term{
          from, action_for(program_, Op::assign, shape.element, to.start, from.start,
                           ConstantFormula::of_wraps(shape, flow.to.start.field, plane, wraps))};
      append_entry_blocks(stage[flow.to.start.field / fields_per_launch], program_.tables.indices,
                          loops, to, {&term, 1});
      to.start.offset += to.strides[1];
      from.start.offset += from.strides[1];
    }
  }

  /// Only for large planes, since smaller ones are in the cache together anyway.
  void order_by_plane(Flow const& flow) {
    constexpr std::int64_t least_bytes = std::int64_t{128} << 10U;
    constexpr int most_planes = 256;
    int const outermost = flow.loops.order.back();
    std::int64_t const planes = flow.loops.counts[outermost];
    std::int64_t const stride = flow.from.strides[outermost];
    if (outermost == flow.loops.along || stride < least_bytes || planes > most_planes) return;
    int const field = flow.from.start.field;
    for (Launches* stage : {&program_.tables.pack, &program_.tables.local})
      take_planes_in_turn((*stage)[field / fields_per_launch], field, static_cast<int>(planes),
                          stride);
  }

  struct SumTerm {
    int entry;
    int source;    ///< the number of its list
    int position;  ///< in that
    int entry_in_source;

    auto operator<=>(SumTerm const&) const = default;
  };

  /// Entries that take their terms from the same sources, and where in each source those are.
  struct SumGroup {
    std::vector<int> entries;
    std::vector<std::vector<int>> entries_in_sources;
  };

  /// An entry takes its terms in the order of the lists. Each group becomes a group of blocks, so
  /// that no atomics are needed.
  void combine(Flow const& flow) {
    std::vector<Entries const*> sources;
    sources.reserve(flow.sources.size());
    for (auto const& [list, source] : flow.sources) sources.push_back(&source);

    for (auto const& [numbers, group] : group_by_sources(terms_of(flow))) {
      std::vector<EntryTerm> terms;
      for (std::size_t t = 0; t < numbers.size(); ++t) {
        Entries const& source = *sources[numbers[t]];
        terms.push_back({chosen(source, group.entries_in_sources[t]),
                         action_for(program_, op_of(options_.operation), shape_of(flow).element,
                                    flow.to.start, source.start)});
      }
      EntryLoops loops = flow.loops;
      loops.counts[loops.along] = std::ssize(group.entries);
      append_entry_blocks(program_.tables.unpack[flow.to.start.field / fields_per_launch],
                          program_.tables.indices, loops, chosen(flow.to, group.entries), terms);
    }
  }

  /// By entry, and then in the order in which they are added.
  static std::vector<SumTerm> terms_of(Flow const& flow) {
    std::vector<SumTerm> terms;
    int number = 0;
    for (auto const& [list, source] : flow.sources) {
      for (int i = 0; i < std::ssize(list->indices); ++i)
        terms.push_back(
            {list->indices[i], number, i, source.indices.empty() ? i : source.indices[i]});
      ++number;
    }
    std::ranges::sort(terms);
    return terms;
  }

  static std::map<std::vector<int>, SumGroup> group_by_sources(std::span<SumTerm const> terms) {
    std::map<std::vector<int>, SumGroup> groups;
    std::vector<int> sources;
    while (!terms.empty()) {
      int const entry = terms[0].entry;
      sources.clear();
      while (sources.size() < terms.size() && terms[sources.size()].entry == entry)
        sources.push_back(terms[sources.size()].source);

      SumGroup& group = groups[sources];
      group.entries.push_back(entry);
      group.entries_in_sources.resize(sources.size());
      for (std::size_t t = 0; t < sources.size(); ++t)
        group.entries_in_sources[t].push_back(terms[t].entry_in_source);
      terms = terms.subspan(sources.size());
    }
    return groups;
  }

  int rank_;
  std::span<FieldRef const> fields_;
  CompileOptions const& options_;
  CopyProgram program_;
  std::vector<IndexCopy const*> outgoing_;
  std::vector<IndexCopy const*> incoming_;
  std::vector<Flow> flows_;
};

}  // namespace

CopyProgram compile_indices(IndexPattern const& pattern,
                            std::function<bool(int part)> const& selected,
                            std::span<FieldRef const> fields,
                            std::span<IndexTransfer const> transfers,
                            CompileOptions const& options) {
  return IndexCompiler(pattern, selected, fields, transfers, options).compile();
}

}  // namespace selvage::detail
