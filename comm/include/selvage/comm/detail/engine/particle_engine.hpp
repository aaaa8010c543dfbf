#pragma once

// What the runtime asks of the kernels for particles. They only enqueue work, unless they give the
// host an answer. An `exec` here points to an instance of the type that they were made for.

#include <selvage/comm/detail/engine/item_columns.hpp>
#include <selvage/comm/detail/words/growing_buffers.hpp>
#include <selvage/containers/detail/field_info.hpp>
#include <selvage/core/detail/function_ref.hpp>
#include <selvage/core/detail/stream_ref.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>

namespace selvage::detail {

/// What tells where each item is to go: its position, or for a Router its rank.
struct Whereabouts {
  int count = 0;

  Frame frame{};
  MoverTables tables{};
  Coordinates positions{};
  Coordinates velocities[most_velocities]{};
  Strided slots{};
  Strided marks{};

  bool is_by_rank = false;
  Strided ranks{};
  int const* peers = nullptr;
  int peer_count = 0;
  int own_rank = 0;
};

/// The end of a migration. The items that leave make *holes*. Arrivals fill those from the lowest,
/// and then go after the last item. Each hole that is still open gets the last of the survivors.
struct Unpacking {
  ItemParcel const* arriving;  ///< by peer, where kernels reach them
  int arrivals;
  int leavers;
  bool drops_lost;

  KOKKOS_FUNCTION bool leaves(int fate) const {
    return fate >= Fate::first_peer ? arriving[fate - Fate::first_peer].is_agreed
                                    : fate == Fate::lost && drops_lost;
  }

  /// `holes` are rising, and `count` is how many items there were.
  KOKKOS_FUNCTION int place_of_arrival(int const* holes, int count, int arrival) const {
    return arrival < leavers ? holes[arrival] : count + (arrival - leavers);
  }

  /// The survivor for a hole that no arrival takes, or -1 if that is past the new end.
  KOKKOS_FUNCTION int survivor_for(int const* holes, int count, int hole) const {
    if (holes[hole] >= count - leavers + arrivals) return -1;
    int const survivor = count - leavers - 1 - (hole - arrivals);
    int low = 0;
    for (int high = leavers; low < high;) {
      int const middle = low + (high - low) / 2;
      if (holes[middle] - middle <= survivor) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return survivor + low;
  }
};

/// The items that move in one migration. It lists them by Fate, and then by rising index.
class MoverList {
 public:
  MoverList() = default;
  MoverList(MoverList const&) = delete;
  MoverList& operator=(MoverList const&) = delete;
  virtual ~MoverList() = default;

  /// Returns where each Fate from `lost` on begins in the list, and where the last ends. With
  /// `may_write` it may at once update the particles that stay on this rank.
  virtual std::span<int const> list(void const* exec, Whereabouts const& items, bool may_write) = 0;
  virtual void pack(void const* exec, Columns columns, ItemParcel const* leaving) = 0;
  virtual void unpack(void const* exec, Whereabouts const& items, Columns columns,
                      Unpacking const& job) = 0;
  /// A part of the list, where both the host and kernels reach it, until the next call.
  virtual int const* read(void const* exec, int first, int count) = 0;
};

/// What a fill or a sum of ghosts works on.
struct GhostJob {
  Columns columns;
  Coordinates positions;  ///< of kind `none` if there are none
  int dim;
  int first_ghost;
  int ghosts;
  int first_own_ghost;  ///< of those that this rank's particles make, as an index in the arrays
  int peers;
};

/// The ghosts that a rank's particles make. It lists them by target, and then by rising index.
///
/// The parcels of `sent` count in this list, and those of `held` count from the first ghost.
class GhostList {
 public:
  GhostList() = default;
  GhostList(GhostList const&) = delete;
  GhostList& operator=(GhostList const&) = delete;
  virtual ~GhostList() = default;

  struct Found {
    std::span<int const> starts{};  ///< of each target, and the end of the last
    int stray = -1;                 ///< the first particle that is in no box of this rank's
    bool are_too_many = false;      ///< for an int to count
  };

  /// `targets` are those of `tables`, on the host.
  virtual Found find(void const* exec, Frame const& frame, GhostTables const& tables,
                     std::span<GhostTarget const> targets, Coordinates const& positions,
                     int count) = 0;

  virtual void pack_owners(void const* exec, GhostJob const& job, ItemParcel const* sent) = 0;
  virtual void fill_own(void const* exec, GhostJob const& job) = 0;
  virtual void unpack_ghosts(void const* exec, GhostJob const& job, ItemParcel const* held) = 0;

  virtual void pack_ghosts(void const* exec, GhostJob const& job, ItemParcel const* held) = 0;
  virtual void add_to_owners(void const* exec, GhostJob const& job, ItemParcel const* sent) = 0;
};

/// Sorts particles by slot, stably.
class BoxSorter {
 public:
  BoxSorter() = default;
  BoxSorter(BoxSorter const&) = delete;
  BoxSorter& operator=(BoxSorter const&) = delete;
  virtual ~BoxSorter() = default;

  struct Counted {
    std::span<int const> starts;  ///< of each slot, and the end of the last
    int stray = -1;               ///< the first particle whose slot is no box's
  };

  virtual Counted count(void const* exec, Strided slots, int particles, int boxes) = 0;
  /// Follows a count with no stray.
  virtual void reorder(void const* exec, Columns columns) = 0;
};

enum class Way : std::uint8_t { out, in };

/// The memory of one exchange at a time.
class ItemBuffers : public GrowingBuffers {
 public:
  ItemBuffers() = default;
  ItemBuffers(ItemBuffers const&) = delete;
  ItemBuffers& operator=(ItemBuffers const&) = delete;
  virtual ~ItemBuffers() = default;

  /// Begins an exchange on a copy of `exec`.
  virtual void begin(void const* exec) = 0;
  virtual void const* exec() const = 0;
  virtual std::optional<StreamRef> stream() const = 0;
  /// The stream is fenced between two calls for one way.
  virtual ItemParcel const* for_kernels(std::span<ItemParcel const> parcels, Way way) = 0;
};

/// Makes all these for a type of execution space, for the code that is not a template.
struct ParticleEngine {
  char const* name;
  bool on_host;  ///< as for an EngineFactory
  bool (*reaches)(SpaceInfo const& space);
  std::shared_ptr<void const> (*upload)(void const* exec, std::span<std::byte const> table);
  void (*read)(void const* exec, void* to, void const* from, std::size_t bytes);

  std::unique_ptr<ItemBuffers> (*make_buffers)(void const* exec, bool direct);
  std::unique_ptr<MoverList> (*make_movers)();
  std::unique_ptr<GhostList> (*make_ghosts)();
  std::unique_ptr<BoxSorter> (*make_sorter)();
};

/// An execution space instance, with its type erased.
struct ParticleExec {
  ParticleEngine const* engine;
  void const* instance;
};

/// How the lists of a host share out their loops.
struct HostThreads {
  int (*count)(void const* exec);
  void (*launch)(void const* exec, char const* label, int chunks, FunctionRef<void(int)> body);
};

std::unique_ptr<MoverList> make_host_movers(HostThreads threads);
std::unique_ptr<GhostList> make_host_ghosts(HostThreads threads);
std::unique_ptr<BoxSorter> make_host_sorter(HostThreads threads);

}  // namespace selvage::detail
