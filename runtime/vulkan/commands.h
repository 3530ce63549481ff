// Queues copies and dispatches. They run in order, with a barrier before each, and are submitted in
// batches: when the host waits, or when a batch is full.
#pragma once

#include "runtime/vulkan/memory.h"

enum {
  RD_VULKAN_MOST_COMMANDS = 64,
  RD_VULKAN_STAGING_BYTES = 4 << 20,
  // A shader's arguments have 8 bytes each, and every device can push this many. The last that is
  // pushed is the address of the rest.
  RD_VULKAN_PUSHED_ARGUMENTS = 16,
  // Has the number of a dispatch's first block, and above that how many the whole grid has.
  RD_VULKAN_GRID_ARGUMENT = 3,
  RD_VULKAN_STAGES = RD_VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | RD_VK_PIPELINE_STAGE_TRANSFER_BIT
};

// Makes all that was written so far visible to some stages.
RD_VULKAN void rd_vulkan_barrier(rd_vulkan* vulkan, void* commands, uint32_t stages) {
  const rd_vk_barrier barrier = {RD_VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL,
                                 RD_VK_ACCESS_MEMORY_WRITE_BIT,
                                 RD_VK_ACCESS_MEMORY_READ_BIT | RD_VK_ACCESS_MEMORY_WRITE_BIT};
  vulkan->calls.CmdPipelineBarrier(commands, RD_VULKAN_STAGES, stages, 0, 1, &barrier, 0, NULL, 0,
                                   NULL);
}

// Waits for a batch if it was submitted, delivers what it read, and empties it.
RD_VULKAN void rd_vulkan_retire(rd_vulkan* vulkan, rd_vulkan_batch* batch) {
  if (batch->is_submitted &&
      RD_VK(WaitForFences, vulkan->device, 1, &batch->fence, true, UINT64_MAX)) {
    for (int index = 0; index < batch->read_count; index++) {
      memcpy(batch->reads[index].to, batch->staged + batch->reads[index].from,
             batch->reads[index].bytes);
    }
    RD_VK(ResetFences, vulkan->device, 1, &batch->fence);
  }
  batch->is_submitted = false;
  batch->command_count = batch->read_count = 0;
  batch->staged_bytes = 0;
}

// Submits the current batch, and makes the other current once that has run.
RD_VULKAN void rd_vulkan_submit(rd_vulkan* vulkan) {
  rd_vulkan_batch* batch = &vulkan->batches[vulkan->current];
  if (batch->command_count > 0 && !vulkan->failed_call) {
    rd_vulkan_barrier(vulkan, batch->commands, RD_VK_PIPELINE_STAGE_HOST_BIT);
    const rd_vk_submission submission = {.type = RD_VK_STRUCTURE_TYPE_SUBMIT_INFO,
                                         .commands = {1, &batch->commands}};
    RD_VK(EndCommandBuffer, batch->commands);
    batch->is_submitted = RD_VK(QueueSubmit, vulkan->queue, 1, &submission, batch->fence);
  }
  vulkan->current = 1 - vulkan->current;
  rd_vulkan_retire(vulkan, &vulkan->batches[vulkan->current]);
}

RD_VULKAN void rd_vulkan_wait(rd_vulkan* vulkan) {
  rd_vulkan_submit(vulkan);
  rd_vulkan_retire(vulkan, &vulkan->batches[1 - vulkan->current]);
  if (vulkan->freed_bytes > 0 && !vulkan->failed_call) {
    rd_vulkan_destroy_freed(vulkan);
  }
}

