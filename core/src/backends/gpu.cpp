// The calls that CUDA and HIP have in common.

#include <selvage/core/detail/native.hpp>
#include <selvage/core/error.hpp>

#ifdef SELVAGE_DETAIL_GPU

#ifdef KOKKOS_ENABLE_CUDA
#include "cuda.hpp"
#else
#include "hip.hpp"
#endif

#include <tuple>

#define GPU SELVAGE_DETAIL_GPU

namespace selvage::detail {
namespace {

using Runtime = Native<Gpu>;

/// For the queries that answer "not yet" with an error code.
bool has_ended(char const* call, GPU(Error_t) code) {
  if (code != GPU(ErrorNotReady)) check_gpu(call, code);
  if (code != GPU(Success)) std::ignore = GPU(GetLastError)();
  return code == GPU(Success);
}

}  // namespace

void check_gpu(char const* call, GPU(Error_t) code) {
  if (code == GPU(Success)) return;
  std::ignore = GPU(GetLastError)();  // or Kokkos would blame its next launch
  fail("selvage: ", Gpu::name(), ' ', call, " failed: ", GPU(GetErrorString)(code));
}

void make_current(Gpu const& exec) { Runtime::select_device(device_of(exec)); }

std::uintptr_t Runtime::stream_id(Gpu const& exec) {
  return reinterpret_cast<std::uintptr_t>(stream_of(exec));
}

bool Runtime::is_busy(Gpu const& exec) {
  return !has_ended("StreamQuery", GPU(StreamQuery)(stream_of(exec)));
}

// An event can only be recorded on the device that it was made on.
void Runtime::Event::record(Gpu const& exec) {
  if (device_ != device_of(exec)) {
    make_current(exec);
    GPU(Event_t) made = nullptr;
    check_gpu("EventCreateWithFlags", GPU(EventCreateWithFlags)(&made, GPU(EventDisableTiming)));
    event_ = {made, [](GPU(Event_t) event) { std::ignore = GPU(EventDestroy)(event); }};
    device_ = device_of(exec);
  }
  check_gpu("EventRecord", GPU(EventRecord)(event_.get(), stream_of(exec)));
}

void Runtime::Event::wait() const {
  check_gpu("EventSynchronize", GPU(EventSynchronize)(event_.get()));
}

bool Runtime::Event::is_complete() const {
  return has_ended("EventQuery", GPU(EventQuery)(event_.get()));
}

void Runtime::Event::hold_back(Gpu const& exec) const {
  check_gpu("StreamWaitEvent", GPU(StreamWaitEvent)(stream_of(exec), event_.get(), 0));
}

Runtime::Recording::Recording(Gpu const& exec, std::function<void()> const& sequence) {
  make_current(exec);
  GPU(Graph_t) captured = nullptr;
  check_gpu("StreamBeginCapture",
            GPU(StreamBeginCapture)(stream_of(exec), GPU(StreamCaptureModeThreadLocal)));
  try {
    sequence();
  } catch (...) {
    if (GPU(StreamEndCapture)(stream_of(exec), &captured) == GPU(Success))
      std::ignore = GPU(GraphDestroy)(captured);
    std::ignore = GPU(GetLastError)();
    throw;
  }
  check_gpu("StreamEndCapture", GPU(StreamEndCapture)(stream_of(exec), &captured));

  GPU(GraphExec_t) made = nullptr;
  auto const code = GPU(GraphInstantiateWithFlags)(&made, captured, 0);
  std::ignore = GPU(GraphDestroy)(captured);
  check_gpu("GraphInstantiateWithFlags", code);
  graph_ = {made, [](GPU(GraphExec_t) graph) { std::ignore = GPU(GraphExecDestroy)(graph); }};
}

void Runtime::Recording::launch(Gpu const& exec) const {
  check_gpu("GraphLaunch", GPU(GraphLaunch)(graph_.get(), stream_of(exec)));
}

DeviceInfo Runtime::info(Gpu const& exec) {
  DeviceInfo device{.id = device_of(exec)};
  make_current(exec);
  DeviceProperties properties{};
  check_gpu("GetDeviceProperties", GPU(GetDeviceProperties)(&properties, device.id));
  check_gpu("MemGetInfo", GPU(MemGetInfo)(&device.free_memory, &device.total_memory));
  char bus[32]{};
  check_gpu("DeviceGetPCIBusId", GPU(DeviceGetPCIBusId)(bus, sizeof bus, device.id));

  device.name = properties.name;
  device.address = bus;
  device.capability_major = properties.major;
  device.capability_minor = properties.minor;
  device.largest_allocation = device.free_memory;
  device.compute_units = properties.multiProcessorCount;
  device.warp_size = properties.warpSize;
  device.max_threads_per_unit = properties.maxThreadsPerMultiProcessor;
  device.max_threads_per_block = properties.maxThreadsPerBlock;
  device.max_blocks = {properties.maxGridSize[0], properties.maxGridSize[1],
                       properties.maxGridSize[2]};
  device.shared_memory_per_block = properties.sharedMemPerBlock;
  device.integrated = properties.integrated != 0;
  device.has_managed_memory = properties.managedMemory != 0;
  add_vendor_facts(device);
  return device;
}

int Runtime::count_devices() {
  int count = 0;
  check_gpu("GetDeviceCount", GPU(GetDeviceCount)(&count));
  return count;
}

void Runtime::select_device(int id) { check_gpu("SetDevice", GPU(SetDevice)(id)); }

void* Runtime::allocate_plain(std::size_t bytes) {
  make_current(Gpu());
  void* block = nullptr;
  check_gpu("Malloc", GPU(Malloc)(&block, bytes));
  return block;
}

void Runtime::free_plain(void* block, std::size_t /*bytes*/) { std::ignore = GPU(Free)(block); }

void* Runtime::allocate_detached(std::size_t bytes) {
  make_current(Gpu());
  void* block = nullptr;
  check_gpu("MallocManaged", GPU(MallocManaged)(&block, bytes, GPU(MemAttachHost)));
  return block;
}

void Runtime::attach(Gpu const& exec, void* block) {
  if (!is_managed(block)) return;
  check_gpu("StreamAttachMemAsync",
            GPU(StreamAttachMemAsync)(stream_of(exec), block, 0, GPU(MemAttachSingle)));
}

void Runtime::advise(Gpu const& exec, void const* data, std::size_t bytes, Advice advice) {
  if (!is_managed(data) || !migrates_on_demand(device_of(exec))) return;
  constexpr GPU(MemoryAdvise)
      codes[] = {GPU(MemAdviseSetPreferredLocation), GPU(MemAdviseSetPreferredLocation),
                 GPU(MemAdviseUnsetPreferredLocation), GPU(MemAdviseSetReadMostly),
                 GPU(MemAdviseUnsetReadMostly)};
  auto const place =
      place_of(exec, advice == Advice::prefer_host ? Location::host : Location::device);
  check_gpu("MemAdvise", GPU(MemAdvise)(data, bytes, codes[static_cast<int>(advice)], place));
}

void Runtime::prefetch(Gpu const& exec, void const* data, std::size_t bytes, Location to) {
  if (!is_managed(data) || !migrates_on_demand(device_of(exec))) return;
  check_gpu("MemPrefetchAsync", start_prefetch(data, bytes, place_of(exec, to), stream_of(exec)));
}

}  // namespace selvage::detail

#undef GPU
#endif
