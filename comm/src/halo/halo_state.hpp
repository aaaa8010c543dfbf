#pragma once

#include "halo/halo_planner.hpp"
#include "halo/rule_sets.hpp"
#include "runtime/interned.hpp"
#include "runtime/plan_cache.hpp"
#include "setup/describe_domain.hpp"

#include <selvage/comm/halo.hpp>

#include <complex>
#include <set>
#include <typeindex>
#include <variant>

namespace selvage {
namespace detail {

struct HaloJob {
  /// The number of an Interned RuleSet.
  enum class Rules : std::uint64_t {};

  std::variant<Operation, Agreement, Rules> task;
  std::uint64_t selection;

  void add_to(Hash& hash) const {
    std::visit([&](auto const value) { hash.add(task.index(), value, selection); }, task);
  }

  friend bool operator==(HaloJob const&, HaloJob const&) = default;
};

}  // namespace detail

/// What a halo and its selections share.
template <int Dim>
class Halo<Dim>::State {
 public:
  using Part = detail::Interned<Selection>;

  struct Tags {
    std::type_index list;
    detail::Regions kind;
    std::uint64_t selection;
    PerAxis<Centring, Dim> centring;
    std::shared_ptr<void> tags;
  };

  State(Communicator const& comm, Layout<Dim> const& layout, HaloOptions<Dim> const& options)
      : link(
            comm, detail::halo_call,
            [&] {
              return detail::concatenate("ghosts ", options.ghosts,
                                         options.faces_only ? " on faces only" : "",
                                         options.axes.empty() ? "" : " and axes ", options.axes,
                                         " for ", detail::describe_layout(layout));
            },
            options.messages, detail::cells_a_rank(layout)),
        planner(layout, comm.rank(), options) {}

  detail::Fields take(detail::ExecRef exec, Refs given) {
    return intake_.take(
        exec, given, [this](detail::ViewInfo const& view, std::string const& subject) {
          return detail::shape_of_bare<Dim>(view, subject, planner.layout.boxes_of(planner.rank),
                                            planner.options.ghosts, planner.options.axes);
        });
  }

  detail::Plan const& plan(detail::ExecRef exec, Part const& part, Operation operation,
                           Refs fields) {
    return plans_.find_or_compile(
        link, exec, {operation, part.number}, fields, [&](auto const& format) {
          detail::CopyProgram program = planner.ghosts(fields, part.value, operation, format);
          auto const has_none = [&](FieldRef const& field) {
            auto const ghosts = planner.ghosts_of(field, part.value);
            return ghosts.outer == ghosts.inner;
          };
          if (!fields.empty() && std::ranges::all_of(fields, has_none))
            link.warn(detail::Slip::no_ghosts, "the exchange of \"" + fields[0].label() +
                                                   "\" has no ghosts, and so does nothing; a "
                                                   "halo's .ghosts are 0 unless you set them");
          return program;
        });
  }

  detail::Plan const& plan(detail::ExecRef exec, Part const& part, Agreement how, Refs fields) {
    return plans_.find_or_compile(link, exec, {how, part.number}, fields, [&](auto const& format) {
      return planner.shared_nodes(fields, part.value, how, format);
    });
  }

  detail::Plan const& plan(detail::ExecRef exec, Part const& part, detail::RuleSet const& rules,
                           Refs fields) {
    detail::HaloJob::Rules const known{
        rule_sets_
            .intern(rules, detail::hash_without_values(rules), detail::differ_at_most_in_values)
            ->number};
    return plans_.find_or_compile(
        link, exec, {known, part.number}, fields,
        [&](auto const& /*format*/) { return planner.boundaries(fields, part.value, rules); });
  }

  detail::Link link;
  detail::HaloPlanner<Dim> planner;
  detail::Interner<Selection> selections;
  detail::RecentCache<Tags> tag_lists;
  /// Those that the user has references to.
  std::set<std::shared_ptr<Pattern<Dim> const>> lent_patterns;
  std::vector<std::complex<double>> boundary_values;

 private:
  detail::FieldIntake intake_{detail::halo_call};
  detail::Interner<detail::RuleSet> rule_sets_;
  detail::PlanCache<detail::HaloJob> plans_;
};

}  // namespace selvage
