#include "setup/agreement.hpp"
#include "setup/describe_domain.hpp"

#include <selvage/comm/detail/transport/all_or_none.hpp>
#include <selvage/comm/gather_levels.hpp>

namespace selvage {
namespace {

template <int Dim>
Point<Dim> as_point(PerAxis<int, Dim> const& values) {
  Point<Dim> point{};
  for (int d = 0; d < Dim; ++d) point[d] = values[d];
  return point;
}

}  // namespace

template <int Dim>
Levels<Dim> leaves(Box<Dim> const& root, std::type_identity_t<PerAxis<int, Dim>> const& block,
                   std::type_identity_t<std::vector<Leaf<Dim>>> const& own,
                   Communicator const& comm, Boundaries<Dim> const& boundaries) {
  return detail::on_all_or_none(comm, [&] {
    detail::require_agreement(comm, "selvage::leaves",
                              detail::concatenate(detail::describe_domain(root, boundaries),
                                                  " in blocks of ", as_point(block)));
    std::vector<Leaf<Dim>> owned = own;
    for (Leaf<Dim>& leaf : owned)
      if (leaf.owner == Leaf<Dim>().owner) leaf.owner = comm.rank();
    return Levels<Dim>(root, block, comm.all_gather(owned), comm.size(), boundaries);
  });
}

template <int Dim>
Levels<Dim> adapt(Communicator const& comm, Levels<Dim> const& tree,
                  std::span<Wish const> own_wishes, AdaptOptions const& options) {
  return detail::on_all_or_none(comm, [&] {
    char const* const call = "selvage::adapt";
    detail::check_ranks(call, tree[0], comm);
    if (std::size_t const own = tree.ids_of(comm.rank()).size(); own != own_wishes.size())
      detail::fail(call, ": rank ", comm.rank(), " has ", own, " leaves, but ", own_wishes.size(),
                   " wishes");
    detail::require_agreement(
        comm, call,
        detail::concatenate(detail::describe_levels(tree), ", finest ", options.finest));
    return adapt(tree, comm.all_gather(own_wishes), options);
  });
}

template <int Dim>
Levels<Dim> make_patches(Communicator const& comm, Levels<Dim> const& levels,
                         TaggedCells<Dim> const& own_tags,
                         std::type_identity_t<PatchOptions<Dim>> const& options) {
  return detail::on_all_or_none(comm, [&] {
    char const* const call = "selvage::make_patches";
    detail::check_ranks(call, levels[0], comm);
    detail::require_agreement(
        comm, call,
        detail::concatenate(
            detail::describe_levels(levels), ", tags for ", own_tags.size(), " levels, ratio ",
            as_point(options.ratio), ", buffer ", as_point(options.buffer), ", blocking ",
            as_point(options.blocking), ", largest ", as_point(options.largest), ", efficiency ",
            options.efficiency, ", nesting ", options.nesting, ", keep ", options.keep));
    TaggedCells<Dim> blocks = detail::tagged_blocks(levels, own_tags, options);
    for (auto& of_level : blocks) of_level = comm.all_gather(of_level);
    return detail::patches_over(levels, std::move(blocks), options);
  });
}

#define SELVAGE_INSTANTIATE(Dim)                                                             \
  template Levels<Dim> leaves(Box<Dim> const&, PerAxis<int, Dim> const&,                     \
                              std::vector<Leaf<(Dim)>> const&, Communicator const&,          \
                              Boundaries<Dim> const&);                                       \
  template Levels<Dim> adapt(Communicator const&, Levels<Dim> const&, std::span<Wish const>, \
                             AdaptOptions const&);                                           \
  template Levels<Dim> make_patches(Communicator const&, Levels<Dim> const&,                 \
                                    TaggedCells<Dim> const&, PatchOptions<Dim> const&);
SELVAGE_INSTANTIATE(1)
SELVAGE_INSTANTIATE(2)
SELVAGE_INSTANTIATE(3)
#undef SELVAGE_INSTANTIATE

}  // namespace selvage