// Gives the batch for one more command, or null after an error. `staged` gets the offset of `bytes`
// for it in the batch's staging memory.
RD_VULKAN rd_vulkan_batch* rd_vulkan_next_command(rd_vulkan* vulkan, size_t bytes, size_t* staged) {
  rd_vulkan_batch* batch = &vulkan->batches[vulkan->current];
  if (batch->command_count == RD_VULKAN_MOST_COMMANDS ||
      batch->read_count == RD_VULKAN_MOST_READS ||
      batch->staged_bytes + bytes > RD_VULKAN_STAGING_BYTES) {
    rd_vulkan_submit(vulkan);
    batch = &vulkan->batches[vulkan->current];
  }
  if (batch->command_count++ == 0) {
    const rd_vk_begin_info begin = {RD_VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, NULL,
                                    RD_VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    RD_VK(BeginCommandBuffer, batch->commands, &begin);
  }
  if (vulkan->failed_call) {
    return NULL;
  }
  rd_vulkan_barrier(vulkan, batch->commands, RD_VULKAN_STAGES);
  *staged = batch->staged_bytes;
  batch->staged_bytes += (bytes + 15) / 16 * 16;
  return batch;
}

// Large buffers that have been freed keep their memory until a wait, so this waits once they are
// many.
RD_VULKAN uint64_t rd_vulkan_allocate(rd_vulkan* vulkan, uint64_t bytes) {
  if (vulkan->freed_bytes > vulkan->traits.memory_bytes / 16) {
    rd_vulkan_wait(vulkan);
  }
  return rd_vulkan_take_buffer(vulkan, bytes);
}

RD_VULKAN void rd_vulkan_record_copy(rd_vulkan* vulkan, const rd_vulkan_batch* batch,
                                     const rd_vulkan_arena* target, uint64_t to,
                                     const rd_vulkan_arena* source, uint64_t from, uint64_t bytes) {
  const rd_vk_copy copy = {from - source->address, to - target->address, bytes};
  vulkan->calls.CmdCopyBuffer(batch->commands, source->buffer, target->buffer, 1, &copy);
}

// The rest take addresses within the buffers of `rd_vulkan_allocate`, and at least one byte.

RD_VULKAN void rd_vulkan_copy(rd_vulkan* vulkan, uint64_t to, uint64_t from, uint64_t bytes) {
  size_t unused;
  const rd_vulkan_batch* batch = rd_vulkan_next_command(vulkan, 0, &unused);
  if (batch) {
    rd_vulkan_record_copy(vulkan, batch, rd_vulkan_arena_of(vulkan, to, bytes), to,
                          rd_vulkan_arena_of(vulkan, from, bytes), from, bytes);
  }
}

// It may clear up to three more bytes, which end a word.
RD_VULKAN void rd_vulkan_clear(rd_vulkan* vulkan, uint64_t address, uint64_t bytes) {
  size_t unused;
  const rd_vulkan_batch* batch = rd_vulkan_next_command(vulkan, 0, &unused);
  const rd_vulkan_arena* arena = rd_vulkan_arena_of(vulkan, address, bytes);
  if (batch) {
    vulkan->calls.CmdFillBuffer(batch->commands, arena->buffer, address - arena->address,
                                (bytes + 3) / 4 * 4, 0);
  }
}

// Moves data between the host and the device, in parts that fit a batch. What is read has arrived
// by the end of the next wait.
RD_VULKAN void rd_vulkan_transfer(rd_vulkan* vulkan, uint64_t address, void* data, size_t bytes,
                                  bool to_device) {
  const size_t most = RD_VULKAN_STAGING_BYTES;
  for (size_t done = 0, staged; done < bytes; done += most) {
    const size_t part = bytes - done < most ? bytes - done : most;
    rd_vulkan_batch* batch = rd_vulkan_next_command(vulkan, part, &staged);
    if (!batch) {
      return;
    }
    const rd_vulkan_arena* arena = rd_vulkan_arena_of(vulkan, address, bytes);
    const uint64_t stage = batch->staging.address + staged;
    if (to_device) {
      memcpy(batch->staged + staged, (char*)data + done, part);
      rd_vulkan_record_copy(vulkan, batch, arena, address + done, &batch->staging, stage, part);
    } else {
      batch->reads[batch->read_count].to = (char*)data + done;
      batch->reads[batch->read_count].from = staged;
      batch->reads[batch->read_count++].bytes = part;
      rd_vulkan_record_copy(vulkan, batch, &batch->staging, stage, arena, address + done, part);
    }
  }
}

// A grid with more blocks than the device allows takes several dispatches.
RD_VULKAN void rd_vulkan_dispatch(rd_vulkan* vulkan, rd_vk_handle pipeline, uint64_t blocks,
                                  const uint64_t* arguments, size_t count) {
  uint64_t pushed[RD_VULKAN_PUSHED_ARGUMENTS] = {0};
  const size_t direct = count < RD_VULKAN_PUSHED_ARGUMENTS ? count : RD_VULKAN_PUSHED_ARGUMENTS - 1;
  const size_t other_bytes = (count - direct) * sizeof *arguments;
  size_t staged;
  const rd_vulkan_batch* batch = rd_vulkan_next_command(vulkan, other_bytes, &staged);
  if (!batch) {
    return;
  }
  memcpy(pushed, arguments, direct * sizeof *arguments);
  memcpy(batch->staged + staged, arguments + direct, other_bytes);
  pushed[RD_VULKAN_PUSHED_ARGUMENTS - 1] = batch->staging.address + staged;
  vulkan->calls.CmdBindPipeline(batch->commands, RD_VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
  const uint64_t most = vulkan->traits.basic.most_blocks[0];
  for (uint64_t first = 0; first < blocks; first += most) {
    pushed[RD_VULKAN_GRID_ARGUMENT] = blocks << 32 | first;
    vulkan->calls.CmdPushConstants(batch->commands, vulkan->layout, RD_VK_SHADER_STAGE_COMPUTE_BIT,
                                   0, sizeof pushed, pushed);
    vulkan->calls.CmdDispatch(batch->commands,
                              (uint32_t)(blocks - first < most ? blocks - first : most), 1, 1);
  }
}
