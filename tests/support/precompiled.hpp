#pragma once

// What nearly every test includes, or reaches through Selvage's headers.

#include "support/mock_device.hpp"

#include <selvage/comm.hpp>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <fstream>
#include <random>
#include <thread>
