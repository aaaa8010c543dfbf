#pragma once

#include "pattern/seam_copies.hpp"
#include "program/field_parts.hpp"
#include "program/region_compiler.hpp"

#include <algorithm>
#include <list>
#include <span>
#include <vector>

namespace selvage::detail {

/// The transfers of a call's fields on a layout with seams. A part of a vector has one from each
/// part that a seam may turn into it, for each sign.
template <int Dim>
class SeamTransfers {
 public:
  SeamTransfers(Seams<Dim> const& seams, ExchangeArguments const& call,
                CompileOptions const& options, std::vector<Transfer<Dim>>& transfers)
      : seams_(seams), call_(call), options_(options), transfers_(transfers) {}

  /// `as_scalar` is the transfer of one field, with the pattern of all of `copies`.
  void add(SeamCopies<Dim> const& copies, Transfer<Dim> as_scalar) {
    int const f = as_scalar.to;
    Role const& role = call_.role(f);
    if (role.turning == Turning::scalar || role.part >= Dim) {
      check_centrings(f, -1);
      return transfers_.push_back(std::move(as_scalar));
    }

    check_signs(f);
    if (role.part >= 0) return add_part(copies, as_scalar, role.part);

    check_centrings(f, -1);
    auto const turning = std::span(role.components).first(std::min(role.parts, Dim));
    batches_of(options_.call, call_.fields[f], call_.fields[f], turning, never_alike);
    for (int k = 0; k < std::ssize(turning); ++k) {
      if (std::ranges::count(turning, turning[k]) > 1)
        refuse(f, " has component ", turning[k], " twice in one vector");
      if (is_selected(turning[k])) add_part(copies, as_scalar, k);
    }
    for (Batch const& single : batches_of(options_.call, call_.fields[f], call_.fields[f],
                                          options_.components, never_alike))
      if (std::ranges::count(turning, single.to.number) == 0)
        as_scalar.components.push_back(single.to.number);
    if (!as_scalar.components.empty()) transfers_.push_back(std::move(as_scalar));
  }

 private:
  void add_part(SeamCopies<Dim> const& copies, Transfer<Dim> const& as_scalar, int axis) {
    int const f = as_scalar.to;
    Role const& role = call_.role(f);
    bool const is_pair = role.turning == Turning::pair;
    for (int const source : axes_that_turn_into(axis)) {
      if (source >= role.parts)
        refuse(f, " is in a vector of ", role.parts, " parts, but a seam turns axis ", source,
               " into axis ", axis);
      for (int sign = 1; sign >= (is_pair ? 1 : -1); sign -= 2) {
        Transfer<Dim>& transfer = transfers_.emplace_back(as_scalar);
        transfer.pattern = &patterns_.emplace_back(copies.of_part(axis, source, sign, is_pair));
        transfer.description +=
            concatenate(is_pair ? ", pair " : ", vector ", axis, source, sign < 0 ? '-' : '+');
        transfer.one_by_one = true;
        transfer.sign = sign;
        if (role.part >= 0) {
          transfer.from = f - axis + source;
          check_same_kind(call_.fields[f], call_.fields[transfer.from]);
        } else {
          transfer.components = {role.components[axis]};
          transfer.from_component = role.components[source];
        }
      }
    }
    if (role.part >= 0) check_centrings(f, axis);
  }

  std::vector<int> axes_that_turn_into(int axis) const {
    std::vector axes{axis};
    for (std::size_t a = 0; a < axes.size(); ++a)
      for (Crossing<Dim> const& way : seams_.crossings())
        if (std::ranges::count(axes, way.motion[axes[a]].axis) == 0)
          axes.push_back(way.motion[axes[a]].axis);
    return axes;
  }

  /// Every seam must take the field's points to points of its source. `axis` is the part that it
  /// is, or -1 if it is its own source.
  void check_centrings(int f, int axis) const {
    for (Crossing<Dim> const& way : seams_.crossings()) {
      FieldRef const& source = call_.fields[axis < 0 ? f : f - axis + way.motion[axis].axis];
      for (int d = 0; d < Dim; ++d) {
        int const turned = way.motion[d].axis;
        if (boxes_in(call_.fields[f]).centring[d] == boxes_in(source).centring[turned]) continue;
        refuse(f, " has the wrong centring: a seam turns its axis ", d, " into axis ", turned,
               " of \"", source.label(), "\", which is centred otherwise",
               axis < 0 ? "; pass it with its partner, in as_vector or as_pair" : "");
      }
    }
  }

  void check_signs(int f) const {
    ScalarKind const kind = shape_in(call_.fields[f]).element.kind;
    if (call_.role(f).turning == Turning::vector &&
        (kind == ScalarKind::unknown || kind == ScalarKind::unsigned_integer))
      refuse(f, " is a vector, but its elements have no sign");
  }

  void check_same_kind(FieldRef const& part, FieldRef const& other) const {
    if (shape_in(part).element != shape_in(other).element)
      fail(naming(options_.call, part), " has another element type than \"", other.label(),
           "\", in the same vector");
  }

  bool is_selected(int component) const {
    return options_.components.empty() || std::ranges::count(options_.components, component) > 0;
  }

  template <class... Parts>
  [[noreturn]] void refuse(int f, Parts const&... parts) const {
    fail(naming(options_.call, call_.fields[f]), parts...);
  }

  Seams<Dim> const& seams_;
  ExchangeArguments const& call_;
  CompileOptions const& options_;
  std::vector<Transfer<Dim>>& transfers_;
  std::list<Pattern<Dim>> patterns_;
};

}  // namespace selvage::detail
