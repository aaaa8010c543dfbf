#include "stream/writeback.hpp"

#include <fcntl.h>
#include <unistd.h>

namespace selvage::detail::io {

Writeback::Writeback(std::filesystem::path const& path)
    : file_(::open(path.c_str(), O_RDONLY | O_CLOEXEC)) {}

Writeback::~Writeback() {
  if (file_ >= 0) close(file_);
}

void Writeback::start([[maybe_unused]] Range bytes) const {
#ifdef __linux__
  if (file_ >= 0) sync_file_range(file_, bytes.begin, bytes.size(), SYNC_FILE_RANGE_WRITE);
#endif
}

}  // namespace selvage::detail::io
