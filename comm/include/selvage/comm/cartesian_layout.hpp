#pragma once

#include <selvage/comm/communicator.hpp>
#include <selvage/containers/layout.hpp>

namespace selvage {

#ifdef SELVAGE_ENABLE_MPI
/// The layout of a communicator from MPI_Cart_create, on which each rank gives its own box's cells.
///
/// Axis d is the communicator's dimension d, and is periodic if that is. The domain starts at 0,
/// and the boxes are in the order of their ranks. A rank with no cells has none. Collective.
template <int Dim>
Layout<Dim> cartesian_layout(Communicator const& comm, int const (&cells)[Dim]);
#endif

}  // namespace selvage
