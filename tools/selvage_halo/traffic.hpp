#pragma once

#include <selvage/comm/communicator.hpp>
#include <selvage/comm/exchange_cost.hpp>
#include <selvage/comm/pattern.hpp>

#include <cstdint>
#include <vector>

namespace selvage::tool {

/// The bytes of field data that one rank sends another in an exchange.
struct Flow {
  int sender;
  int receiver;
  std::int64_t bytes;
};

/// Every rank's flows. Collective.
template <int Dim>
std::vector<Flow> gather_traffic(Communicator const& comm, Pattern<Dim> const& pattern,
                                 Operation operation, std::int64_t bytes_per_cell) {
  std::vector<Flow> own;
  for (auto const& [peer, copies] :
       operation == Operation::fill ? pattern.sends() : pattern.receives()) {
    Flow& flow = own.emplace_back(Flow{comm.rank(), peer, 0});
    for (auto const& copy : copies) {
      std::int64_t bytes = bytes_per_cell;
      for (int d = 0; d < Dim; ++d)
        bytes *= (copy.destination_region.extent(d) + copy.step - 1) / copy.step;
      flow.bytes += bytes;
    }
  }
  return comm.all_gather(own);
}

inline std::vector<Flow> gather_traffic(Communicator const& comm, LevelCost const& cost) {
  std::vector<Flow> own;
  own.reserve(cost.sent.size());
  for (auto const& [peer, bytes] : cost.sent) own.push_back({comm.rank(), peer, bytes});
  return comm.all_gather(own);
}

}  // namespace selvage::tool
