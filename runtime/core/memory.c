// The allocator. Each worker keeps the blocks that it has taken from the system for reuse, so no
// lock is needed.
//
// A small block comes from the free list of its size class, inline in generated code (core.h). A
// large block is the best fit from a cache of released ones, whose total size is bounded. After an
// error, `rd_reclaim` frees every block that has not been *exported* to the API or as a constant.
#pragma once

#include <sys/mman.h>

#include "runtime/core/errors.c"

enum { RD_HUGE_PAGE = 2 << 20 };

RD_PRIVATE void rd_link_block(rd_block* block, rd_block** list) {
  block->link = list;
  block->next_known = *list;
  if (*list) {
    (*list)->link = &block->next_known;
  }
  *list = block;
}

RD_PRIVATE void rd_unlink_block(rd_block* block) {
  *block->link = block->next_known;
  if (block->next_known) {
    block->next_known->link = block->link;
  }
}

// `list` is the `known` or the `shelved` of the block's owner.
RD_PRIVATE void rd_move_block(rd_block* block, rd_block** list) {
  rd_unlink_block(block);
  rd_link_block(block, list);
}

// Whether a block has pages of its own. WebAssembly's memory is one piece, which `malloc` shares
// out.
RD_PRIVATE bool rd_is_mapped(uint64_t capacity RD_UNUSED) {
#ifdef __wasm__
  return false;
#else
  return capacity >= RD_HUGE_PAGE;
#endif
}

// Maps memory that starts at a huge page. Blocks begin at different places in their first page,
// since arrays that are walked together would otherwise compete for the same sets of the cache.
RD_PRIVATE rd_block* rd_map_block(rd_worker* worker, size_t capacity) {
  const size_t offset = ((worker->live_bytes + worker->cached_bytes) / capacity % 13 + 1) * 1344;
  const size_t length = (offset + RD_HEADER_BYTES + capacity + 0xFFFF) & ~(size_t)0xFFFF;
  char* start =
      mmap(NULL, length + RD_HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) {
    return NULL;
  }
  const size_t before = (0 - (uintptr_t)start) % RD_HUGE_PAGE;
  if (before > 0) {
    munmap(start, before);
  }
  munmap(start + before + length, RD_HUGE_PAGE - before);
#ifdef MADV_HUGEPAGE
  madvise(start + before, length, MADV_HUGEPAGE);
#endif
  rd_block* block = (rd_block*)(start + before + offset);
  block->offset = (uint32_t)offset;
  return block;
}

// Takes a block from the system, or gives null. The caller sets its count of references.
RD_PRIVATE rd_block* rd_new_block(rd_worker* worker, uint64_t capacity) {
  void* memory = NULL;
  if (capacity >= SIZE_MAX / 2) {
    return NULL;
  }
  if (rd_is_mapped(capacity)) {
    memory = rd_map_block(worker, capacity);
  } else if (posix_memalign(&memory, 64, RD_HEADER_BYTES + capacity) != 0) {
    memory = NULL;
  }
  rd_block* block = memory;
  if (block) {
    block->capacity = capacity;
    block->owner = worker;
    block->home = capacity <= RD_SMALL_BYTES ? &worker->free[rd_size_class(capacity)] : NULL;
    block->exported = false;
#ifdef RD_GPU
    block->buffer = 0;
#endif
    worker->small_bytes += block->home ? capacity : 0;
    rd_link_block(block, &worker->known);
  }
  return block;
}

RD_PRIVATE void rd_delete_block(rd_block* block) {
  rd_detach_buffer(block);
  rd_unlink_block(block);
  block->owner->small_bytes -= block->home ? block->capacity : 0;
  if (rd_is_mapped(block->capacity)) {
    const size_t length = block->offset + RD_HEADER_BYTES + block->capacity;
    munmap((char*)block - block->offset, (length + 0xFFFF) & ~(size_t)0xFFFF);
  } else {
    free(block);
  }
}

// Returns the large blocks that were released longest ago to the system, until the cache holds at
// most `bytes`.
RD_PRIVATE void rd_trim_cache(rd_worker* worker, uint64_t bytes) {
  worker->cached_bytes = 0;
  for (rd_block** link = &worker->free_large; *link;) {
    rd_block* block = *link;
    if (worker->cached_bytes + block->capacity <= bytes) {
      worker->cached_bytes += block->capacity;
      link = &block->next_free;
    } else {
      *link = block->next_free;
      rd_delete_block(block);
    }
  }
}

// The best fit among the cached large blocks, unless it would waste most of itself.
RD_PRIVATE rd_block* rd_take_cached(rd_worker* worker, uint64_t bytes) {
  rd_block** best = NULL;
  for (rd_block** link = &worker->free_large; *link; link = &(*link)->next_free) {
    const size_t capacity = (*link)->capacity;
    if (capacity >= bytes && capacity / 4 <= bytes && (!best || capacity < (*best)->capacity)) {
      best = link;
      if (capacity - bytes <= bytes / 8) {
        break;
      }
    }
  }
  if (!best) {
    return NULL;
  }
  rd_block* block = *best;
  *best = block->next_free;
  worker->cached_bytes -= block->capacity;
  rd_move_block(block, &worker->known);
  return block;
}

