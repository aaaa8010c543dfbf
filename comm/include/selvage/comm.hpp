#pragma once

#include <selvage/comm/communicator.hpp>
#include <selvage/comm/devices.hpp>
#include <selvage/comm/gather_layout.hpp>
#include <selvage/comm/halo.hpp>
#include <selvage/comm/pattern.hpp>
#include <selvage/comm/pending_exchange.hpp>
#include <selvage/containers.hpp>
