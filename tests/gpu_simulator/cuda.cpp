// Stands in for the CUDA driver, for tests on machines with no GPU. It refuses what cuda.h says
// that a driver refuses. Besides those of gpu.h, it has these variables of the environment:
//
//     SIMULATED_ARCHITECTURE=80     the device's compute capability
//     SIMULATED_DRIVER=12000        the newest CUDA that the driver knows

#include <cstring>
#include <memory>
#include <vector>

#include "counts.h"
#include "gpu.h"

namespace simulator {
namespace {

const int architecture = setting("SIMULATED_ARCHITECTURE", 80);
const int driver_version = setting("SIMULATED_DRIVER", 12000);

// ---- Contexts

char primary_context;
/// The thread's stack of contexts. It has no destructor, since the process may end with calls.
thread_local void* contexts[16];
thread_local int context_count = 0;

void* current_context() {
  return context_count > 0 ? contexts[context_count - 1] : nullptr;
}

/// All memory and modules belong to the primary context.
int in_context(const std::function<int()>& work) {
  return current_context() == &primary_context ? work() : InvalidContext;
}

/// Machine code runs on later devices of the same major architecture, with any driver of the same
/// major version. PTX runs on any later device, but only with a driver that is as new as it is.
int check_image(bool is_ptx, int version, int target) {
  if (is_ptx && version > driver_version) {
    return refuse(UnsupportedPtxVersion, "the PTX is newer than the driver");
  }
  if (version / 1000 > driver_version / 1000) {
    return refuse(InvalidImage, "the machine code is newer than the driver");
  }
  if (target > architecture || (!is_ptx && target / 10 != architecture / 10)) {
    return refuse(NoBinaryForGpu, "the kernels are for another architecture");
  }
  return Success;
}

// ---- Graphs

/// CUDA_KERNEL_NODE_PARAMS_v1.
struct NodeParameters {
  const Kernel* kernel;
  unsigned blocks[3], threads[3], shared;
  void** arguments;
  void** extra;
};

/// It has its own copy of the arguments.
struct Node {
  explicit Node(const NodeParameters& given)
      : kernel(given.kernel),
        grid{given.blocks[0], given.threads[0], given.shared},
        arguments(kernel->argument_count) {
    for (std::size_t position = 0; position < arguments.size(); ++position) {
      std::memcpy(&arguments[position], given.arguments[position],
                  kernel->argument_sizes[position]);
    }
  }

