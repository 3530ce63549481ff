// The options that executables and servers have on a GPU. Comes before command_line.c.
#pragma once

#include "runtime/core/context.h"

#ifdef RD_CUDA
#define RD_SOURCE_NAME "cuda"
#define RD_BINARY_NAME "ptx"
#define RD_COMPILER_OPTION "nvrtc-option"
#elif defined(RD_HIP)
#define RD_SOURCE_NAME "hip"
#define RD_BINARY_NAME "hip-binary"
#define RD_COMPILER_OPTION "build-option"
#elif defined(RD_SPIRV)
#define RD_SOURCE_NAME "glsl"
#define RD_BINARY_NAME "spirv"
#define RD_COMPILER_OPTION "build-option"
#else
#define RD_SOURCE_NAME "opencl"
#define RD_BINARY_NAME "opencl-binary"
#define RD_COMPILER_OPTION "build-option"
#endif

enum {
  RD_BLOCK_SIZE_OPTION = 512,
  RD_BLOCKS_OPTION,
  RD_THRESHOLD_OPTION,
  RD_TILE_OPTION,
  RD_LIST_DEVICES,
  RD_BUILD_OPTION,
  RD_DUMP_SOURCE,
  RD_LOAD_SOURCE,
  RD_DUMP_BINARY,
  RD_LOAD_BINARY
};

enum { RD_DEVICE_OPTION_COUNT = 16 };

// clang-format off
#define RD_DEVICE_OPTIONS \
  {'d', "device", "NAME", "Use the first device whose name contains this, or with #k the k-th."}, \
  {'p', "platform", "NAME", "Choose an OpenCL platform in the same way."}, \
  {RD_LIST_DEVICES, "list-devices", NULL, "List the devices."}, \
  {RD_BLOCK_SIZE_OPTION, "default-thread-block-size", "NUMBER", "Threads in a block."}, \
  {RD_BLOCK_SIZE_OPTION, "default-group-size", "NUMBER", "The same."}, \
  {RD_BLOCKS_OPTION, "default-num-thread-blocks", "NUMBER", "Blocks that fill the device."}, \
  {RD_BLOCKS_OPTION, "default-grid-size", "NUMBER", "The same."}, \
  {RD_BLOCKS_OPTION, "default-num-groups", "NUMBER", "The same."}, \
  {RD_THRESHOLD_OPTION, "default-threshold", "NUMBER", "Threads from which inner work is sequential."}, \
  {RD_TILE_OPTION, "default-tile-size", "NUMBER", "Accepted for compatibility."}, \
  {RD_TILE_OPTION, "unified-memory", "NUMBER", "The same."}, \
  {RD_BUILD_OPTION, RD_COMPILER_OPTION, "OPTION", "Pass this to the kernel compiler."}, \
  {RD_DUMP_SOURCE, "dump-" RD_SOURCE_NAME, "FILE", "Write the kernels' source, and stop."}, \
  {RD_LOAD_SOURCE, "load-" RD_SOURCE_NAME, "FILE", "Take the kernels' source from this file."}, \
  {RD_DUMP_BINARY, "dump-" RD_BINARY_NAME, "FILE", "Write the compiled kernels, and stop."}, \
  {RD_LOAD_BINARY, "load-" RD_BINARY_NAME, "FILE", "Take the compiled kernels from this file."},
// clang-format on

// Applies an option, or gives false if it is not one of these.
RD_PRIVATE bool rd_apply_device_option(struct futhark_context_config* config, int code);
