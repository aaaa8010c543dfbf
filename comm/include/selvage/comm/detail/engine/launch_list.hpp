#pragma once

#include <selvage/comm/detail/engine/block_tables.hpp>
#include <selvage/comm/detail/engine/lane_launch.hpp>
#include <selvage/comm/detail/engine/row_launch.hpp>
#include <selvage/containers/field_ref.hpp>

#include <algorithm>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

namespace selvage::detail {

/// One stage of a program, uploaded. Copies share the tables.
template <class Exec>
class LaunchList {
 public:
  LaunchList(Exec const& exec, char const* label, Launches launches,
             std::shared_ptr<int const> indices)
      : label_(label), indices_(std::move(indices)) {
    for (auto& blocks : launches) bytes_ += launches_.emplace_back(exec, std::move(blocks)).bytes();
  }

  void run(Exec const& exec, Operands operands, Constants const& constants) const {
    operands.indices = indices_.get();
    for (std::size_t launch = 0; launch < launches_.size(); ++launch)
      launches_[launch].run(label_, exec, operands.for_launch(launch), constants);
  }

  std::size_t bytes() const { return bytes_; }

 private:
  using Launch = std::conditional_t<runs_on_host<Exec>, RowLaunch<Exec>, LaneLaunch<Exec>>;

  char const* label_;
  std::shared_ptr<int const> indices_;
  std::vector<Launch> launches_;
  std::size_t bytes_ = 0;
};

}  // namespace selvage::detail
