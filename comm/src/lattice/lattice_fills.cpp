#include "lattice/lattice_fills.hpp"

#include "program/field_parts.hpp"
#include "runtime/plan.hpp"

#include <algorithm>
#include <utility>

namespace selvage::detail {
namespace {

HaloFreshness& freshness_of(FieldRef const& field) { return FieldAccess::info(field)->freshness; }

LatticeFills& fills_of(HaloFreshness::Arriving const& arriving) {
  return *static_cast<LatticeFills*>(arriving.fills);
}

}  // namespace

int LatticeFills::add(ExecRef exec, PendingExchange exchange, HaloShare const& brought,
                      HaloParts needed_parts, std::span<FieldRef const> needed) {
  for (FieldRef const& field : needed)
    for (auto const& other : freshness_of(field).arriving)
      if ((other.parts & needed_parts) != 0)
        Plan::be_awaited_on(fills_of(other).fills_[other.number].exchange, exec);

  if (idle_.empty()) {
    fills_.emplace_back();
    idle_.push_back(static_cast<int>(fills_.size()) - 1);
  }
  int const number = idle_.back();
  Fill& fill = fills_[number];
  fill.brought = brought;
  fill.needed.parts = needed_parts;
  fill.needed.fields.assign(needed.begin(), needed.end());
  fill.exchange = std::move(exchange);
  idle_.pop_back();

  for (FieldRef const& field : brought.fields) {
    HaloFreshness& freshness = freshness_of(field);
    freshness.arriving.push_back({brought.parts, this, number});
    freshness.requested |= brought.parts;
    freshness.failed &= static_cast<HaloParts>(~brought.parts);
  }
  return number;
}

bool LatticeFills::test(int number) {
  try {
    bool all = has_come(number);
    HaloShare const& needed = fills_[number].needed;
    for (FieldRef const& field : needed.fields)
      for (auto const& other : freshness_of(field).arriving)
        if ((other.parts & needed.parts) != 0) all &= fills_of(other).has_come(other.number);
    return all;
  } catch (...) {
    retire(number);
    throw;
  }
}

void LatticeFills::finish(int number) {
  try {
    land(number);
    HaloShare const& needed = fills_[number].needed;
    while (auto const* const other = other_fill_of(needed)) fills_of(*other).land(other->number);
    for (FieldRef const& field : needed.fields)
      if ((freshness_of(field).failed & needed.parts) != 0)
        fail(naming("selvage::LatticeHalo", field), " was waiting for a fill that has failed");
  } catch (...) {
    retire(number);
    throw;
  }
  retire(number);
}

bool LatticeFills::has_come(int number) {
  try {
    return fills_[number].exchange.test();
  } catch (...) {
    note_landing(number, true);
    throw;
  }
}

void LatticeFills::land(int number) {
  try {
    fills_[number].exchange.finish();
  } catch (...) {
    note_landing(number, true);
    throw;
  }
  note_landing(number, false);
}

void LatticeFills::note_landing(int number, bool has_failed) {
  HaloShare& brought = fills_[number].brought;
  for (FieldRef const& field : brought.fields) {
    HaloFreshness& freshness = freshness_of(field);
    std::erase_if(freshness.arriving,
                  [&](auto const& each) { return each.fills == this && each.number == number; });
    if (!has_failed) continue;
    freshness.make_stale(brought.parts);
    freshness.failed |= brought.parts;
  }
  brought.fields.clear();
}

HaloFreshness::Arriving const* LatticeFills::other_fill_of(HaloShare const& needed) {
  for (FieldRef const& field : needed.fields)
    for (auto const& other : freshness_of(field).arriving)
      if ((other.parts & needed.parts) != 0) return &other;
  return nullptr;
}

// Its own exchange is still in flight only if `test` threw for another's.
void LatticeFills::retire(int number) {
  idle_.push_back(number);
  fills_[number].needed.fields.clear();
  land(number);
}

}  // namespace selvage::detail
