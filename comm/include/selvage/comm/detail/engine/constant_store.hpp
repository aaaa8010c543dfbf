#pragma once

#include <selvage/comm/detail/engine/scalar_ops.hpp>
#include <selvage/core/arenas.hpp>
#include <selvage/core/copy.hpp>
#include <selvage/core/detail/allocation.hpp>
#include <selvage/core/detail/launch_range.hpp>
#include <selvage/core/detail/recording_scope.hpp>

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

namespace selvage::detail {

struct WriteConstants {
  static constexpr std::size_t most = 28;

  Constant* to;
  Constant values[most];

  KOKKOS_FUNCTION void operator()(std::int64_t i) const { to[i] = values[i]; }
};

/// Gets an exchange's constants to its kernels. New values cost no allocation, upload or fence.
class ConstantStore {
 public:
  /// There are as many each time.
  void set(std::span<Constant const> values) {
    if (values.size() <= Constants::most_in_launch) {
      std::ranges::copy(values, constants_.in_launch);
    } else {
      many_.assign(values.begin(), values.end());
      is_table_old_ = true;
    }
  }

  template <class Exec>
  Constants const& for_kernels(Exec const& exec) {
    if (!many_.empty()) update_table(exec);
    return constants_;
  }

 private:
  template <class Exec>
  void update_table(Exec const& exec) {
    // A graph writes its own values whenever it is replayed, so nothing is known of the table then.
    is_in_a_graph_ |= RecordingScope::is_open();
    bool const is_new = table_.data() == nullptr;
    std::size_t const bytes = many_.size() * sizeof(Constant);
    if (is_new) table_ = {exec, device_arena(exec), "selvage::Exchange::constants", bytes};
    auto* const table = reinterpret_cast<Constant*>(table_.use(exec, true));
    constants_.table = table;

    if (!std::exchange(is_table_old_, false) && !is_in_a_graph_) return;
    if (is_new) return copy_to_device(exec, table, many_.data(), bytes);
    for (std::size_t first = 0; first < many_.size(); first += WriteConstants::most) {
      WriteConstants write{table + first, {}};
      std::size_t const count = std::min(WriteConstants::most, many_.size() - first);
      std::copy_n(&many_[first], count, write.values);
      launch_range("selvage::Exchange::constants", exec, static_cast<std::int64_t>(count), 1,
                   write);
    }
  }

  Constants constants_{};
  std::vector<Constant> many_;
  Allocation table_;
  bool is_table_old_ = false;
  bool is_in_a_graph_ = false;
};

}  // namespace selvage::detail
