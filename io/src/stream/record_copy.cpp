#include "stream/record_copy.hpp"

#include "program/field_parts.hpp"

#include <selvage/comm/detail/engine/row_launch.hpp>
#include <selvage/containers/detail/points.hpp>

#include <utility>

namespace selvage::detail::io {
namespace {

class WindowCompiler {
 public:
  WindowCompiler(Holder const& holder, std::int64_t row_bytes, bool packs)
      : holder_(holder), shape_(shape_in(holder.field)), row_bytes_(row_bytes), packs_(packs) {}

  std::vector<BlockCopy> compile(Window const& window) && {
    for (RowMove const& move : window.moves) {
      if (holder_.first_odd_site) {
        add_sites(move, *holder_.first_odd_site);
      } else {
        add_cells(move);
      }
    }
    return std::move(blocks_);
  }

 private:
  End in_window(RowMove const& move) const {
    Element const& element = shape_.element;
    End end{0,  message_slot(0), move.first_row * row_bytes_,
            {}, element.bytes,   element.bytes / element.scalars};
    for (int d = 0; d < max_dimension; ++d) end.strides[d] = move.steps[d] * row_bytes_;
    end.strides[component_loop] = element.bytes;
    return end;
  }

  void add(End const& field, End const& window, PerLoop const& counts) {
    Term const term{packs_ ? field : window};
    append_blocks(blocks_, packs_ ? window : field, counts, {&term, 1});
  }

  void add_cells(RowMove const& move) {
    End window = in_window(move);
    for (ComponentRun const& run : boxes_in(holder_.field).components) {
      add(end_in(shape_, 0, holder_.boxes[move.held].slot, move.region.lo, run), window,
          counts_of(move.region, run.count));
      window = moved(window, AnyPoint{}, run.count);
    }
  }

  // Point n of a lattice's box is site n / 2 of its parity. So the points that are two apart along
  // every axis are at equal steps in the field, and a region is up to 16 such sets.
  void add_sites(RowMove const& move, std::int64_t first_odd) {
    EntryShape const& sites = entries_in(holder_.field);
    AnyBox const& box = holder_.boxes[0].cells;
    AnyBox const firsts =
        move.region.intersect({move.region.lo, move.region.lo + AnyPoint{2, 2, 2, 2}});
    for_each_point(firsts, [&](AnyPoint const& first) {
      End window = moved(in_window(move), first - move.region.lo);
      End field{0, 0, 0, {}, window.element_bytes, window.scalar_bytes};
      field.strides[component_loop] = sites.strides[1];
      PerLoop counts{1, 1, 1, 1, sites.extents[1]};
      std::int64_t point = 0;
      std::int64_t step = 1;
      for (int d = 0; d < max_dimension; step *= box.extent(d++)) {
        point += first[d] * step;
        counts[d] = (move.region.hi[d] - first[d] + 1) / 2;
        field.strides[d] = step * sites.strides[0];
        window.strides[d] *= 2;
      }
      bool const is_odd = parity_of(box.lo + first) == Parity::odd;
      field.offset = ((is_odd ? first_odd : 0) + point / 2) * sites.strides[0];
      add(field, window, counts);
    });
  }

  Holder const& holder_;
  FieldShape const& shape_;
  std::int64_t row_bytes_;
  bool packs_;
  std::vector<BlockCopy> blocks_;
};

void wait_for(ExecRef exec) {
  if (auto const stream = exec.factory->stream_of(exec.instance)) stream->fence();
}

}  // namespace

void pack_window(ExecRef exec, Holder const& holder, Window const& window, std::int64_t row_bytes,
                 std::byte* buffer) {
  BlockTables tables{.outbox_bytes = static_cast<std::size_t>(window.rows * row_bytes)};
  tables.pack.push_back(WindowCompiler(holder, row_bytes, true).compile(window));
  auto const engine = exec.factory->make_engine(exec.instance, std::move(tables));
  engine->pack_into(exec.instance, {&holder.field, 1}, buffer, Location::host);
  wait_for(exec);
}

void unpack_window(ExecRef exec, Holder const& holder, Window const& window, std::int64_t row_bytes,
                   std::byte const* buffer) {
  BlockTables tables{.inbox_bytes = static_cast<std::size_t>(window.rows * row_bytes)};
  tables.unpack.push_back(WindowCompiler(holder, row_bytes, false).compile(window));
  auto const engine = exec.factory->make_engine(exec.instance, std::move(tables));
  engine->unpack_from(exec.instance, {&holder.field, 1}, buffer, Location::host);
  wait_for(exec);
}

void unpack_on_this_thread(Holder const& holder, Window const& window, std::int64_t row_bytes,
                           std::byte* buffer) {
  Addresses addresses{};
  Operands{{&holder.field, 1}, {buffer}}.enter_in(addresses);
  for (BlockCopy const& block : WindowCompiler(holder, row_bytes, false).compile(window))
    copy_rows(addresses, block, block.box());
}

}  // namespace selvage::detail::io
