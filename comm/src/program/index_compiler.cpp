#include "program/index_compiler.hpp"

#include "program/field_parts.hpp"
#include "program/index_blocks.hpp"
#include "program/message_builder.hpp"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

namespace selvage::detail {
namespace {

/// Entries travel in the order of the owned field's memory.
EntryLoops loops_of(EntryAxes const& axes) {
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
      bool const owns_none = shape.entries.extents[shape.entries.along] == 0;
      Flow flow{all_of(ghosts, first_ghost), all_of(owned, 0),
                loops_of(shape_in(fields[owns_none ? ghosts : owned]).entries)};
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
    program_.sends = lay_out(outgoing_, [this](Flow& flow, IndexCopy const& list,
                                               Entries const& packed) {
      copy(program_.pack, flow, packed, chosen(flow.from, list.indices), list.indices.size(), {});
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
        copy(list->peer == rank_ ? program_.local : program_.unpack, flow,
             chosen(flow.to, list->indices), source, list->indices.size(), list->wraps);
    }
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
    Entries entries{{field,
                     0,
                     -first * shape.entries.strides[shape.entries.along],
                     {},
                     shape.element.bytes,
                     shape.element.bytes / shape.element.scalars}};
    std::ranges::copy(shape.entries.strides, entries.strides.begin());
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
      EntryTerm const term{from, action_for(program_, Op::assign, shape.element, to.start,
                                            from.start, factor_after(shape, plane, wraps))};
      append_entry_blocks(stage[flow.to.start.field / fields_per_launch], program_.indices, loops,
                          to, {&term, 1});
      to.start.offset += to.strides[1];
      from.start.offset += from.strides[1];
    }
  }

  /// An entry takes its terms in the order of the lists. Those that take them from the same lists
  /// form a group of blocks, so that no atomics are needed.
  void combine(Flow const& flow) {
    std::vector<Entries const*> sources;
    std::vector<std::tuple<int, int, int>> terms;  // the entry, its source, and the entry there
    for (auto const& [list, source] : flow.sources) {
      for (int i = 0; i < std::ssize(list->indices); ++i)
        terms.emplace_back(list->indices[i], static_cast<int>(sources.size()), i);
      sources.push_back(&source);
    }
    std::ranges::sort(terms);

    std::map<std::vector<int>, std::vector<std::vector<int>>>
        groups;  // lists: of each term, then the entries
    std::vector<int> key;
    for (auto first = terms.begin(); first != terms.end(); first += std::ssize(key)) {
      key.clear();
      for (auto term = first; term != terms.end() && std::get<0>(*term) == std::get<0>(*first);
           ++term)
        key.push_back(std::get<1>(*term));
      auto& lists = groups[key];
      lists.resize(key.size() + 1);
      for (int t = 0; t < std::ssize(key); ++t) {
        int const position = std::get<2>(first[t]);
        std::span const indices = sources[key[t]]->indices;
        lists[t].push_back(indices.empty() ? position : indices[position]);
      }
      lists.back().push_back(std::get<0>(*first));
    }

    for (auto const& [numbers, lists] : groups) {
      std::vector<EntryTerm> each;
      for (std::size_t t = 0; t < numbers.size(); ++t) {
        Entries const& source = *sources[numbers[t]];
        each.push_back({chosen(source, lists[t]),
                        action_for(program_, op_of(options_.operation), shape_of(flow).element,
                                   flow.to.start, source.start)});
      }
      EntryLoops loops = flow.loops;
      loops.counts[loops.along] = std::ssize(lists.back());
      append_entry_blocks(program_.unpack[flow.to.start.field / fields_per_launch],
                          program_.indices, loops, chosen(flow.to, lists.back()), each);
    }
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