  const Kernel* kernel;
  Grid grid;
  std::vector<std::uint64_t> arguments;
};

/// A chain of kernels. The handle of a node is its place in the chain, from 1.
using Graph = std::vector<Node>;

int add_node(std::uintptr_t* node, Graph& graph, const std::uintptr_t* earlier, std::size_t count,
             const NodeParameters& parameters) {
  if (graph.empty() ? count != 0 : count != 1 || *earlier != graph.size()) {
    return refuse(InvalidValue, "the kernels of this graph could run in any order");
  }
  graph.emplace_back(parameters);
  return give(node, graph.size());
}

int replay(Graph& graph) {
  counts::note_submission(true);
  for (Node& node : graph) {
    std::vector<void*> addresses;
    for (std::uint64_t& argument : node.arguments) {
      addresses.push_back(&argument);
    }
    if (const int status = launch(*node.kernel, node.grid, addresses.data())) {
      return status;
    }
  }
  return Success;
}

}  // namespace

const Model model = {.warp = 32, .shared_memory = 48 << 10, .check_image = check_image};

extern "C" {

// clang-format off
int cuInit(unsigned) { return Success; }
int cuDriverGetVersion(int* version) { return give(version, driver_version); }
int cuGetErrorString(int code, const char** text) { return give(text, code == InvalidContext ? "the primary context is not current" : last_fault()); }
int cuDeviceGetCount(int* count) { return give(count, 1); }
int cuDeviceGet(int* device, int index) { return give(device, index); }
int cuDeviceGetName(char* name, int size, int) { std::strncpy(name, "Simulator", size); return Success; }
int cuDeviceTotalMem_v2(std::size_t* bytes, int) { return give(bytes, device_memory()); }
int cuDevicePrimaryCtxRetain(void** context, int) { return give(context, &primary_context); }
int cuDevicePrimaryCtxRelease_v2(int) { return Success; }
int cuCtxGetCurrent(void** context) { return give(context, current_context()); }
int cuCtxPushCurrent_v2(void* context) { return context != nullptr && context_count < std::ssize(contexts) ? give(&contexts[context_count++], context) : InvalidValue; }
int cuCtxPopCurrent_v2(void** context) { return context_count > 0 ? give(context, contexts[--context_count]) : InvalidContext; }
int cuCtxCreate_v2(void** context, unsigned, int) { return cuCtxPushCurrent_v2(*context = new char); }
int cuCtxSynchronize() { counts::note_wait_for_all_streams(); return in_context(wait); }
int cuStreamCreate(void** stream, unsigned) { return give(stream, new char); }
int cuStreamSynchronize(void*) { return in_context(wait); }

int cuModuleLoadData(void** module, const char* image) { return in_context([&] { return load_module(module, image); }); }
int cuModuleUnload(void* module) { return in_context([&] { return unload_module(module); }); }
int cuModuleGetFunction(void** function, void* module, const char* name) { return find_kernel(function, module, name); }

int cuMemAlloc_v2(void** buffer, std::size_t bytes) { return in_context([&] { return allocate(buffer, bytes); }); }
int cuMemFree_v2(void* buffer) { return in_context([&] { return release(buffer); }); }
int cuMemHostAlloc(char** memory, std::size_t bytes, unsigned) { return in_context([&] { return give(memory, new char[bytes]); }); }
int cuMemFreeHost(const char* memory) { return in_context([&] { wait(); delete[] memory; return Success; }); }
int cuMemsetD8Async(void* to, unsigned char byte, std::size_t bytes, void*) { return in_context([&] { return queue_fill(to, byte, bytes); }); }
int cuMemcpyDtoDAsync_v2(void* to, const void* from, std::size_t bytes, void*) { return in_context([&] { return queue_copy(to, from, bytes); }); }
int cuMemcpyHtoDAsync_v2(void* to, const void* from, std::size_t bytes, void* stream) { return cuMemcpyDtoDAsync_v2(to, from, bytes, stream); }
int cuMemcpyDtoHAsync_v2(void* to, const void* from, std::size_t bytes, void* stream) { return cuMemcpyDtoDAsync_v2(to, from, bytes, stream); }
int cuMemcpyHtoD_v2(void* to, const void* from, std::size_t bytes) { return in_context([&] { return queue_copy(to, from, bytes) + wait(); }); }
int cuMemcpyDtoH_v2(void* to, const void* from, std::size_t bytes) { return cuMemcpyHtoD_v2(to, from, bytes); }

int cuGraphCreate(Graph** graph, unsigned) { return give(graph, new Graph()); }
int cuGraphDestroy(const Graph* graph) { delete graph; return Success; }
int cuGraphExecDestroy(const Graph* graph) { return cuGraphDestroy(graph); }
int cuGraphAddKernelNode(std::uintptr_t* node, Graph* graph, const std::uintptr_t* earlier, std::size_t count, const NodeParameters* parameters) { return in_context([&] { return add_node(node, *graph, earlier, count, *parameters); }); }
int cuGraphInstantiateWithFlags(Graph** executable, const Graph* graph, unsigned long long) { return in_context([&] { return give(executable, new Graph(*graph)); }); }
int cuGraphExecKernelNodeSetParams(Graph* executable, std::uintptr_t node, const NodeParameters* parameters) { return in_context([&] { return give(&executable->at(node - 1), Node(*parameters)); }); }
int cuGraphLaunch(Graph* executable, void*) { return in_context([&] { return replay(*executable); }); }
// clang-format on

/// Replaces the top of the stack, or for null, pops it.
int cuCtxSetCurrent(void* context) {
  context_count -= context_count > 0 ? 1 : 0;
  return context != nullptr ? cuCtxPushCurrent_v2(context) : Success;
}

int cuDeviceGetAttribute(int* value, int attribute, int /*device*/) {
  switch (attribute) {
    case 1: return give(value, most_threads);
    case 8: return give(value, static_cast<int>(model.shared_memory));
    case 10: return give(value, static_cast<int>(model.warp));
    case 16: return give(value, multiprocessors);
    case 39: return give(value, threads_per_multiprocessor);
    case 75: return give(value, architecture / 10);
    case 76: return give(value, architecture % 10);
    default: return InvalidValue;
  }
}

int cuLaunchKernel(const Kernel* kernel, unsigned blocks, unsigned /*y*/, unsigned /*z*/,
                   unsigned threads, unsigned /*y*/, unsigned /*z*/, unsigned shared,
                   void* /*stream*/, void** arguments, void** /*extra*/) {
  counts::note_submission(false);
  return in_context([&] { return launch(*kernel, {blocks, threads, shared}, arguments); });
}
}

}  // namespace simulator
