// The simulated device, on which the stand-ins for CUDA's driver and HIP's run-time library are
// built. These variables of the environment describe another machine:
//
//     SIMULATED_MEMORY=4096     the device's memory, in MiB
//     SIMULATED_COUNTS=FILE     where to add what counts.h counts, as each module is unloaded
#pragma once

#include <cstdint>
#include <functional>

#include "fibers.h"
#include "image.h"

namespace simulator {

/// Both vendors use these numbers.
enum Status : std::uint16_t {
  Success = 0,
  InvalidValue = 1,
  OutOfMemory = 2,
  InvalidDevice = 101,
  InvalidImage = 200,
  InvalidContext = 201,
  NoBinaryForGpu = 209,
  UnsupportedPtxVersion = 222,
  LaunchFailed = 719,
};

// Blocks are as large as a real device's. There are few multiprocessors, so that modest tests
// already need several trips in each block.
constexpr int most_threads = 1024;
constexpr int multiprocessors = 3;
constexpr int threads_per_multiprocessor = 512;

/// What differs between the vendors. Each library defines it.
struct Model {
  unsigned warp;
  std::size_t shared_memory;
  /// Says whether the device can run kernels whose image has this header.
  int (*check_image)(bool is_text, int version, int architecture);
};
extern const Model model;

std::size_t device_memory();
/// Gives the status, and makes `fault` what `last_fault` gives.
int refuse(Status status, const char* fault);
const char* last_fault();

/// Copies are as late as they may be: they happen when the host waits, or launches a kernel.
int queue(std::function<void()> work);
int queue_copy(void* to, const void* from, std::size_t bytes);
int queue_fill(void* to, unsigned char byte, std::size_t bytes);
int wait();

int allocate(void** buffer, std::size_t bytes);
int release(void* buffer);

int load_module(void** module, const char* image);
int unload_module(void* module);
int find_kernel(void** function, void* module, const char* name);
int launch(const Kernel& kernel, Grid grid, void** arguments);

}  // namespace simulator
