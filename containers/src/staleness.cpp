#include <selvage/containers/detail/staleness.hpp>

#include <algorithm>
#include <array>

namespace selvage::detail {

void Staleness::set(Range bytes, std::optional<Location> stale_side) {
  if (bytes.size() == 0) return;
  auto const first = std::ranges::partition_point(
      stretches_, [&](Stretch const& stretch) { return stretch.bytes.end < bytes.begin; });
  auto const last = std::ranges::partition_point(
      stretches_, [&](Stretch const& stretch) { return stretch.bytes.begin <= bytes.end; });

  // The stretches that touch the range give way to what is left of them, and the range between.
  std::array<Stretch, 3> pieces{};
  int count = 0;
  auto const add = [&](Range range, Location side) {
    if (range.size() == 0) return;
    if (count > 0 && pieces[count - 1].side == side && pieces[count - 1].bytes.end == range.begin) {
      pieces[count - 1].bytes.end = range.end;
    } else {
      pieces[count++] = {range, side};
    }
  };
  if (first != last) add({first->bytes.begin, bytes.begin}, first->side);
  if (stale_side) add(bytes, *stale_side);
  if (first != last) add({bytes.end, last[-1].bytes.end}, last[-1].side);
  stretches_.insert(stretches_.erase(first, last), pieces.begin(), pieces.begin() + count);
}

Range Staleness::first_stale(Range within, Location side) const {
  constexpr std::int64_t short_gap = 1 << 16;
  Range found;
  auto stretch = std::ranges::partition_point(
      stretches_, [&](Stretch const& each) { return each.bytes.end <= within.begin; });
  for (; stretch != stretches_.end() && stretch->bytes.begin < within.end; ++stretch) {
    if (found.size() > 0 && (stretch->side != side || stretch->bytes.begin - found.end > short_gap))
      break;
    if (stretch->side != side) continue;
    if (found.size() == 0) found.begin = std::max(stretch->bytes.begin, within.begin);
    found.end = std::min(stretch->bytes.end, within.end);
  }
  return found;
}

bool Staleness::all(Range bytes, Location side) const {
  return std::ranges::any_of(stretches_, [&](Stretch const& stretch) {
    return stretch.side == side && stretch.bytes.begin <= bytes.begin &&
           bytes.end <= stretch.bytes.end;
  });
}

bool Staleness::any(Location side) const {
  return std::ranges::find(stretches_, side, &Stretch::side) != stretches_.end();
}

}  // namespace selvage::detail