RD_PRIVATE rd_block* rd_allocate_large(rd_worker* worker, uint64_t bytes) {
  rd_block* block = rd_take_cached(worker, bytes);
  if (!block && bytes < SIZE_MAX / 2) {
    // Rounding up lets an array that keeps growing reuse its blocks. It costs little, since pages
    // that are never touched take no memory.
    const size_t step = (size_t)1 << (59 - __builtin_clzll(bytes));
    const size_t capacity = (bytes + step - 1) / step * step;
    // Live and cached blocks together may take 1.5 times the peak of live ones, and 4 MiB more.
    const uint64_t live = (uint64_t)worker->live_bytes + capacity;
    const uint64_t peak = rd_max_u64(live, worker->peak_bytes);
    rd_trim_cache(worker, peak + peak / 2 - live + (4 << 20));
    if (!(block = rd_new_block(worker, capacity))) {
      rd_trim_cache(worker, 0);
      block = rd_new_block(worker, capacity);
    }
  }
  if (block && (worker->live_bytes += block->capacity) > worker->peak_bytes) {
    worker->peak_bytes = worker->live_bytes;
  }
  return block;
}

RD_PRIVATE rd_block* rd_allocate_small(rd_worker* worker, int size_class) {
  rd_block* block = worker->spare[size_class];
  if (!block) {
    return rd_new_block(worker, (uint64_t)64 << size_class);
  }
  worker->spare[size_class] = block->next_free;
  rd_move_block(block, &worker->known);
  return block;
}

RD_API rd_block* rd_allocate_slowly(rd_worker* worker, uint64_t bytes) {
  rd_block* block = bytes > RD_SMALL_BYTES ? rd_allocate_large(worker, bytes)
                                           : rd_allocate_small(worker, rd_size_class(bytes));
  if (!block) {
    rd_out_of_memory(worker, bytes);
  }
  // A small block is made only when all of its size class are in use. So the total grows only here,
  // and the fast path need not update the peak.
  if (worker->live_bytes + worker->small_bytes > worker->most_bytes) {
    worker->most_bytes = worker->live_bytes + worker->small_bytes;
  }
  block->references = 1;
  return block;
}

RD_API void rd_release_large(rd_block* block) {
  rd_worker* worker = block->owner;
  worker->live_bytes -= block->capacity;
  worker->cached_bytes += block->capacity;
  block->next_free = worker->free_large;
  worker->free_large = block;
  rd_move_block(block, &worker->shelved);
}

// Frees a block whatever its count of references. It is shelved, so later errors do not visit it.
RD_PRIVATE void rd_retire(rd_block* block) {
  block->references = 0;
  block->exported = false;
  if (!block->home) {
    rd_release_large(block);
    return;
  }
  rd_block** spare = &block->owner->spare[rd_size_class(block->capacity)];
  block->next_free = *spare;
  *spare = block;
  rd_move_block(block, &block->owner->shelved);
}

// Makes a block survive errors, until its last holder gives it up.
RD_PRIVATE void rd_export(rd_block* block) {
  if (!block->exported) {
    block->exported = true;
    rd_move_block(block, &block->owner->shelved);
  }
}

// Whether the block stands for a device buffer of the caller's. It is then from `malloc`, and on no
// worker's list.
RD_PRIVATE bool rd_is_borrowed(const rd_block* block) {
  return !block->link;
}

// Ends one hold on an exported block, which may be null. No call may be running.
RD_PRIVATE void rd_give_up_block(rd_block* block) {
  if (!block || --block->references > 0) {
    return;
  }
  if (rd_is_borrowed(block)) {
    free(block);
  } else {
    rd_retire(block);
  }
}

RD_PRIVATE void rd_delete_free_blocks(rd_block** list) {
  for (rd_block* block; (block = *list);) {
    *list = block->next_free;
    rd_delete_block(block);
  }
}

RD_PRIVATE void rd_clear_cache(rd_worker* worker) {
  rd_trim_cache(worker, 0);
  for (int size_class = 0; size_class < RD_SMALL_CLASSES; size_class++) {
    rd_delete_free_blocks(&worker->free[size_class]);
    rd_delete_free_blocks(&worker->spare[size_class]);
  }
}

RD_PRIVATE void rd_delete_all_blocks(rd_worker* worker) {
  while (worker->known) {
    rd_delete_block(worker->known);
  }
  while (worker->shelved) {
    rd_delete_block(worker->shelved);
  }
}

// After an error, releases what the abandoned code held. The blocks on the free lists are retired
// with them, so the next error sees only what has been allocated since.
RD_PRIVATE void rd_reclaim(rd_worker* worker) {
  memset(worker->free, 0, sizeof worker->free);
  for (rd_block *block = worker->known, *next; block; block = next) {
    next = block->next_known;
    if (!block->exported) {
      rd_retire(block);
    }
  }
}

RD_API void* rd_extend_pile(rd_worker* worker, rd_slot* slots, int64_t number, uint64_t bytes) {
  rd_pile* pile = &slots[number].pile;
  const uint64_t size = bytes > UINT64_MAX / 4 ? bytes : pile->size + bytes;
  if (!pile->block || size > pile->block->capacity) {
    rd_block* larger = rd_allocate(worker, size > 2 * pile->size ? size : 2 * pile->size);
    if (pile->block) {
      memcpy(rd_data(larger), rd_data(pile->block), pile->size);
    }
    rd_release(pile->block);
    pile->block = larger;
  }
  pile->size = size;
  return (char*)rd_data(pile->block) + (size - bytes);
}

RD_API rd_block* rd_join_piles(rd_worker* worker, rd_slot* slots, int64_t first, int64_t count,
                               int64_t stride) {
  if (count == 1 && slots[first].pile.block) {
    return slots[first].pile.block;
  }
  uint64_t size = 0;
  for (int64_t index = 0; index < count; index++) {
    size += slots[first + index * stride].pile.size;
  }
  rd_block* whole = rd_allocate(worker, size);
  char* end = rd_data(whole);
  for (int64_t index = 0; index < count; index++) {
    const rd_pile* pile = &slots[first + index * stride].pile;
    if (pile->block) {
      rd_copy_bytes(worker, end, rd_data(pile->block), pile->size);
      end += pile->size;
      rd_release(pile->block);
    }
  }
  return whole;
}
