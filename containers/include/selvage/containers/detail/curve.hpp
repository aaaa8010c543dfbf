#pragma once

#include <selvage/core/box.hpp>

#include <span>
#include <vector>

namespace selvage::detail {

/// The boxes' indices, in the order in which a Hilbert curve passes their centres.
template <int Dim>
std::vector<int> curve_order(std::span<Box<Dim> const> boxes);

}  // namespace selvage::detail
