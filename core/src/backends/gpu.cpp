// The calls that CUDA and HIP have in common.

#include <selvage/core/detail/hash.hpp>
#include <selvage/core/detail/native.hpp>
#include <selvage/core/error.hpp>

#ifdef SELVAGE_DETAIL_GPU

#ifdef KOKKOS_ENABLE_CUDA
#include "cuda.hpp"
#else
#include "hip.hpp"
#endif

#include <string_view>
#include <tuple>
#include <vector>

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

using Captured =
    std::unique_ptr<std::remove_pointer_t<GPU(Graph_t)>, GPU(Error_t) (*)(GPU(Graph_t))>;

[[noreturn]] void refuse_large_closure() {
  fail(
      "a kernel's closure is too large. Kokkos passes one of 512 bytes or more through memory "
      "that the next such launch overwrites. Capture less, or stay under 4 KiB and give the "
      "policy Kokkos::Experimental::WorkItemProperty::HintLightWeight");
}

Captured capture(Gpu const& exec, std::function<void()> const& sequence) {
  GPU(Graph_t) graph = nullptr;
  auto const stream = Runtime::stream_of(exec);
  check_gpu("StreamBeginCapture",
            GPU(StreamBeginCapture)(stream, GPU(StreamCaptureModeThreadLocal)));
  try {
    sequence();
  } catch (...) {
    if (GPU(StreamEndCapture)(stream, &graph) == GPU(Success))
      std::ignore = GPU(GraphDestroy)(graph);
    std::ignore = GPU(GetLastError)();
    throw;
  }
  check_gpu("StreamEndCapture", GPU(StreamEndCapture)(stream, &graph));
  return {graph, GPU(GraphDestroy)};
}

/// Whether it would copy a closure from where that lay while it was recorded.
bool copies_a_closure(GPU(Graph_t) graph, Gpu const& exec) {
  std::size_t count = 0;
  check_gpu("GraphGetNodes", GPU(GraphGetNodes)(graph, nullptr, &count));
  std::vector<GPU(GraphNode_t)> nodes(count);
  if (count > 0) check_gpu("GraphGetNodes", GPU(GraphGetNodes)(graph, nodes.data(), &count));
  for (GPU(GraphNode_t) node : nodes) {
    GPU(GraphNodeType) type{};
    check_gpu("GraphNodeGetType", GPU(GraphNodeGetType)(node, &type));
    if (type != GPU(GraphNodeTypeMemcpy)) continue;
    GPU(Memcpy3DParms) copy{};
    check_gpu("GraphMemcpyNodeGetParams", GPU(GraphMemcpyNodeGetParams)(node, &copy));
    void const* const closures = exec.impl_internal_space_instance()->m_scratchFunctor;
    if (closures != nullptr && copy.dstPtr.ptr == closures) return true;
  }
  return false;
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
  Captured captured(nullptr, GPU(GraphDestroy));
  try {
    captured = capture(exec, sequence);
  } catch (std::exception const& error) {
    // Kokkos quotes the call that failed, which is its wait for the constant memory to be free.
    if (std::string_view(error.what()).find("constantMem") == std::string_view::npos) throw;
    refuse_large_closure();
  }
  if (copies_a_closure(captured.get(), exec)) refuse_large_closure();

  GPU(GraphExec_t) made = nullptr;
  check_gpu("GraphInstantiateWithFlags", GPU(GraphInstantiateWithFlags)(&made, captured.get(), 0));
  graph_ = {made, [](GPU(GraphExec_t) graph) { std::ignore = GPU(GraphExecDestroy)(graph); }};
}

void Runtime::Recording::launch(Gpu const& exec) const {
  check_gpu("GraphLaunch", GPU(GraphLaunch)(graph_.get(), stream_of(exec)));
}

// Kokkos has no call that tells of this memory, which it replaces whenever a launch needs more.
std::uint64_t Runtime::scratch_digest(Gpu const& exec) {
  auto const& instance = *exec.impl_internal_space_instance();
  Hash hash;
  auto const add = [&](void const* scratch) {
    hash.add(reinterpret_cast<std::uintptr_t>(scratch));
  };
  add(instance.m_scratchSpace);
  add(instance.m_scratchFlags);
  add(pinned_scratch_of(exec));
  for (void const* const team_scratch : instance.m_team_scratch_ptr) add(team_scratch);
  return hash.value();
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

std::shared_ptr<void> Runtime::pin(Gpu const& exec, std::span<std::byte> memory) {
  make_current(exec);
  if (GPU(HostRegister)(memory.data(), memory.size(), GPU(HostRegisterPortable)) == GPU(Success))
    return {memory.data(), [](void* start) { std::ignore = GPU(HostUnregister)(start); }};
  std::ignore = GPU(GetLastError)();
  return nullptr;
}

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
