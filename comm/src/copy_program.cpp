#include "strided_copy.hpp"

#include <selvage/comm/detail/copy_program.hpp>
#include <selvage/containers/detail/curve.hpp>
#include <selvage/core/detail/hash.hpp>

#include <algorithm>
#include <set>
#include <utility>

namespace selvage::detail {
namespace {

constexpr std::int64_t cache_line = 64;

std::int64_t round_up(std::int64_t value, std::int64_t step) {
  return (value + step - 1) / step * step;
}

enum class Direction : std::uint8_t { send, receive };

template <int Dim>
class Compiler {
 public:
  explicit Compiler(std::span<PatternedField<Dim> const> fields)
      : fields_(fields), layout_(fields[0].pattern->layout()) {
    auto const order = curve_order<Dim>(layout_.boxes_of(fields[0].pattern->rank()));
    turns_.resize(order.size());
    for (int turn = 0; std::cmp_less(turn, order.size()); ++turn) turns_[order[turn]] = turn;
  }

  CopyProgram compile() const {
    std::size_t const launches = (fields_.size() + fields_per_launch - 1) / fields_per_launch;
    CopyProgram program{Launches(launches), Launches(launches), Launches(launches), {}, {}};
    program.sends = compile_messages(Direction::send, program.pack);
    program.receives = compile_messages(Direction::receive, program.unpack);
    for (int f = 0; std::cmp_less(f, fields_.size()); ++f)
      compile_local(f, program.local[f / fields_per_launch]);
    for (auto* stage : {&program.pack, &program.local, &program.unpack})
      for (auto& blocks : *stage) blocks.shrink_to_fit();
    return program;
  }

 private:
  /// A region of one of this rank's boxes.
  struct Region {
    int id;
    Box<Dim> const& box;
  };

  StridedCopy strided(FieldShape const& shape, ComponentRun const& run, Region to,
                      Region from) const {
    auto const end = [&](Region region) {
      int const slot = layout_.slot(region.id);
      Placement const& placement = shape.placements[slot];
      Point<Dim> const corner = region.box.lo - layout_.box(region.id).lo;
      std::int64_t offset = placement.offset;
      for (int d = 0; d < Dim; ++d) offset += corner[d] * placement.strides[d];
      for (int c = 0; c < max_component_axes; ++c)
        offset += run.first[c] * placement.component_strides[c];
      return std::pair<StridedCopy::End, Placement const&>({slot, offset}, placement);
    };
    auto const [to_end, to_box] = end(to);
    auto const [from_end, from_box] = end(from);

    StridedCopy copy(to_end, from_end, shape.element.bytes);
    for (int d = 0; d < Dim; ++d)
      copy.add_loop({to.box.extent(d), to_box.strides[d], from_box.strides[d], d});
    copy.add_loop({run.count, run.step * to_box.component_strides[0],
                   run.step * from_box.component_strides[0], Dim});
    return copy;
  }

  StridedCopy strided(FieldShape const& shape, ComponentRun const& run,
                      RegionCopy<Dim> const& copy) const {
    return strided(shape, run, {copy.destination, copy.destination_region},
                   {copy.source, copy.source_region});
  }

  /// Copies follow the curve through the boxes, each at the later of its two, when the earlier is
  /// still in cache. Opposite copies then stand side by side, and become one mirrored block.
  void compile_local(int f, std::vector<BlockCopy>& blocks) const {
    auto const copies = fields_[f].pattern->local();
    struct Key {
      int later, earlier;
      std::uint32_t wraps;  // the same for opposite copies
      std::size_t index;
      auto operator<=>(Key const&) const = default;
    };
    std::vector<Key> keys;
    keys.reserve(copies.size());
    for (auto const& copy : copies) {
      auto const [earlier, later] =
          std::minmax(turns_[layout_.slot(copy.source)], turns_[layout_.slot(copy.destination)]);
      auto const wraps = Hash().add(copy.wraps).value() + Hash().add(-copy.wraps).value();
      keys.push_back({later, earlier, static_cast<std::uint32_t>(wraps), keys.size()});
    }
    std::sort(keys.begin(), keys.end());

    FieldShape const& shape = *fields_[f].shape;
    for (std::size_t k = 0; k < keys.size(); ++k) {
      auto const& copy = copies[keys[k].index];
      auto const& next = copies[keys[std::min(k + 1, keys.size() - 1)].index];
      bool const opposite = &next != &copy && next.source == copy.destination &&
                            next.destination == copy.source &&
                            next.source_region.extents() == copy.source_region.extents();
      for (ComponentRun const& run : shape.components) {
        StridedCopy there = strided(shape, run, copy);
        if (opposite && !there.try_mirror(strided(shape, run, next)))
          strided(shape, run, next).append_to(blocks, f);
        std::move(there).append_to(blocks, f);
      }
      if (opposite) ++k;
    }
  }

