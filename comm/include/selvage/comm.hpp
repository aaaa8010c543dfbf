#pragma once

#include <selvage/comm/boundary.hpp>
#include <selvage/comm/communicator.hpp>
#include <selvage/comm/devices.hpp>
#include <selvage/comm/exchange.hpp>
#include <selvage/comm/gather_layout.hpp>
#include <selvage/comm/halo.hpp>
#include <selvage/comm/index_halo.hpp>
#include <selvage/comm/lattice_halo.hpp>
#include <selvage/comm/options.hpp>
#include <selvage/comm/packer.hpp>
#include <selvage/comm/pattern.hpp>
#include <selvage/comm/pending_exchange.hpp>
#include <selvage/comm/redistribution.hpp>
#include <selvage/comm/selection.hpp>
#include <selvage/containers.hpp>
