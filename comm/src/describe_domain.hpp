#pragma once

#include <selvage/containers/layout.hpp>
#include <selvage/core/error.hpp>

#include <string>

namespace selvage::detail {

template <int Dim>
std::string describe_domain(Box<Dim> const& domain, Boundaries<Dim> const& boundaries) {
  std::string text = concatenate("domain ", domain);
  for (int d = 0; d < Dim; ++d)
    text += concatenate(d == 0 ? ' ' : ',', boundaries[d] == periodic ? "periodic" : "open");
  return text;
}

}  // namespace selvage::detail
