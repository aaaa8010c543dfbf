#pragma once

// Copies between a field and a window on the host, each as one launch of the pack engine. They are
// in order on `exec`, and have ended when they return.

#include "stream/holder.hpp"
#include "stream/windows.hpp"

#include <cstddef>
#include <cstdint>

namespace selvage::detail::io {

void pack_window(ExecRef exec, Holder const& holder, Window const& window, std::int64_t row_bytes,
                 std::byte* buffer);

void unpack_window(ExecRef exec, Holder const& holder, Window const& window, std::int64_t row_bytes,
                   std::byte const* buffer);

/// The same blocks with no launch, for a field that the host reaches.
void unpack_on_this_thread(Holder const& holder, Window const& window, std::int64_t row_bytes,
                           std::byte* buffer);

}  // namespace selvage::detail::io
