#pragma once

#include <selvage/core/detail/chunk_table.hpp>
#include <selvage/core/detail/lane_table.hpp>
#include <selvage/core/detail/recording_scope.hpp>
#include <selvage/core/detail/spaces.hpp>
#include <selvage/core/detail/tag_traits.hpp>
#include <selvage/core/detail/until_finalize.hpp>
#include <selvage/core/detail/upload.hpp>
#include <selvage/core/error.hpp>

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

namespace selvage {
namespace detail {

template <class Tag, Mapping How>
struct TagTables {
  std::conditional_t<How == Mapping::rows, ChunkTable<Tag>, LaneTable<Tag>> table;
  std::size_t tags = 0;
  std::size_t bytes = 0;
  std::shared_ptr<void const> storage;
};

template <class List>
auto const& tables_of(List const& list) {
  return list.tables_.get_or_empty();
}

/// Asks for a list that only the instance which makes it will use.
struct ForOneLaunch {};

}  // namespace detail

/// Tags, uploaded once with their division among threads, for any number of launches.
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

  template <detail::ExecutionSpace Exec>
  TagList(detail::ForOneLaunch /*use*/, Exec const& exec, std::vector<Tag> tags) {
    if constexpr (detail::is_blocking<Exec>) {
      assign(exec, std::move(tags));
    } else {
      if (detail::RecordingScope::is_open())
        detail::fail("a vector of tags lasts for one launch; make a TagList of it beforehand");
      make_tables(exec.concurrency(), std::move(tags), [&](auto const&... tables) {
        return detail::upload_in_stream_order(exec, label, tables...);
      });
    }
  }

  /// Replaces the tags. Launches already made still see the old ones.
  template <detail::ExecutionSpace Exec>
  void assign(Exec const& exec, std::vector<Tag> tags) {
    make_tables(exec.concurrency(), std::move(tags), [&](auto... tables) {
      return detail::upload_tables<MemorySpace>(exec, label, std::move(tables)...);
    });
  }

  /// The number of tags, empty ones included.
  std::size_t size() const { return detail::tables_of(*this).tags; }
  bool empty() const { return size() == 0; }

 private:
  using Tables = detail::TagTables<Tag, How>;

  template <class List>
  friend auto const& detail::tables_of(List const& list);

  static constexpr char const* label = "selvage::TagList::tables";

  template <class Upload>
  void make_tables(int threads, std::vector<Tag> tags, Upload const& upload) {
    auto tables = std::make_shared<Tables>();
    tables->tags = tags.size();
    auto const upload_and_keep = [&]<class... T>(std::vector<T>&&... parts) {
      tables->bytes = ((parts.size() * sizeof(T)) + ...);
      auto const uploaded = upload(std::move(parts)...);
      tables->storage = uploaded.owner;
      return uploaded.tables;
    };
    auto const work = [&](int tag) { return detail::work_of<Order>(tags[tag]); };
    tables->table =
        decltype(Tables::table)::template make<Order>(tags, work, threads, upload_and_keep);
    tables_ = detail::UntilFinalize(std::move(tables));
  }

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
  if constexpr (!is_blocking<Exec>) RecordingScope::keep(tags);
  return tags;
}

template <class Exec, class Tag>
auto as_tag_list(Exec const& exec, std::vector<Tag> const& tags) {
  return TagList<Tag, typename Exec::memory_space>(ForOneLaunch{}, exec, tags);
}

template <class Tags>
concept Launchable = requires(Tags const& tags) { typename Tags::value_type; } &&
                     (HasBox<typename Tags::value_type> || HasSize<typename Tags::value_type>);

}  // namespace detail
}  // namespace selvage
