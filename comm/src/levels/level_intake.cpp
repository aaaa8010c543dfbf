#include "levels/level_intake.hpp"

#include <memory>
#include <utility>

namespace selvage::detail {

template <int Dim>
LevelIntake<Dim>::LevelIntake(char const* call, Levels<Dim> const& levels, int rank,
                              LevelOptions<Dim> const& options, bool is_source)
    : call_(call), levels_(levels), rank_(rank), options_(options), is_source_(is_source) {
  intakes_.reserve(levels.size() + 1);
  for (int level = -1; level < levels.size(); ++level) intakes_.emplace_back(call);
}

template <int Dim>
void LevelIntake<Dim>::take(ExecRef exec, ExchangeArguments const& given, LevelRange needed,
                            FieldsWithRoles& round) {
  if (needed.last < needed.first) return;
  for (std::size_t f = 0; f < given.fields.size(); ++f) {
    Role const& role = given.roles[f];
    if (!is_mine(role)) continue;
    if (role.part < 0) take_one(exec, given, f, needed, round);
    if (role.part == 0 && role.place.level <= 0) take_vector(exec, given, f, needed, round);
  }
}

/// One kernel reads all parts of a vector on a level, so they go level by level.
template <int Dim>
void LevelIntake<Dim>::take_vector(ExecRef exec, ExchangeArguments const& given, std::size_t first,
                                   LevelRange needed, FieldsWithRoles& round) {
  auto const roles = given.roles.subspan(first);
  std::size_t each = 1;
  while (each < roles.size() && roles[each].place.level > 0) ++each;

  for (std::size_t level = 0; level < each; ++level) {
    round.make_room_in_launch(Dim);
    for (std::size_t f = level; f < Dim * each; f += each) {
      if (f >= roles.size() || roles[f].place.level != roles[level].place.level ||
          std::cmp_not_equal(roles[f].part, f / each))
        fail(naming(call_, given.fields[first]),
             " is not held as the other parts of its vector are");
      take_one(exec, given, first + f, needed, round);
    }
  }
}

template <int Dim>
void LevelIntake<Dim>::take_one(ExecRef exec, ExchangeArguments const& given, std::size_t f,
                                LevelRange needed, FieldsWithRoles& round) {
  Role const& role = given.roles[f];
  int level = role.place.level;
  if (level >= 0) {
    bool const is_last = f + 1 == given.roles.size() || given.roles[f + 1].place.level != level + 1;
    if (is_last && level < needed.last)
      fail(naming(call_, given.fields[f]),
           " is the last of a list by level, which ends before level ", needed.last);
    if (!needed.contains(level)) return;
  } else if (!levels_.is_tree() && needed.first == needed.last) {
    level = needed.first;
  }

  auto const read = [&](ViewInfo const& view, std::string const& subject) {
    return shape_of_bare<Dim>(view, subject,
                              level < 0 ? levels_.boxes_of(rank_) : levels_[level].boxes_of(rank_),
                              options_.ghosts, options_.axes);
  };
  FieldRef const& field =
      intakes_[level + 1].take(exec, given.fields.subspan(f, 1), read, static_cast<int>(f))[0];
  FieldInfo const& info = *FieldAccess::info(field);
  if (level < 0 && needed.first < needed.last && info.dimension != 0 && !info.has_all_levels)
    fail(naming(call_, field), " is on one layout, but the call needs levels ", needed.first,
         " to ", needed.last, "; make it on the Levels, or for patches pass a list by level");
  round.add(field, role);
}

template <int Dim>
std::vector<Variable<Dim>> LevelIntake<Dim>::variables(ExchangeArguments const& taken,
                                                       LevelRange needed) const {
  std::vector<Variable<Dim>> all;
  for (int f = 0; f < std::ssize(taken.fields); ++f) {
    Role const& role = taken.roles[f];
    if (!is_mine(role)) continue;
    if (role.place.variable == std::ssize(all)) all.push_back({&levels_, &role, needed});
    for (int level = needed.first; level <= needed.last; ++level)
      if (role.place.level < 0 || role.place.level == level)
        all[role.place.variable].parts.push_back({part_of(taken.fields[f], role, level), f});
  }
  for (Variable<Dim> const& variable : all) check_parts(variable);
  return all;
}

template <int Dim>
FieldRef LevelIntake<Dim>::part_of(FieldRef const& field, Role const& role, int level) const {
  auto const boxes = levels_[level].boxes_of(rank_);
  auto const* const whole = std::get_if<BoxShape>(&shape_in(field).storage);
  if (whole != nullptr && whole->boxes_hash == hash_of_boxes<Dim>(boxes)) return field;
  bool const has_all_levels =
      whole != nullptr && whole->boxes_hash == hash_of_boxes<Dim>(levels_.boxes_of(rank_));
  if (!has_all_levels && (role.place.level >= 0 || whole == nullptr || !boxes.empty()))
    fail(naming(call_, field), " was made for other boxes than this rank has on level ", level,
         role.place.level < 0 ? ", or on all levels" : "");

  BoxShape part = *whole;
  part.placements.clear();
  for (int const id : levels_[level].ids_of(rank_)) {
    part.slots_in_field.push_back(levels_.slot({level, id}));
    part.placements.push_back(whole->placements[part.slots_in_field.back()]);
  }
  FieldInfo const& info = *FieldAccess::info(field);
  return FieldAccess::make(
      nullptr, std::make_shared<FieldInfo>(
                   field.label(), info.space,
                   FieldShape{info.shape.element, std::move(part), info.shape.factors}, 0));
}

template <int Dim>
void LevelIntake<Dim>::check_parts(Variable<Dim> const& variable) const {
  FieldRef const& typical = variable.typical();
  ScalarKind const kind = variable.element().kind;
  if (kind != ScalarKind::real && kind != ScalarKind::complex)
    fail(naming(call_, typical),
         " is not made of floats or doubles, and so cannot pass between levels");

  for (LevelPart const& part : variable.parts) {
    bool const has_boxes = !boxes_in(part.field).placements.empty();
    if (part.shape().element != variable.element() ||
        centring_of<Dim>(part.field) != variable.centring() ||
        part.shape().factors != shape_in(typical).factors ||
        (has_boxes && components_of(part.field) != components_of(typical)))
      fail(naming(call_, part.field),
           " differs in its element type, centring, factors or components from \"", typical.label(),
           "\", on another level");
  }
}

template class LevelIntake<1>;
template class LevelIntake<2>;
template class LevelIntake<3>;

}  // namespace selvage::detail
