#include "transport/node_memory.hpp"

#include "transport/communicator_state.hpp"
#include "transport/environment.hpp"
#include "transport/mpi_check.hpp"

namespace selvage::detail {
namespace {

constexpr std::int64_t mebibyte = 1 << 20;

/// Some ranks of a node, for as long as it takes them to share a file.
class Group {
 public:
  Group(Communicator const& comm, int most_members) {
    MPI_Comm node = MPI_COMM_NULL;
    check_mpi("MPI_Comm_split_type",
              MPI_Comm_split_type(comm.native(), MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node));
    MPI_Comm_rank(node, &own_);
    int const code = MPI_Comm_split(node, own_ / most_members, 0, &group_);
    MPI_Comm_free(&node);
    check_mpi("MPI_Comm_split", code);
    MPI_Comm_rank(group_, &own_);
    MPI_Comm_size(group_, &size_);
  }

  Group(Group const&) = delete;
  Group& operator=(Group const&) = delete;
  ~Group() { MPI_Comm_free(&group_); }

  int own() const { return own_; }
  int size() const { return size_; }

  void gather_in_place(std::vector<int>& one_each) const {
    check_mpi("MPI_Allgather", MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, one_each.data(), 1,
                                             MPI_INT, group_));
  }

  std::int64_t least(std::int64_t value) const {
    check_mpi("MPI_Allreduce",
              MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT64_T, MPI_MIN, group_));
    return value;
  }

  bool map_together(SharedFile& file, std::int64_t bytes) const {
    SharedFile::Handle handle = own_ == 0 ? file.create(bytes) : SharedFile::Handle();
    check_mpi("MPI_Bcast", MPI_Bcast(&handle, sizeof handle, MPI_BYTE, 0, group_));
    if (own_ != 0) file.open(handle);
    return least(file.map(bytes) ? 1 : 0) == 1;
  }

 private:
  MPI_Comm group_ = MPI_COMM_NULL;
  int own_ = 0;
  int size_ = 0;
};

}  // namespace

std::optional<NodeMemory> NodeMemory::open(Communicator const& comm) {
  int const mebibytes = comm.min(static_cast<int>(number_from_environment(
      "SELVAGE_SHARED_MIB", 256, 4096, "a rank's shared memory in MiB, from 0 to 4096")));
  int const most = comm.min(
      static_cast<int>(number_from_environment("SELVAGE_SHARED_RANKS", most_members, most_members,
                                               "the most ranks that share memory, up to 1024")));
  if (mebibytes == 0 || most < 2 || comm.size() == 1) return std::nullopt;

  auto const file = std::make_shared<SharedFile>();
  NodeMemory memory{file, std::vector<int>(most, comm.rank()), 0, mebibytes * mebibyte};
  confirm_all_is_well(comm);

  Group const group(comm, most);
  if (group.size() == 1) return std::nullopt;
  memory.own_member = group.own();
  memory.ranks.resize(group.size());
  group.gather_in_place(memory.ranks);

  // Writing past a limit on the size of files would end the process.
  std::int64_t const spare =
      (group.least(SharedFile::longest()) - memory.mapped_bytes()) / group.size();
  memory.overflow_bytes = std::min(spare / mebibyte, mebibyte) * mebibyte;
  if (memory.overflow_bytes < memory.room_bytes ||
      !group.map_together(*file, memory.mapped_bytes()))
    return std::nullopt;
  return memory;
}

}  // namespace selvage::detail
