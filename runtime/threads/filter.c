// Memory for filters, which learn the size of their result only as they make it. A filter starts
// with room for all its rows only if that is cheap, and gives back what it does not use.
#pragma once

#include "runtime/threads/copy.c"

// Tests lower it, so that small filters run out of room.
#ifndef RD_FIRST_ROOM
#define RD_FIRST_ROOM (64 << 20)
#endif

// Gives room for `most` bytes, up to RD_FIRST_ROOM or the size of the largest cached block. A
// cached block costs nothing, and lets a filter that is run again start large enough.
RD_API rd_block* rd_first_room(rd_worker* worker, uint64_t most) {
  uint64_t affordable = RD_FIRST_ROOM;
  for (rd_block* block = worker->free_large; block && affordable < most; block = block->next_free) {
    affordable = rd_max_u64(affordable, block->capacity);
  }
  return rd_allocate(worker, rd_min_u64(most, affordable));
}

RD_API rd_block* rd_move_rows(rd_worker* worker, rd_block* room, uint64_t used, uint64_t bytes) {
  rd_block* other = rd_allocate(worker, bytes);
  rd_copy_bytes(worker, rd_data(other), rd_data(room), used);
  rd_release(room);
  return other;
}

RD_API void rd_hand_in_rows(rd_worker* worker, rd_slot* slots, int64_t number, int64_t chunks,
                            rd_block* whole, uint64_t offset, rd_block* own, uint64_t bytes) {
  if (chunks == 1) {
    slots[number].pile.block = own;
    return;
  }
  if (offset + bytes <= whole->capacity) {
    rd_copy_bytes(worker, (char*)rd_data(whole) + offset, rd_data(own), bytes);
  } else if (bytes > 0) {
    memcpy(rd_extend_pile(worker, slots, number, bytes), rd_data(own), bytes);
  }
  rd_release(own);
}

// Later chunks have greater offsets, so the rows that did not fit are the end of the result.
RD_API rd_block* rd_gather_rows(rd_worker* worker, const rd_slot* slots, int64_t first,
                                int64_t chunks, int64_t stride, rd_block* whole, uint64_t bytes) {
  slots += first;
  if (chunks == 1) {
    return slots->pile.block;
  }
  if (bytes <= whole->capacity) {
    return whole;
  }
  uint64_t offset = bytes;
  for (int64_t chunk = 0; chunk < chunks; chunk++) {
    offset -= slots[chunk * stride].pile.size;
  }
  whole = rd_move_rows(worker, whole, offset, bytes);
  for (int64_t chunk = 0; chunk < chunks; chunk++) {
    const rd_pile left_over = slots[chunk * stride].pile;
    if (left_over.block) {
      memcpy((char*)rd_data(whole) + offset, rd_data(left_over.block), left_over.size);
      offset += left_over.size;
      rd_release(left_over.block);
    }
  }
  // The threads would otherwise keep a second copy's worth of small blocks.
  for (int index = 0; index < worker->context->worker_count; index++) {
    rd_clear_cache(&worker->context->workers[index]);
  }
  return whole;
}
