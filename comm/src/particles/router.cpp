#include "particles/item_mover.hpp"
#include "setup/sparse_all_to_all.hpp"

#include <selvage/comm/detail/transport/all_or_none.hpp>
#include <selvage/comm/router.hpp>

#include <set>
#include <utility>

namespace selvage {
namespace detail {
namespace {

constexpr char const* router_call = "selvage::Router";

/// Collective. A rank learns who has named it.
Neighbours mutual_peers(Communicator const& comm, std::optional<std::vector<int>> const& named) {
  std::set<int> peers;
  if (named) {
    struct Naming {
      int to;
      int from;
    };
    std::vector<Naming> namings;
    for (int const peer : *named) {
      if (peer < 0 || peer >= comm.size())
        fail(router_call, ": there is no rank ", peer, " among ", comm.size(), " to be a peer");
      if (peers.insert(peer).second) namings.push_back({peer, comm.rank()});
    }
    for (Naming const& naming : sparse_all_to_all(comm, std::move(namings)))
      peers.insert(naming.from);
  } else {
    for (int rank = 0; rank < comm.size(); ++rank) peers.insert(peers.end(), rank);
  }
  peers.erase(comm.rank());
  return {{peers.begin(), peers.end()}, !named};
}

class RankMover final : public ItemMover {
 public:
  RankMover(Link link, Neighbours const& neighbours, bool is_absorbing)
      : ItemMover(std::move(link), neighbours, 0, is_absorbing), ranks_(neighbours.peers) {}

 private:
  struct PeerTable {
    ParticleEngine const* engine;
    int const* peers;
  };

  void locate(ParticleExec exec, ItemFields const& fields, ParticleSet const& /*set*/,
              RankArray const& ranks, Whereabouts& items) override {
    if (!ranks.is_given()) fail(router_call, ": say where each item is to go, in .ranks");
    items.is_by_rank = true;
    items.own_rank = link().communicator().rank();
    items.ranks = side_values(fields, exec, ranks.describe(exec, {}), items.count);
    int const table = find_or_add(
        tables_, [&](PeerTable const& each) { return each.engine == exec.engine; },
        [&] {
          return std::make_unique<PeerTable>(PeerTable{exec.engine, uploaded_.add(exec, ranks_)});
        });
    items.peers = tables_[table]->peers;
  }

  std::vector<int> ranks_;
  UploadedTables uploaded_;
  std::vector<std::unique_ptr<PeerTable>> tables_;
};

}  // namespace
}  // namespace detail

Router::Router(Communicator const& comm, RouterOptions const& options)
    : migrator_(detail::on_all_or_none(comm, [&] {
        detail::Link link = detail::link_for_particles(
            comm, detail::router_call, [&] { return options.peers ? "listed peers" : "any peers"; },
            options.messages);
        return detail::UntilFinalize<detail::Migrator>(std::make_shared<detail::RankMover>(
            std::move(link), detail::mutual_peers(comm, options.peers), options.absorbing));
      })) {}

}  // namespace selvage
