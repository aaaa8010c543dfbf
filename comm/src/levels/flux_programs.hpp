#pragma once

#include "levels/family_blocks.hpp"
#include "pattern/interfaces.hpp"
#include "program/box_sums.hpp"
#include "program/region_compiler.hpp"

#include <algorithm>
#include <array>
#include <span>
#include <tuple>
#include <vector>

namespace selvage::detail {

/// What each face of a register holds.
struct FluxKind {
  Element element;
  int components;

  friend bool operator==(FluxKind const&, FluxKind const&) = default;
};

/// Compiles the programs of a FluxRegister. Their scratch memory is the register: the faces of this
/// rank's coarse boxes, which hold the fluxes negated, and then those of its fine boxes.
template <int Dim>
class FluxPrograms {
 public:
  FluxPrograms(char const* call, Levels<Dim> const& levels, int level, int rank)
      : levels_(levels), level_(level), rank_(rank) {
    for (Interface<Dim> const& interface : Interfaces<Dim>(call, levels, level, rank).find()) {
      Entry& entry = entries_.emplace_back(
          Entry{interface,
                {levels[level - 1].owner(interface.coarse), levels[level].owner(interface.fine)}});
      for (int side = 0; side < 2; ++side)
        if (entry.owners[side] == rank)
          entry.first_faces[side] =
              std::exchange(faces_[side], faces_[side] + interface.cells.size());
    }
  }

  std::size_t bytes(FluxKind const& kind) const {
    return static_cast<std::size_t>((faces_[0] + faces_[1]) * kind.components * kind.element.bytes);
  }

  CopyProgram add(ExchangeArguments const& call, bool is_fine,
                  std::span<Variable<Dim> const> fluxes, FluxKind const& kind,
                  CompileOptions const& options) const {
    CopyProgram program = begin_program(options, call.fields.size());
    std::vector<FamilyBlocks<Dim>> blocks;
    blocks.reserve(Dim);
    for (Variable<Dim> const& flux : fluxes)
      blocks.emplace_back(flux, level_ - (is_fine ? 0 : 1),
                          is_fine ? levels_.ratio(level_) : PerAxis<int, Dim>(1));

    for (Entry const& entry : entries_) {
      if (entry.owners[is_fine ? 1 : 0] != rank_) continue;
      Interface<Dim> const& at = entry.interface;
      Point<Dim> to_face{};
      to_face[at.face.axis] = at.face.side == Side::low ? 1 : 0;
      Box<Dim> const faces = (is_fine ? at.cells : own_cells(at)).shift(to_face);
      blocks[at.face.axis].add_restriction(program.tables.levels.restrictions,
                                           is_fine ? at.fine : at.coarse, faces,
                                           end_of(entry, is_fine, kind));
    }
    return program;
  }

  /// `has_sums` says whether the coarse and the fine faces have been added to.
  CopyProgram reflux(ExchangeArguments const& call, Variable<Dim> const& field,
                     FluxKind const& kind, std::array<bool, 2> has_sums,
                     CompileOptions options) const {
    options.description = concatenate(" by fluxes of level ", level_, " [", kind.components, " x ",
                                      describe_field(field.typical(), Dim), ']');
    CopyProgram program = begin_program(options, call.fields.size());
    program.tables.sweeps.emplace_back(1);
    Moves moves;
    LevelPart const& part = field.on(level_ - 1);
    auto const batches = batches_of(options.call, part.field, part.field, {}, [&](int a, int b) {
      return have_same_factors(part.shape(), a, b);
    });

    for (Entry const& entry : entries_) {
      PerLoop const counts = counts_of(entry.interface.cells, kind.components);
      for (int side = 0; side < 2; ++side)
        if (End const faces = end_of(entry, side == 1, kind);
            !has_sums[side] && entry.owners[side] == rank_)
          append_copy(program, program.tables.sweeps[0], kind.element, {faces, faces, counts},
                      Op::set_to_constant, {.scale = 0});
      if (entry.owners[0] == rank_) {
        add_fine_to_coarse(program, moves, entry, part, batches, kind);
      } else {
        moves.add(MessageEnd::send, entry.owners[0],
                  {end_of(entry, true, kind), counts, in_order, kind.element, true});
      }
    }
    add_corrections(program, field, batches, kind, options);
    return compile_regions<Dim>(std::move(program), moves, call.fields, {}, options);
  }

