#include "stream/array_stream.hpp"

#include "stream/record_copy.hpp"
#include "stream/window_reader.hpp"

#include <selvage/comm/detail/engine/kokkos_pack_engine.hpp>

#include <algorithm>
#include <memory>

namespace selvage::detail::io {
namespace {

using HostExec = Kokkos::DefaultHostExecutionSpace;

constexpr std::int64_t mib = std::int64_t{1} << 20U;

// A window stays in a host's cache from the copy to the system call. Threads that share one need a
// longer one, and so does a device, to hide a launch and a wait.
constexpr std::int64_t thread_window_bytes = mib / 2;
constexpr std::int64_t host_window_bytes = 2 * mib;
constexpr std::int64_t device_window_bytes = 8 * mib;

// The disk is told of each batch that is written. Each batch that is read interrupts its
// read-ahead.
constexpr std::int64_t write_batch_bytes = 8 * mib;
constexpr std::int64_t read_batch_bytes = 256 * mib;

// HDF5 reads for one thread at a time, which is a third of the work.
constexpr int most_readers = 4;

/// It starts on a page, since some processors copy five times slower to just after one.
class PageBuffer {
 public:
  explicit PageBuffer(std::int64_t bytes) : memory_(new std::byte[bytes + page_bytes]) {}

  std::byte* data() const {
    return memory_.get() + -reinterpret_cast<std::uintptr_t>(memory_.get()) % page_bytes;
  }

 private:
  static constexpr std::int64_t page_bytes = 4096;

  std::unique_ptr<std::byte[]> memory_;
};

std::int64_t rows_within(std::int64_t bytes, ArrayIndex const& index) {
  return std::max(std::min(bytes / index.row_bytes(), index.rows()), index.rows_a_block());
}

std::int64_t rows_of_launch(ExecRef exec, ArrayIndex const& index) {
  return rows_within(exec.factory->on_host ? host_window_bytes : device_window_bytes, index);
}

}  // namespace

ArrayStream::ArrayStream(ExecRef exec, hdf5::Node const& group, int level, Record const& record,
                         ArrayIndex const& index, Holder const& holder)
    : exec_(exec),
      index_(index),
      holder_(holder),
      values_(group, values_name(level)),
      checksums_(group, checksums_name(level)) {
  values_.require(record.column_type(), {index_.rows(), record.columns});
  checksums_.require(hdf5::type_of<std::uint64_t>(), {index_.blocks()});
}

void ArrayStream::write(PartSource const& parts, Writeback const& writeback) const {
  std::int64_t const rows = rows_of_launch(exec_, index_);
  PageBuffer const buffer(rows * index_.row_bytes());
  for_each_batch(index_, parts, rows, write_batch_bytes, [&](Batch batch) {
    std::vector<std::uint64_t> sums;
    for (Window const& window : batch) {
      pack_window(exec_, holder_, window, index_.row_bytes(), buffer.data());
      append_checksums(index_, window, buffer.data(), sums);
      std::byte const* next = buffer.data();
      for (Run const& run : runs_of({&window, 1}, index_)) {
        values_.write(run.rows.begin, run.rows.size(), next);
        next += run.rows.size() * index_.row_bytes();
      }
    }
    std::uint64_t const* next = sums.data();
    for (Run const& run : runs_of(batch, index_)) {
      checksums_.write(run.blocks.begin, run.blocks.size(), next);
      next += run.blocks.size();
      writeback.start(values_.bytes_in_file(run.rows));
    }
  });
}

void ArrayStream::read(PartSource const& parts) const {
  if (exec_.factory == &default_host_engine_factory() && exec_.factory->on_host)
    return read_on_threads(parts);
  std::int64_t const rows = rows_of_launch(exec_, index_);
  PageBuffer const buffer(rows * index_.row_bytes());
  for_each_batch(index_, parts, rows, read_batch_bytes, [&](Batch batch) {
    WindowReader reader(values_, checksums_, index_, batch);
    reader.work(buffer.data(), [&](Window const& window) {
      unpack_window(exec_, holder_, window, index_.row_bytes(), buffer.data());
    });
    reader.throw_any_failure();
  });
}

// Each thread takes whole windows through its own cache, so one reads while the others copy.
void ArrayStream::read_on_threads(PartSource const& parts) const {
  auto const& host = *static_cast<HostExec const*>(exec_.instance);
  std::int64_t const rows = rows_within(thread_window_bytes, index_);
  std::vector<PageBuffer> buffers;
  // NOLINTNEXTLINE(readability-static-accessed-through-instance): it is static only on Serial
  while (std::ssize(buffers) < std::min(host.concurrency(), most_readers))
    buffers.emplace_back(rows * index_.row_bytes());

  for_each_batch(index_, parts, rows, read_batch_bytes, [&](Batch batch) {
    WindowReader reader(values_, checksums_, index_, batch);
    Kokkos::parallel_for(
        "selvage::Checkpoint::load",
        Kokkos::RangePolicy<HostExec>(host, 0, std::ssize(buffers), Kokkos::ChunkSize(1)),
        [&](std::int64_t thread) {
          std::byte* const buffer = buffers[thread].data();
          reader.work(buffer, [&](Window const& window) {
            unpack_on_this_thread(holder_, window, index_.row_bytes(), buffer);
          });
        });
    reader.throw_any_failure();
  });
}

}  // namespace selvage::detail::io
