#pragma once

#include <selvage/algebra/distributed_matrix.hpp>
#include <selvage/algebra/reductions.hpp>
#include <selvage/comm.hpp>
