#version 460
// Each kernel is a shader of its own: define RD_KERNEL_ and its name to choose one. The host also
// defines these, for its device:
//
//     RD_BLOCK_SIZE                       the usual threads in a block
//     RD_STORES_BYTES, RD_STORES_SHORTS   whether it can store 8 or 16 bits to main memory
//     RD_KEEPS_SPECIAL_32, _64            whether it can honour infinities, NaNs and the sign of zero
//     RD_KEEPS_SUBNORMAL                  whether it can keep subnormal numbers
//     RD_ON_LAVAPIPE                      whether it is Mesa's driver for processors
//
// A narrow integer or an f16 is held in 32 bits, extended as its sign asks. A block of main memory is
// its address.
#extension GL_EXT_buffer_reference2 : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_shader_16bit_storage : require
#extension GL_EXT_shader_8bit_storage : require
#extension GL_EXT_shader_atomic_int64 : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#extension GL_EXT_spirv_intrinsics : require
#extension GL_KHR_shader_subgroup_basic : require

#ifndef RD_BLOCK_SIZE
#define RD_BLOCK_SIZE 256
#endif
#ifdef RD_EMULATE_NARROW_STORES
#undef RD_STORES_BYTES
#undef RD_STORES_SHORTS
#endif

// In a small block, a thread's share of the work has too many trips to unroll.
#if RD_BLOCK_SIZE < 64
#define RD_UNROLL_SHARE
#else
#define RD_UNROLL_SHARE [[unroll]]
#endif

// The execution modes SignedZeroInfNanPreserve and DenormPreserve, with their capabilities.
#define RD_KEEP_SPECIAL(bits) spirv_execution_mode(capabilities = [4466], 4461, bits);
#define RD_KEEP_SUBNORMAL(bits) spirv_execution_mode(capabilities = [4464], 4459, bits);

layout(local_size_x_id = 0) in;
layout(constant_id = 1) const uint RD_POOL_BYTES = 8;

// An array that is laid out in memory has elements of a type of its own. Otherwise glslang would give
// its layout to a kernel's array of the same length, which may not have one.
struct Argument { uint64_t word; };
struct Reported { int64_t word; };
struct Lock { uint word; };

// runtime/vulkan/commands.h describes the arguments. The first four are those of `rd_launch`.
layout(push_constant) uniform Pushed { Argument arguments[16]; };
layout(buffer_reference, std430, buffer_reference_align = 8) readonly buffer Others { uint64_t arguments[]; };
#define RD_PUSHED(number) arguments[number].word
#define RD_OTHER(number) Others(RD_PUSHED(15)).arguments[number - 15]

// This is the `rd_status` of runtime/gpu/status.h.
layout(buffer_reference, std430, buffer_reference_align = 8) coherent buffer Status {
  uint failure;
  uint zero;
  Reported values[30];
  Lock locks[4096];
};
Status status;
#define RD_START status = Status(RD_PUSHED(0))
#define RD_HEAP RD_PUSHED(1)
#define RD_SLOTS int64_t(RD_PUSHED(2))
#define RD_BLOCK int64_t(uint(RD_PUSHED(3)) + gl_WorkGroupID.x)
#define RD_BLOCKS int64_t(RD_PUSHED(3) >> 32)
#define RD_LANE int(gl_LocalInvocationID.x)
#define RD_LAUNCHED int(gl_WorkGroupSize.x)

// Where all of a subgroup's threads have the same address, lavapipe loads from it even if none of them
// has come there, and the address is nonsense. So this adds a zero that seems to differ between them.
#if defined(RD_ON_LAVAPIPE) && RD_ON_LAVAPIPE
#define RD_LOADED(block) (block + (uint64_t(gl_SubgroupInvocationID) & RD_PUSHED(2) >> 63))
#else
#define RD_LOADED(block) block
#endif
