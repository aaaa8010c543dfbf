#include "program/moves.hpp"

#include "program/field_parts.hpp"

namespace selvage::detail {

std::set<int> Moves::peers(MessageEnd direction) const {
  std::set<int> all;
  for (auto const& [peer, moves] : by_peer_[static_cast<int>(direction)]) all.insert(peer);
  return all;
}

void Moves::compile(MessageEnd direction, int peer, MessageBuilder& builder,
                    CopyProgram& program) const {
  auto const& all = by_peer_[static_cast<int>(direction)];
  if (!all.contains(peer)) return;

  Element last;
  for (RegionMove const& move : all.at(peer)) {
    if (std::exchange(last, move.element) != move.element) builder.begin_field();
    End buffer = builder.next_end(move.own.field, move.element);
    builder.add_piece(make_dense(buffer, move.counts, move.order), false);
    for (int const loop : move.order)
      if (move.is_first && loop != component_loop && move.counts[loop] > 1)
        builder.sign(loop, move.counts[loop]);

    if (direction == MessageEnd::send) {
      append_copy(program, program.tables.pack, move.element, {buffer, move.own, move.counts});
    } else {
      append_copy(program, program.tables.unpack, move.element, {move.own, buffer, move.counts},
                  move.op, move.factor);
    }
  }
}

}  // namespace selvage::detail
