#include "setup/index_lists.hpp"

#include "setup/sparse_all_to_all.hpp"

#include <selvage/core/detail/hash.hpp>
#include <selvage/core/error.hpp>

#include <limits>
#include <map>
#include <tuple>
#include <utility>

namespace selvage::detail {
namespace {

template <class... Parts>
[[noreturn]] void refuse_lists(Parts const&... parts) {
  fail(index_halo_call, ": ", parts...);
}

void check_entry_count(Communicator const& comm, std::size_t owned, std::size_t ghosts) {
  constexpr std::size_t most = std::numeric_limits<int>::max();
  if (owned > most || ghosts > most - owned)
    refuse_lists("rank ", comm.rank(), " has more than the limit of 2^31 - 1 entries");
}

void check_peer(Communicator const& comm, int peer, int layer) {
  if (peer < 0 || peer >= comm.size())
    refuse_lists("rank ", comm.rank(), " names rank ", peer, ", but there are ", comm.size());
  if (layer < 0) refuse_lists("rank ", comm.rank(), " names layer ", layer);
}

/// What a rank tells the one that keeps the directory for an id.
struct Mention {
  std::int64_t id;
  int to;
  int wants;  // 0 from its owner, who therefore sorts first
  int rank;
  int position;
};

struct Reply {
  int to;
  int position;
  RemoteIndex entry;
};

std::vector<Reply> replies_to(std::vector<Mention> mentions) {
  std::ranges::sort(mentions, {},
                    [](Mention const& m) { return std::tuple(m.id, m.wants, m.rank); });
  std::vector<Reply> replies;
  Mention const* owner = nullptr;
  for (Mention const& mention : mentions) {
    bool const is_owned = owner != nullptr && owner->id == mention.id;
    if (mention.wants == 0) {
      if (is_owned)
        refuse_lists("id ", mention.id, " is owned twice, by rank ", owner->rank, " and by rank ",
                     mention.rank);
      owner = &mention;
    } else {
      if (!is_owned)
        refuse_lists("id ", mention.id, " has no owner, but rank ", mention.rank, " wants it");
      replies.push_back({mention.rank, mention.position, {owner->rank, owner->position}});
    }
  }
  return replies;
}

/// Gathers indices into one list for each peer and layer.
class ListMaker {
 public:
  std::vector<int>& list(int peer, int layer) { return lists_[{peer, layer}]; }

  std::vector<IndexCopy> finish() && {
    std::vector<IndexCopy> copies;
    for (auto& [key, indices] : lists_)
      if (!indices.empty()) copies.push_back({key.first, key.second, std::move(indices)});
    return copies;
  }

