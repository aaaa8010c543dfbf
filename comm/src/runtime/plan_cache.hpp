#pragma once

#include "runtime/field_intake.hpp"
#include "runtime/plan.hpp"
#include "runtime/recent_cache.hpp"
#include "words/phases.hpp"

#include <selvage/core/detail/hash.hpp>

#include <algorithm>
#include <memory>
#include <vector>

namespace selvage::detail {

/// What an exchange object has recently made for fields of some shapes. A `Job` is whatever else
/// tells those apart. It has `==` and `add_to(Hash&)`.
template <class Job, class Made>
class ShapeCache {
 public:
  template <class Make>
  Made const& find_or_make(ExecRef exec, Job const& job, Fields fields, Make const& make_new) {
    Hash hash;
    job.add_to(hash);
    for (FieldRef const& field : fields) hash.add(FieldAccess::info(field)->hash);

    auto const is_like = [](std::shared_ptr<FieldInfo const> const& known, FieldRef const& field) {
      auto const& given = FieldAccess::info(field);
      return known == given || can_share_plans(known->shape, given->shape);
    };
    auto const matches = [&](Entry const& entry) {
      return entry.factory == exec.factory && entry.job == job &&
             std::ranges::equal(entry.fields, fields, is_like);
    };
    auto const make = [&] {
      Entry entry{exec.factory, job, {}, make_new()};
      for (FieldRef const& field : fields) entry.fields.push_back(FieldAccess::info(field));
      return entry;
    };
    return entries_.find_or_add(hash.value(), matches, make).made;
  }

 private:
  struct Entry {
    EngineFactory const* factory;
    Job job;
    std::vector<std::shared_ptr<FieldInfo const>> fields;
    Made made;
  };

  RecentCache<Entry> entries_;
};

/// Nothing in a plan is agreed with other ranks, so each may drop its plans when it likes.
template <class Job>
class PlanCache {
 public:
  /// `compile(format)` checks fields that have no plan yet, and returns their program.
  template <class Compile>
  Plan const& find_or_compile(Link const& link, ExecRef exec, Job const& job, Fields fields,
                              Compile const& compile) {
    return plans_.find_or_make(exec, job, fields, [&] {
      auto const region = enter(Phase::plan);
      return Plan(link, exec, compile(link.format_on(exec)));
    });
  }

 private:
  ShapeCache<Job, Plan> plans_;
};

}  // namespace selvage::detail
