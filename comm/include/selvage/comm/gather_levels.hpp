// Hierarchies from what each rank knows of its own boxes. All of these are collective.
#pragma once

#include <selvage/comm/communicator.hpp>
#include <selvage/containers/adapt.hpp>
#include <selvage/containers/levels.hpp>
#include <selvage/containers/make_patches.hpp>

#include <span>
#include <type_traits>
#include <vector>

namespace selvage {

/// The tree of all ranks' leaves. One with no owner is its caller's, and slots follow the lists.
template <int Dim>
Levels<Dim> leaves(Box<Dim> const& root, std::type_identity_t<PerAxis<int, Dim>> const& block,
                   std::type_identity_t<std::vector<Leaf<Dim>>> const& own,
                   Communicator const& comm, Boundaries<Dim> const& boundaries);

/// `adapt` with the wishes of this rank's leaves, by slot.
template <int Dim>
Levels<Dim> adapt(Communicator const& comm, Levels<Dim> const& tree,
                  std::span<Wish const> own_wishes, AdaptOptions const& options = {});

/// `make_patches` with the tags of all ranks. Only the blocks that those are in are sent.
template <int Dim>
Levels<Dim> make_patches(Communicator const& comm, Levels<Dim> const& levels,
                         TaggedCells<Dim> const& own_tags,
                         std::type_identity_t<PatchOptions<Dim>> const& options = {});

}  // namespace selvage