 private:
  std::map<std::pair<int, int>, std::vector<int>> lists_;
};

std::vector<IndexCopy> checked_lists(Communicator const& comm, std::size_t size,
                                     std::vector<IndexList> lists) {
  ListMaker maker;
  for (IndexList& list : lists) {
    check_peer(comm, list.peer, list.layer);
    for (int const index : list.indices)
      if (index < 0 || std::cmp_greater_equal(index, size))
        refuse_lists("rank ", comm.rank(), " lists index ", index, " for rank ", list.peer,
                     ", but has ", size, " entries");
    std::vector<int>& joined = maker.list(list.peer, list.layer);
    joined.insert(joined.end(), list.indices.begin(), list.indices.end());
    check_entry_count(comm, joined.size(), 0);
  }
  return std::move(maker).finish();
}

// A fill's copies run at once, so one may not write what another reads or writes.
void check_ghosts_are_apart(IndexPattern const& pattern, std::size_t size) {
  std::vector<bool> is_ghost(size);
  for (IndexCopy const& copy : pattern.receives) {
    for (int const index : copy.indices) {
      if (is_ghost[index]) refuse_lists("rank ", pattern.rank, " receives index ", index, " twice");
      is_ghost[index] = true;
    }
  }
  for (IndexCopy const& copy : pattern.sends)
    for (int const index : copy.indices)
      if (is_ghost[index])
        refuse_lists("rank ", pattern.rank, " both sends and receives index ", index);
}

}  // namespace

// An id's hash says which rank keeps its entry of the directory, so that gaps leave none idle.
std::vector<RemoteIndex> find_owners(Communicator const& comm, std::span<std::int64_t const> owned,
                                     std::span<std::int64_t const> wanted) {
  std::vector<Mention> mentions;
  check_entry_count(comm, owned.size(), wanted.size());
  mentions.reserve(owned.size() + wanted.size());
  for (int const wants : {0, 1}) {
    int position = 0;
    for (std::int64_t const id : wants == 0 ? owned : wanted)
      mentions.push_back({id, static_cast<int>(Hash().add(id, 0).value() % comm.size()), wants,
                          comm.rank(), position++});
  }
  mentions = sparse_all_to_all(comm, std::move(mentions));
  std::vector<Reply> replies = replies_to(std::move(mentions));

  std::vector<RemoteIndex> entries(wanted.size());
  for (Reply const& reply : sparse_all_to_all(comm, std::move(replies)))
    entries[reply.position] = reply.entry;
  return entries;
}

IndexPattern ask_owners(Communicator const& comm, std::size_t owned,
                        std::span<RemoteIndex const> wanted, std::span<int const> layers) {
  struct Request {
    int to, rank, position, layer, index;
  };
  std::vector<Request> requests;
  ListMaker receives;
  check_entry_count(comm, owned, wanted.size());
  if (!layers.empty() && layers.size() != wanted.size())
    refuse_lists("rank ", comm.rank(), " wants ", wanted.size(), " entries, but .layers has ",
                 layers.size());
  for (int position = 0; position < std::ssize(wanted); ++position) {
    auto const [owner, index] = wanted[position];
    int const layer = layers.empty() ? 0 : layers[position];
    check_peer(comm, owner, layer);
    requests.push_back({owner, comm.rank(), position, layer, index});
    receives.list(owner, layer).push_back(static_cast<int>(owned) + position);
  }

  requests = sparse_all_to_all(comm, std::move(requests));
  std::ranges::sort(requests, {}, [](Request const& request) {
    return std::pair(request.rank, request.position);
  });
  ListMaker sends;
  for (Request const& request : requests) {
    if (request.index < 0 || std::cmp_greater_equal(request.index, owned))
      refuse_lists("rank ", request.rank, " wants index ", request.index, " of rank ", comm.rank(),
                   ", which owns ", owned, " entries");
    sends.list(request.rank, request.layer).push_back(request.index);
  }
  return {comm.rank(), std::move(sends).finish(), std::move(receives).finish()};
}

IndexPattern match_lists(Communicator const& comm, std::size_t size, std::vector<IndexList> sends,
                         std::vector<IndexList> receives) {
  IndexPattern pattern{comm.rank()};
  check_entry_count(comm, size, 0);
  pattern.sends = checked_lists(comm, size, std::move(sends));
  pattern.receives = checked_lists(comm, size, std::move(receives));
  check_ghosts_are_apart(pattern, size);

  struct Notice {
    int to, rank, layer, count;
  };
  std::vector<Notice> notices;
  notices.reserve(pattern.sends.size());
  for (IndexCopy const& copy : pattern.sends)
    notices.push_back({copy.peer, comm.rank(), copy.part, static_cast<int>(copy.indices.size())});
  std::map<std::pair<int, int>, std::pair<std::size_t, std::size_t>> counts;  // sent, and expected
  for (Notice const& notice : sparse_all_to_all(comm, std::move(notices)))
    counts[{notice.rank, notice.layer}].first = notice.count;
  for (IndexCopy const& copy : pattern.receives)
    counts[{copy.peer, copy.part}].second = copy.indices.size();
  for (auto const& [from, count] : counts)
    if (count.first != count.second)
      refuse_lists("rank ", from.first, " sends ", count.first, " entries of layer ", from.second,
                   " to rank ", comm.rank(), ", which receives ", count.second);
  return pattern;
}

}  // namespace selvage::detail
