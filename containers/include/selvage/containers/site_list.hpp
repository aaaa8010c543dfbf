#pragma once

#include <selvage/core/box.hpp>
#include <selvage/core/detail/until_finalize.hpp>
#include <selvage/core/detail/upload.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

namespace selvage {
namespace detail {

/// What a gather or a scatter sees of a SiteList or a Range.
struct Sites {
  int const* list = nullptr;
  std::int64_t count = 0;
  Range span{};  ///< from the least to past the greatest
  int repeated = -1;

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t operator[](std::int64_t i) const {
    return list != nullptr ? list[i] : span.begin + i;
  }
};

}  // namespace detail

/// Sites in any order, uploaded once for any number of gathers and scatters. Copies share them.
template <class MemorySpace = Kokkos::DefaultExecutionSpace::memory_space>
class SiteList {
 public:
  SiteList() = default;

  template <detail::ExecutionSpace Exec>
  SiteList(Exec const& exec, std::vector<int> sites) {
    if (sites.empty()) return;
    std::vector<int> sorted = sites;
    std::ranges::sort(sorted);
    auto const twice = std::ranges::adjacent_find(sorted);
    auto table = detail::upload<MemorySpace>(exec, "selvage::SiteList", std::move(sites));
    detail::Sites const summary{table.get(),
                                std::ssize(sorted),
                                {sorted.front(), sorted.back() + std::int64_t{1}},
                                twice != sorted.end() ? *twice : -1};
    storage_ = detail::UntilFinalize(std::make_shared<Storage>(Storage{summary, std::move(table)}));
  }

  /// Consecutive sites, which need no upload.
  SiteList(Range range) : range_(range) {}

  std::size_t size() const { return summary().count; }

 private:
  template <class, class, class>
  friend class SiteField;

  struct Storage {
    detail::Sites summary;
    std::shared_ptr<int const> table;
  };

  detail::Sites summary() const {
    return storage_.get() ? storage_.get()->summary : detail::Sites{nullptr, range_.size(), range_};
  }

  Range range_{};
  detail::UntilFinalize<Storage> storage_;
};

template <detail::ExecutionSpace Exec>
SiteList(Exec const&, std::vector<int>) -> SiteList<typename Exec::memory_space>;

}  // namespace selvage
