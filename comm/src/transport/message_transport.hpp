#pragma once

#include "transport/mpi_connection.hpp"

#include <memory>

namespace selvage::detail {

std::unique_ptr<Transport> make_message_transport(MpiConnection& connection, Route const& route);

}  // namespace selvage::detail