 private:
  static constexpr LoopOrder in_order{0, 1, 2, 3, component_loop};

  /// The arrays are for the coarse side and the fine.
  struct Entry {
    Interface<Dim> interface;
    std::array<int, 2> owners;
    std::array<std::int64_t, 2> first_faces{};
  };

  Box<Dim> own_cells(Interface<Dim> const& at) const {
    Box<Dim> const& domain = levels_[level_ - 1].domain();
    return periodic_image_in(domain, at.cells, domain, -at.wraps);
  }

  End end_of(Entry const& entry, bool is_fine, FluxKind const& kind) const {
    std::int64_t const first = is_fine ? faces_[0] + entry.first_faces[1] : entry.first_faces[0];
    End end{in_scratch,
            0,
            first * kind.components * kind.element.bytes,
            {},
            kind.element.bytes,
            kind.element.bytes / kind.element.scalars};
    make_dense(end, counts_of(entry.interface.cells, kind.components), in_order);
    return end;
  }

  void add_fine_to_coarse(CopyProgram& program, Moves& moves, Entry const& entry,
                          LevelPart const& part, std::span<Batch const> batches,
                          FluxKind const& kind) const {
    int first = 0;
    for (Batch const& batch : batches) {
      End const to = moved(end_of(entry, false, kind), Point<Dim>{}, first);
      PerLoop const counts = counts_of(entry.interface.cells, batch.to.count);
      auto const factor = ConstantFormula::of_wraps(part.shape(), part.index, batch.to.number,
                                                    (-entry.interface.wraps).coordinates);
      if (entry.owners[1] == rank_) {
        append_copy(program, program.tables.local, kind.element,
                    {to, moved(end_of(entry, true, kind), Point<Dim>{}, first), counts}, Op::add,
                    factor);
      } else {
        moves.add(MessageEnd::receive, entry.owners[1],
                  {to, counts, in_order, kind.element, first == 0, Op::add, factor});
      }
      first += batch.to.count;
    }
  }

  /// A cell takes its faces axis by axis, whichever boxes and ranks they belong to.
  void add_corrections(CopyProgram& program, Variable<Dim> const& field,
                       std::span<Batch const> batches, FluxKind const& kind,
                       CompileOptions const& options) const {
    std::vector<Entry const*> own;
    for (Entry const& entry : entries_)
      if (entry.owners[0] == rank_) own.push_back(&entry);
    std::ranges::stable_sort(own, {}, [](Entry const* entry) {
      return std::tuple(entry->interface.coarse, entry->interface.face.axis,
                        entry->interface.face.side);
    });

    auto& blocks = program.tables.walls.emplace_back();
    BoxSums<Dim> sums(program, kind.element, options);
    End const any{.scalar_bytes = kind.element.bytes / kind.element.scalars};
    auto const action_with = [&](double sign) {
      return action_for(program, Op::add, kind.element, any, any,
                        {sign, ConstantFormula::Kind::weight, field.on(level_ - 1).index});
    };
    std::array const by_side{action_with(-1), action_with(1)};

    for (auto begin = own.begin(); begin != own.end();) {
      LevelBox const box{level_ - 1, (*begin)->interface.coarse};
      auto const end = std::find_if(
          begin, own.end(), [&](Entry const* entry) { return entry->interface.coarse != box.id; });
      Point<Dim> const corner = levels_[box.level].box(box.id).lo;
      int first = 0;
      for (Batch const& batch : batches) {
        for (Entry const* entry : std::span(begin, end))
          sums.add(own_cells(entry->interface),
                   {moved(end_of(*entry, false, kind), Point<Dim>{}, first),
                    by_side[static_cast<int>(entry->interface.face.side)]});
        sums.append(blocks, field.end_at(box, corner, batch.to), corner, batch.to.count);
        first += batch.to.count;
      }
      begin = end;
    }
  }

  Levels<Dim> levels_;
  int level_;
  int rank_;
  std::vector<Entry> entries_;
  std::array<std::int64_t, 2> faces_{};
};

}  // namespace selvage::detail
