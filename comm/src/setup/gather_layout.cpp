#include "setup/agreement.hpp"
#include "setup/describe_domain.hpp"

#include <selvage/comm/detail/transport/all_or_none.hpp>
#include <selvage/comm/gather_layout.hpp>

#include <algorithm>
#include <functional>
#include <utility>

namespace selvage {

template <int Dim>
Layout<Dim> gather_layout(Communicator const& comm, Box<Dim> const& domain,
                          std::type_identity_t<std::vector<Box<Dim>>> const& own_boxes,
                          Boundaries<Dim> const& boundaries) {
  return detail::on_all_or_none(comm, [&] {
    detail::require_agreement(comm, "selvage::gather_layout",
                              detail::describe_domain(domain, boundaries));
    // An inverted box is kept, for the layout to refuse.
    std::vector<Box<Dim>> own = own_boxes;
    std::erase_if(own, [](Box<Dim> const& box) {
      auto const& [lo, hi] = box;
      return box.empty() && std::ranges::equal(lo.coordinates, hi.coordinates, std::less_equal());
    });
    auto boxes = comm.all_gather(own);
    auto owners = comm.all_gather(std::vector<int>(own.size(), comm.rank()));
    return Layout<Dim>(domain, std::move(boxes), std::move(owners), comm.size(), boundaries);
  });
}

template Layout<1> gather_layout(Communicator const&, Box<1> const&, std::vector<Box<1>> const&,
                                 Boundaries<1> const&);
template Layout<2> gather_layout(Communicator const&, Box<2> const&, std::vector<Box<2>> const&,
                                 Boundaries<2> const&);
template Layout<3> gather_layout(Communicator const&, Box<3> const&, std::vector<Box<3>> const&,
                                 Boundaries<3> const&);
template Layout<4> gather_layout(Communicator const&, Box<4> const&, std::vector<Box<4>> const&,
                                 Boundaries<4> const&);

}  // namespace selvage
