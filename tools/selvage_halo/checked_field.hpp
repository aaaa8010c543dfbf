#pragma once

#include "check.hpp"
#include "common/timing.hpp"

#include <selvage/containers/field.hpp>

#include <span>
#include <vector>

namespace selvage::tool {

/// A field, and its copy on the host that checks work on. It has the boxes of each check in turn.
template <int Dim>
class CheckedField {
 public:
  CheckedField(std::span<Check<Dim> const> checks, Field<double, Dim> const& field)
      : checks_(checks),
        field_(field.view()),
        host_(Kokkos::create_mirror_view(Kokkos::HostSpace{}, field_)),
        boxes_(checks.size()) {
    int slot = 0;
    for (std::size_t level = 0; level < checks.size(); ++level) {
      boxes_[level].resize(checks[level].size());
      for (auto& box : boxes_[level]) {
        auto const data = field[slot++];
        box = {host_.data() + (data.data() - field_.data()), data.box(), data.components()};
      }
    }
  }

  void set_own() const {
    for (std::size_t level = 0; level < checks_.size(); ++level)
      checks_[level].set_own(boxes_[level]);
    Kokkos::deep_copy(field_, host_);
  }

  /// The field's own cells have their values.
  Tally check_once(Task const& exchange) const {
    Kokkos::deep_copy(host_, field_);
    for (std::size_t level = 0; level < checks_.size(); ++level)
      checks_[level].prepare(boxes_[level]);
    Kokkos::deep_copy(field_, host_);
    exchange();
    Kokkos::deep_copy(host_, field_);
    Tally all;
    for (std::size_t level = 0; level < checks_.size(); ++level) {
      Tally const own = checks_[level].examine(boxes_[level]);
      all = {all.nonzero + own.nonzero, all.checksum + own.checksum, all.wrong + own.wrong};
    }
    return all;
  }

 private:
  std::span<Check<Dim> const> checks_;
  Kokkos::View<double*, typename Field<double, Dim>::memory_space> field_;
  Kokkos::View<double*, Kokkos::HostSpace> host_;
  std::vector<std::vector<BoxView<double, Dim>>> boxes_;  // by level
};

}  // namespace selvage::tool
