#pragma once

// A GPU as the host sees one, in a CPU build: its memory faults when touched outside a launch or a
// copy, and its streams do nothing until they are fenced. A missing copy or fence then fails a
// test.

#include "mock_launches.hpp"
#include "mock_memory_traits.hpp"
#include "mock_native.hpp"
#include "mock_spaces.hpp"
