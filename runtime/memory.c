// The allocator. Each worker caches the blocks it has taken from the system, so no lock is needed.
#pragma once

#include <sys/mman.h>

#include "errors.c"

enum { RD_HUGE_PAGE = 2 << 20 };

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

RD_PRIVATE rd_block* rd_new_block(rd_worker* worker, uint64_t capacity) {
  void* memory = NULL;
  if (capacity >= RD_HUGE_PAGE) {
    memory = capacity < SIZE_MAX / 2 ? rd_map_block(worker, capacity) : NULL;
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
    block->link = &worker->known;
    block->next_known = worker->known;
    if (worker->known) {
      worker->known->link = &block->next_known;
    }
    worker->known = block;
  }
  return block;
}

RD_PRIVATE void rd_delete_block(rd_block* block) {
  rd_detach_buffer(block);
  *block->link = block->next_known;
  if (block->next_known) {
    block->next_known->link = block->link;
  }
  if (block->capacity >= RD_HUGE_PAGE) {
    const size_t length = block->offset + RD_HEADER_BYTES + block->capacity;
    munmap((char*)block - block->offset, (length + 0xFFFF) & ~(size_t)0xFFFF);
  } else {
    free(block);
  }
}

// Returns the large blocks that were released longest ago, until the cache holds at most `bytes`.
RD_PRIVATE void rd_trim_cache(rd_worker* worker, size_t bytes) {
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
  return block;
}

RD_PRIVATE rd_block* rd_allocate_large(rd_worker* worker, uint64_t bytes) {
  rd_block* block = rd_take_cached(worker, bytes);
  if (!block && bytes < SIZE_MAX / 4) {
    // Rounding up lets an array that keeps growing reuse its blocks, and untouched pages are free.
    const size_t step = (size_t)1 << (59 - __builtin_clzll(bytes));
    const size_t capacity = (bytes + step - 1) / step * step;
    // The cache may add half to the most that has been in use, and a little for small programs.
    const size_t live = worker->live_bytes + capacity;
    const size_t peak = live > worker->peak_bytes ? live : worker->peak_bytes;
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

RD_API rd_block* rd_allocate_slowly(rd_worker* worker, uint64_t bytes) {
  rd_block* block = bytes > RD_SMALL_BYTES
                        ? rd_allocate_large(worker, bytes)
                        : rd_new_block(worker, (uint64_t)64 << rd_size_class(bytes));
  if (!block) {
    rd_out_of_memory(worker, bytes);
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
}

RD_PRIVATE void rd_clear_cache(rd_worker* worker) {
  rd_trim_cache(worker, 0);
  for (int size_class = 0; size_class < RD_SMALL_CLASSES; size_class++) {
    for (rd_block* block; (block = worker->free[size_class]);) {
      worker->free[size_class] = block->next_free;
      rd_delete_block(block);
    }
  }
}

// After an error, releases what the abandoned code held.
RD_PRIVATE void rd_reclaim(rd_worker* worker) {
  for (rd_block* block = worker->known; block; block = block->next_known) {
    if (block->references > 0 && !block->exported) {
      block->references = 1;
      rd_release(block);
    }
  }
}

RD_API void* rd_pile_extend(rd_worker* worker, rd_pile* pile, uint64_t bytes) {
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

RD_API rd_block* rd_pile_join(rd_worker* worker, rd_pile* piles, int64_t count, size_t stride) {
  if (count == 1 && piles->block) {
    return piles->block;
  }
  uint64_t size = 0;
  for (int64_t index = 0; index < count; index++) {
    size += ((rd_pile*)((char*)piles + (size_t)index * stride))->size;
  }
  rd_block* whole = rd_allocate(worker, size);
  char* end = rd_data(whole);
  for (int64_t index = 0; index < count; index++) {
    rd_pile* pile = (rd_pile*)((char*)piles + (size_t)index * stride);
    if (pile->block) {
      rd_copy_bytes(worker, end, rd_data(pile->block), pile->size);
      end += pile->size;
      rd_release(pile->block);
    }
  }
  return whole;
}
