#pragma once

#include <selvage/core/detail/chunk_cutter.hpp>
#include <selvage/core/detail/chunk_table.hpp>
#include <selvage/core/detail/spaces.hpp>
#include <selvage/core/detail/tag_traits.hpp>
#include <selvage/core/detail/until_finalize.hpp>
#include <selvage/core/detail/upload.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

namespace selvage {
namespace detail {

template <class Tag, Mapping How>
struct TagTables {
  ChunkTable<Tag, How> table;
  std::size_t tags = 0;
  std::size_t bytes = 0;
  double cost = 0;
  std::shared_ptr<void const> storage[3];
};

template <class List>
auto const& tables_of(List const& list) {
  static typename List::Tables const none;
  auto const* const tables = list.tables_.get();
  return tables ? *tables : none;
}

}  // namespace detail

/// Tags, uploaded once with their division into chunks of equal cost, for any number of launches.
///
/// A tag is trivially copyable and has `box()`, or `size()` for 1-D work. It may also have
/// `weight()`, the relative cost of its cells, and `array_layout`, the default for `Order`.
/// Copies of a list share its tables.
template <class Tag, class MemorySpace = Kokkos::DefaultExecutionSpace::memory_space,
          detail::IndexOrder Order = typename detail::TagOrder<Tag>::type,
          Mapping How = detail::runs_on_host<MemorySpace> ? Mapping::rows : Mapping::lanes>
class TagList {
  static_assert(std::is_trivially_copyable_v<Tag>, "a tag holds BoxViews or pointers, not Views");
  static_assert(detail::HasBox<Tag> || detail::HasSize<Tag>, "a tag needs box() or size()");

 public:
  using value_type = Tag;
  using memory_space = MemorySpace;
  using array_layout = Order;
  static constexpr Mapping mapping = How;

  TagList() = default;

  template <detail::ExecutionSpace Exec>
  TagList(Exec const& exec, std::vector<std::type_identity_t<Tag>> tags,
          Order const& /*order*/ = Order()) {
    assign(exec, std::move(tags));
  }

  /// Replaces the tags. Launches already made still see the old ones.
  template <detail::ExecutionSpace Exec>
  void assign(Exec const& exec, std::vector<Tag> tags) {
    int const warp = std::clamp(Kokkos::TeamPolicy<Exec>::vector_length_max(), 16, 64);
    detail::Workers const workers{exec.concurrency(), How == Mapping::lanes ? warp : 1};

    std::vector<detail::Piece<detail::RegionOf<Tag>>> pieces;
    auto [first_pieces, cost] = detail::cut_into_chunks(
        tags.size(), [&](int tag) { return detail::work_of<Order>(tags[tag]); }, workers,
        [&](detail::Cut const& cut) {
          pieces.push_back({cut.first_tag, cut.whole_tags,
                            detail::part_of<Order>(detail::region_of(tags[cut.first_tag]), cut)});
        });

    auto tables = std::make_shared<Tables>();
    tables->tags = tags.size();
    tables->cost = cost;
    tables->table.chunks = static_cast<int>(first_pieces.size()) - 1;
    tables->table.lanes = workers.lanes;
    auto const upload = [&](int index, char const* label, auto& entries) {
      tables->bytes += entries.capacity() * sizeof(entries[0]);
      auto const table = detail::upload<MemorySpace>(exec, label, std::move(entries));
      tables->storage[index] = table;
      return table.get();
    };
    tables->table.tags = upload(0, "selvage::TagList::tags", tags);
    tables->table.pieces = upload(1, "selvage::TagList::pieces", pieces);
    tables->table.first_pieces = upload(2, "selvage::TagList::chunks", first_pieces);
    tables_ = detail::UntilFinalize(std::move(tables));
  }

  /// The number of tags, empty ones included.
  std::size_t size() const { return detail::tables_of(*this).tags; }
  bool empty() const { return size() == 0; }

 private:
  using Tables = detail::TagTables<Tag, How>;

  template <class List>
  friend auto const& detail::tables_of(List const& list);

  detail::UntilFinalize<Tables> tables_;
};

template <class Exec, class Tag>
TagList(Exec const&, std::vector<Tag>) -> TagList<Tag, typename Exec::memory_space>;

template <class Exec, class Tag, class Order>
TagList(Exec const&, std::vector<Tag>, Order const&)
    -> TagList<Tag, typename Exec::memory_space, Order>;

namespace detail {

/// Lets every launch take either a TagList or, for one use, a vector of tags.
template <class Exec, class Tag, class MemorySpace, class Order, Mapping How>
auto const& as_tag_list(Exec const& /*exec*/, TagList<Tag, MemorySpace, Order, How> const& tags) {
  static_assert(can_reach<Exec, MemorySpace>, "this execution space cannot reach the TagList");
  return tags;
}

template <class Exec, class Tag>
auto as_tag_list(Exec const& exec, std::vector<Tag> const& tags) {
  return TagList<Tag, typename Exec::memory_space>(exec, tags);
}

template <class Tags>
concept Launchable = requires(Tags const& tags) { typename Tags::value_type; } &&
                     (HasBox<typename Tags::value_type> || HasSize<typename Tags::value_type>);

}  // namespace detail
}  // namespace selvage
