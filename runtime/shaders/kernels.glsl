// Memory, and the intrinsics of kernels, as runtime/gpu/device.h and status.h describe them.
// src/print/shader_library.h describes the form of these files.

// RD_COHERENT is defined by each kernel. It is `coherent` if threads read what others have written.
layout(buffer_reference, std430, buffer_reference_align = BYTES) RD_COHERENT buffer rd_place_any { T value; };

T rd_load_any(uint64_t block, int64_t index) {
  return rd_place_T(RD_LOADED(block) + uint64_t(index) * BYTES).value;
}

void rd_store_any(uint64_t block, int64_t index, T value) {
  rd_place_T(block + uint64_t(index) * BYTES).value = value;
}

#if defined(RD_STORES_BYTES) && RD_STORES_BYTES
layout(buffer_reference, std430, buffer_reference_align = 1) RD_COHERENT buffer rd_place_u8 { uint8_t value; };
#endif

#if defined(RD_STORES_SHORTS) && RD_STORES_SHORTS
layout(buffer_reference, std430, buffer_reference_align = 2) RD_COHERENT buffer rd_place_u16 { uint16_t value; };
#endif

// Without narrow stores, a thread changes its part of a word while others may change theirs.
void rd_store_in_word(uint64_t address, uint mask, uint value) {
  const uint shift = uint(address) % 4u * 8u;
  rd_place_u32 word = rd_place_u32(address & ~3ul);
  atomicAnd(word.value, ~(mask << shift));
  atomicOr(word.value, (value & mask) << shift);
}

uint rd_load_from_word(uint64_t address) {
  return rd_place_u32(address & ~3ul).value >> uint(address) % 4u * 8u;
}

T rd_load_narrow(uint64_t block, int64_t index) {
  const uint64_t address = RD_LOADED(block) + uint64_t(index) * BYTES;
#if BYTES == 1 && defined(RD_STORES_BYTES) && RD_STORES_BYTES
  return rd_wrap_T(T(uint(rd_place_u8(address).value)));
#elif BYTES == 2 && defined(RD_STORES_SHORTS) && RD_STORES_SHORTS
  return rd_wrap_T(T(uint(rd_place_u16(address).value)));
#else
  return rd_wrap_T(T(rd_load_from_word(address)));
#endif
}

void rd_store_narrow(uint64_t block, int64_t index, T value) {
  const uint64_t address = block + uint64_t(index) * BYTES;
#if BYTES == 1 && defined(RD_STORES_BYTES) && RD_STORES_BYTES
  rd_place_u8(address).value = uint8_t(uint(value));
#elif BYTES == 2 && defined(RD_STORES_SHORTS) && RD_STORES_SHORTS
  rd_place_u16(address).value = uint16_t(uint(value));
#else
  rd_store_in_word(address, (1u << BITS) - 1u, uint(value));
#endif
}

bool rd_load_bool(uint64_t block, int64_t index) { return rd_load_u8(block, index) != 0u; }

void rd_store_bool(uint64_t block, int64_t index, bool value) { rd_store_u8(block, index, uint(value)); }

// GLSL refuses a constant index outside its array, even in code that never runs. The result of a call
// does not count as constant.
int rd_index(int index) { return index; }

void rd_barrier() {
  groupMemoryBarrier();
  barrier();
}

// The index is not negative, and the size is positive.
int64_t rd_divide_index(int64_t index, int64_t size) {
#if defined(RD_ON_LAVAPIPE) && RD_ON_LAVAPIPE
  // lavapipe divides a lane at a time, and on both sides of a short branch, but finds this
  // reciprocal once for all lanes. The estimate is at most one too small.
  const int64_t estimate = int64_t(rd_mul_hi_u64(uint64_t(index), ~0ul / uint64_t(size)));
  return estimate + int64_t(index - estimate * size >= size);
#else
  // Most indices fit in 32 bits, where division is several times faster.
  if ((index | size) >> 32 == 0) return int64_t(uint(index) / uint(size));
  return index / size;
#endif
}

bool rd_nothing_failed() { return status.failure == 0u; }

bool rd_has_failed() { return atomicOr(status.failure, 0u) != 0u; }

bool rd_claim_failure(int64_t check) { return atomicCompSwap(status.failure, 0u, uint(check)) == 0u; }

void rd_report_value(int64_t position, int64_t value) { status.values[int(position)].word = value; }

void rd_ask_for_slots(int64_t needed) {
  if (rd_claim_failure(0xffffffffl)) rd_report_value(0, needed);
}

bool rd_try_lock(int64_t place) {
  const bool taken = atomicCompSwap(status.locks[int(place & 4095)].word, 0u, 1u) == 0u;
  memoryBarrier();
  return taken;
}

void rd_release_lock(int64_t place) {
  memoryBarrier();
  atomicExchange(status.locks[int(place & 4095)].word, 0u);
}

bool rd_tries_again(bool had_lock) { return uint(had_lock) == atomicOr(status.zero, 0u); }

// It sizes arrays, so it must be constant.
#define rd_most_items(bytes, threads) (24576 / int((bytes) * (threads)) >= 15 ? 15 : max(24576 / int((bytes) * (threads)) - 1, 0) / 2 * 2 + 1)

int64_t rd_elements(int64_t count, int64_t size) {
  const uint64_t product = uint64_t(count) * uint64_t(size);
  return rd_mul_hi_u64(uint64_t(count), uint64_t(size)) != 0ul || product > 1ul << 56 ? 1l << 56 : int64_t(product);
}

int64_t rd_pool_bytes(int64_t count, int64_t element_size) {
  return count < 1l << 56 ? (count * element_size + 7) / 8 * 8 : 0l;
}
