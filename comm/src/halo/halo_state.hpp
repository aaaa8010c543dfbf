#pragma once

#include "halo/halo_planner.hpp"
#include "program/field_parts.hpp"
#include "runtime/interned.hpp"
#include "runtime/plan_cache.hpp"
#include "runtime/role_keys.hpp"
#include "runtime/tag_cache.hpp"
#include "setup/describe_domain.hpp"

#include <selvage/comm/halo.hpp>

#include <set>
#include <variant>

namespace selvage {

namespace detail {

struct HaloJob {
  /// An Operation on the walls alone.
  enum class OnWalls : std::uint8_t {};

  std::variant<Operation, Agreement, OnWalls> task;
  std::uint64_t selection;
  std::uint64_t roles;

  void add_to(Hash& hash) const {
    std::visit([&](auto const value) { hash.add(task.index(), value, selection, roles); }, task);
  }

  friend bool operator==(HaloJob const&, HaloJob const&) = default;
};

struct SumJob {
  std::uint64_t selection;
  bool is_norm;
  std::array<std::shared_ptr<FieldInfo const>, 2> scattered{};

  void add_to(Hash& hash) const { hash.add(selection); }

  friend bool operator==(SumJob const&, SumJob const&) = default;
};

template <int Dim>
std::string describe_halo(Seams<Dim> const& seams, HaloOptions<Dim> const& options) {
  Hash hash;
  for (Crossing<Dim> const& way : seams.crossings())
    for (int d = 0; d < Dim; ++d)
      hash.add(way.least[d], way.most[d], way.motion[d].axis, way.motion[d].sign,
               way.motion[d].offset, way.motion[d].negated);
  return concatenate("ghosts ", options.ghosts, options.faces_only ? " on faces only" : "",
                     options.shared_nodes_are_ghosts ? " with shared nodes" : "",
                     options.node_owner == NodeOwner::box_above ? ", the box above as owner" : "",
                     options.axes.empty() ? "" : " and axes ", options.axes, " for ",
                     describe_layout(seams.layout()),
                     seams.empty() ? "" : concatenate(" with seams ", std::hex, hash.value()));
}

}  // namespace detail

/// What a halo and its selections share.
template <int Dim>
class Halo<Dim>::State {
 public:
  using Part = detail::Interned<Selection>;

  State(Communicator const& comm, Seams<Dim> const& seams, HaloOptions<Dim> const& options)
      : link(
            comm, detail::halo_call, [&] { return detail::describe_halo(seams, options); },
            options.messages, detail::cells_a_rank(seams.layout())),
        planner(seams, comm.rank(), options) {}

  detail::Fields take(detail::ExecRef exec, detail::Fields given) {
    return intake_.take(
        exec, given, [this](detail::ViewInfo const& view, std::string const& subject) {
          return detail::shape_of_bare<Dim>(view, subject, planner.layout.boxes_of(planner.rank),
                                            planner.options.ghosts, planner.options.axes);
        });
  }

  Call take(detail::ExecRef exec, Call call) {
    call.fields = take(exec, call.fields);
    return call;
  }

  detail::Plan const& plan(detail::ExecRef exec, Part const& part, Operation operation,
                           Call const& call) {
    return find_plan(exec, part, operation, call, [&](auto const& format) {
      detail::CopyProgram program = planner.ghosts(call, part.value, operation, format);
      auto const has_none = [&](FieldRef const& field) {
        auto const ghosts = planner.ghosts_of(field, part.value);
        return ghosts.outer == ghosts.inner && !ghosts.with_shared_nodes;
      };
      if (!call.fields.empty() && std::ranges::all_of(call.fields, has_none))
        link.warn(detail::Slip::no_ghosts, "the exchange of \"" + call.fields[0].label() +
                                               "\" has no ghosts, and so does nothing; a "
                                               "halo's .ghosts are 0 unless you set them");
      return program;
    });
  }

  detail::Plan const& plan(detail::ExecRef exec, Part const& part, Agreement how,
                           Call const& call) {
    return find_plan(exec, part, how, call, [&](auto const& format) {
      return planner.shared_nodes(call, part.value, how, format);
    });
  }

  detail::Plan const& plan_for_walls(detail::ExecRef exec, Part const& part, Operation operation,
                                     Call const& call) {
    auto const task = static_cast<detail::HaloJob::OnWalls>(operation);
    return find_plan(exec, part, task, call, [&](auto const& format) {
      return planner.walls(call, part.value, operation, format);
    });
  }

  detail::Link link;
  detail::HaloPlanner<Dim> planner;
  detail::Interner<Selection> selections;
  detail::TagCache<Dim> tag_lists;
  detail::ShapeCache<detail::SumJob, std::shared_ptr<void>> summed;
  /// Those that the user has references to.
  std::set<std::shared_ptr<Pattern<Dim> const>> lent_patterns;
  detail::RoleList roles;
  Selection sliding;

 private:
  template <class Task, class Compile>
  detail::Plan const& find_plan(detail::ExecRef exec, Part const& part, Task task, Call const& call,
                                Compile const& compile) {
    return plans_.find_or_compile(link, exec, {task, part.number, role_keys_.number_of(call)},
                                  call.fields, compile);
  }

  detail::FieldIntake intake_{detail::halo_call};
  detail::RoleKeys role_keys_;
  detail::PlanCache<detail::HaloJob> plans_;
};

}  // namespace selvage