  static auto messages_of(PatternedField<Dim> const& field, Direction direction) {
    return direction == Direction::send ? field.pattern->sends() : field.pattern->receives();
  }

  Messages compile_messages(Direction direction, Launches& launches) const {
    std::set<int> peers;
    for (auto const& field : fields_)
      for (auto const& message : messages_of(field, direction)) peers.insert(message.peer);

    Messages messages;
    for (int const peer : peers) {
      std::int64_t const start = round_up(messages.buffer_bytes, cache_line);
      std::int64_t end = start + message_header_bytes;
      Hash signature;
      for (int f = 0; std::cmp_less(f, fields_.size()); ++f) {
        auto const all = messages_of(fields_[f], direction);
        auto const found = std::ranges::lower_bound(all, peer, {}, &PeerCopies<Dim>::peer);
        if (found == all.end() || found->peer != peer) continue;
        end = round_up(end, message_header_bytes);
        std::int64_t const bytes = compile_part(f, direction, found->copies, end, signature,
                                                launches[f / fields_per_launch]);
        end += bytes;
        messages.field_bytes += bytes;
      }
      messages.list.push_back({peer, start, end - start, signature.value()});
      messages.buffer_bytes = end;
    }

    for (auto& blocks : launches) {
      std::ranges::stable_sort(blocks, {}, [&](BlockCopy const& block) {
        return std::pair(block.field, turns_[std::max(block.to_slot, block.from_slot)]);
      });
    }
    return messages;
  }

  /// One field's part of a message. Each region travels in the order of the field's own memory.
  std::int64_t compile_part(int f, Direction direction, std::span<RegionCopy<Dim> const> copies,
                            std::int64_t start, Hash& signature,
                            std::vector<BlockCopy>& blocks) const {
    FieldShape const& shape = *fields_[f].shape;
    signature.add(f, shape.element.bytes, shape.element.kind);
    std::int64_t bytes = 0;
    for (auto const& copy : copies) {
      Region const own = direction == Direction::send
                             ? Region{copy.source, copy.source_region}
                             : Region{copy.destination, copy.destination_region};
      for (ComponentRun const& run : shape.components) {
        StridedCopy transfer = strided(shape, run, own, own);
        bytes += transfer.read_from_buffer(start + bytes);
        for (auto const& loop : transfer.loops()) signature.add(loop.axis, loop.extent);
        if (direction == Direction::send) transfer.reverse();
        std::move(transfer).append_to(blocks, f);
      }
    }
    signature.add(bytes);
    return bytes;
  }

  std::span<PatternedField<Dim> const> fields_;
  Layout<Dim> const& layout_;
  std::vector<int> turns_;  // by slot: when the curve passes the box
};

}  // namespace

template <int Dim>
CopyProgram compile(std::span<PatternedField<Dim> const> fields) {
  return fields.empty() ? CopyProgram{} : Compiler<Dim>(fields).compile();
}

template CopyProgram compile(std::span<PatternedField<1> const>);
template CopyProgram compile(std::span<PatternedField<2> const>);
template CopyProgram compile(std::span<PatternedField<3> const>);
template CopyProgram compile(std::span<PatternedField<4> const>);

}  // namespace selvage::detail
