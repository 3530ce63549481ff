// Replays the launches of a host's loop as CUDA graphs, which cost the driver less than the same
// launches one by one.
//
// Inside such a loop, launches are *held* in a batch. The batch starts when anything else needs the
// device, or between two trips once it is full enough. Once the same kernels have come in the same
// order a few times, they get a graph. Before each replay, the nodes whose arguments or grids have
// changed are updated, so a loop may count its trips and swap its buffers.
#pragma once

#include "runtime/gpu/streams.h"

// These are the functions' first versions, which every later driver keeps.
// clang-format off
#define RD_GRAPH_FUNCTIONS(X) \
  X(cuGraphCreate, (void**, unsigned)) X(cuGraphDestroy, (void*)) \
  X(cuGraphAddKernelNode, (void**, void*, void* const*, size_t, const rd_kernel_node*)) \
  X(cuGraphInstantiateWithFlags, (void**, void*, unsigned long long)) X(cuGraphExecDestroy, (void*)) \
  X(cuGraphExecKernelNodeSetParams, (void*, void*, const rd_kernel_node*)) X(cuGraphLaunch, (void*, void*))
#define RD_GRAPH_MEMBER(name, parameters) int (*name) parameters;
#define RD_GRAPH_LOAD(name, parameters) graphs->is_available &= (*(void**)&graphs->name = dlsym(library, #name)) != NULL;
// clang-format on

enum {
  RD_SMALLEST_GRAPH = 3,  // In launches.
  RD_FULL_BATCH = 16,
  RD_LARGEST_BATCH = 64,
  RD_BATCH_ARGUMENTS = 1536,
  RD_SIGHTINGS = 4,  // A graph takes as long to make as some hundred launches.
  RD_KEPT_GRAPHS = 16
};

// CUDA_KERNEL_NODE_PARAMS_v1.
typedef struct {
  void* kernel;
  unsigned blocks[3], threads[3], shared_bytes;
  void **arguments, **extra;
} rd_kernel_node;

typedef struct {
  void* kernel;
  unsigned blocks, threads, shared_bytes;
  int first_argument, argument_count;
} rd_held_launch;

typedef struct {
  int count, argument_count;
  rd_held_launch launches[RD_LARGEST_BATCH];
  uint64_t arguments[RD_BATCH_ARGUMENTS];  // Each starts with its own bytes.
} rd_batch;

typedef struct {
  rd_batch batch;  // As the executable graph has it.
  int sightings;
  void *graph, *executable, *nodes[RD_LARGEST_BATCH];
} rd_graph;

typedef struct {
  RD_GRAPH_FUNCTIONS(RD_GRAPH_MEMBER)
  bool is_available;  // Drivers before CUDA 11.4 lack some of the functions.
  bool is_holding;
  void* stream;
  rd_batch held;
  rd_graph kept[RD_KEPT_GRAPHS];
  int next_replaced;
} rd_graphs;

RD_PRIVATE void rd_open_graphs(rd_graphs* graphs, void* library) {
  graphs->is_available = true;
  RD_GRAPH_FUNCTIONS(RD_GRAPH_LOAD)
}

RD_PRIVATE void rd_destroy_graph(rd_graphs* graphs, rd_graph* graph) {
  if (graph->executable) {
    graphs->cuGraphExecDestroy(graph->executable);
  }
  if (graph->graph) {
    graphs->cuGraphDestroy(graph->graph);
  }
  graph->graph = graph->executable = NULL;
}

RD_PRIVATE void rd_close_graphs(rd_graphs* graphs) {
  for (int index = 0; index < RD_KEPT_GRAPHS; index++) {
    rd_destroy_graph(graphs, &graphs->kept[index]);
  }
}

// Adds a launch to the batch. Gives false if it must start at once instead.
RD_PRIVATE bool rd_hold_launch(rd_graphs* graphs, void* kernel, rd_grid grid,
                               const rd_argument* arguments, int count, void* stream) {
  rd_batch* held = &graphs->held;
  if (!graphs->is_holding || held->count == RD_LARGEST_BATCH ||
      held->argument_count + count > RD_BATCH_ARGUMENTS) {
    return false;
  }
  graphs->stream = stream;
  held->launches[held->count++] = (rd_held_launch){kernel,
                                                   (unsigned)grid.blocks,
                                                   (unsigned)grid.threads,
                                                   (unsigned)grid.pool,
                                                   held->argument_count,
                                                   count};
  for (int index = 0; index < count; index++) {
    uint64_t* argument = &held->arguments[held->argument_count++];
    *argument = 0;
    memcpy(argument, arguments[index].address, arguments[index].size);
  }
  return true;
}

// Describes a launch of the batch. `addresses` needs room for its arguments.
RD_PRIVATE rd_kernel_node rd_node_for(rd_batch* batch, int index, void** addresses) {
  const rd_held_launch* launch = &batch->launches[index];
  for (int argument = 0; argument < launch->argument_count; argument++) {
    addresses[argument] = &batch->arguments[launch->first_argument + argument];
  }
  return (rd_kernel_node){launch->kernel,
                          {launch->blocks, 1, 1},
                          {launch->threads, 1, 1},
                          launch->shared_bytes,
                          addresses,
                          NULL};
}

RD_PRIVATE bool rd_have_same_kernels(const rd_batch* first, const rd_batch* second) {
  bool same = first->count == second->count;
  for (int index = 0; same && index < first->count; index++) {
    same = first->launches[index].kernel == second->launches[index].kernel;
  }
  return same;
}

// For batches that have the same kernels.
RD_PRIVATE bool rd_have_same_launch(const rd_batch* first, const rd_batch* second, int index) {
  const rd_held_launch *one = &first->launches[index], *other = &second->launches[index];
  return one->blocks == other->blocks && one->threads == other->threads &&
         one->shared_bytes == other->shared_bytes &&
         memcmp(&first->arguments[one->first_argument], &second->arguments[one->first_argument],
                (size_t)one->argument_count * sizeof(uint64_t)) == 0;
}

RD_PRIVATE void rd_copy_batch(rd_batch* to, const rd_batch* from) {
  to->count = from->count;
  memcpy(to->launches, from->launches, (size_t)from->count * sizeof *from->launches);
  memcpy(to->arguments, from->arguments, (size_t)from->argument_count * sizeof *from->arguments);
}

// Counts a sighting of the held kernels, and gives their record. A new record replaces only one
// without a graph, so that a loop with ever new sequences does not keep making graphs. Gives null
// if there is no such record.
RD_PRIVATE rd_graph* rd_sight_batch(rd_graphs* graphs) {
  for (int index = 0; index < RD_KEPT_GRAPHS; index++) {
    rd_graph* graph = &graphs->kept[index];
    if (rd_have_same_kernels(&graph->batch, &graphs->held)) {
      graph->sightings += graph->sightings <= RD_SIGHTINGS;
      return graph;
    }
  }
  for (int tried = 0; tried < RD_KEPT_GRAPHS; tried++) {
    rd_graph* graph = &graphs->kept[graphs->next_replaced];
    graphs->next_replaced = (graphs->next_replaced + 1) % RD_KEPT_GRAPHS;
    if (!graph->executable) {
      rd_copy_batch(&graph->batch, &graphs->held);
      graph->sightings = 1;
      return graph;
    }
  }
  return NULL;
}

// Makes a chain of the held launches, and gives the status.
RD_PRIVATE int rd_make_graph(rd_graphs* graphs, rd_graph* graph) {
  void* addresses[RD_BATCH_ARGUMENTS];
  int code = graphs->cuGraphCreate(&graph->graph, 0);
  for (int index = 0; code == 0 && index < graphs->held.count; index++) {
    const rd_kernel_node node = rd_node_for(&graphs->held, index, addresses);
    code =
        graphs->cuGraphAddKernelNode(&graph->nodes[index], graph->graph,
                                     index > 0 ? &graph->nodes[index - 1] : NULL, index > 0, &node);
  }
  return code != 0 ? code
                   : graphs->cuGraphInstantiateWithFlags(&graph->executable, graph->graph, 0);
}

// An update does not affect the replays that are already queued. Gives the status.
RD_PRIVATE int rd_update_graph(rd_graphs* graphs, rd_graph* graph) {
  void* addresses[RD_BATCH_ARGUMENTS];
  int code = 0;
  for (int index = 0; code == 0 && index < graphs->held.count; index++) {
    if (!rd_have_same_launch(&graph->batch, &graphs->held, index)) {
      const rd_kernel_node node = rd_node_for(&graphs->held, index, addresses);
      code = graphs->cuGraphExecKernelNodeSetParams(graph->executable, graph->nodes[index], &node);
    }
  }
  return code;
}

// Gives an executable graph of the held launches, or null. If the driver has no room for one, they
// can still start one by one.
RD_PRIVATE void* rd_graph_of_batch(rd_graphs* graphs) {
  rd_graph* graph = graphs->held.count >= RD_SMALLEST_GRAPH ? rd_sight_batch(graphs) : NULL;
  if (!graph || (!graph->executable && graph->sightings != RD_SIGHTINGS)) {
    return NULL;
  }
  if ((graph->executable ? rd_update_graph(graphs, graph) : rd_make_graph(graphs, graph)) != 0) {
    rd_destroy_graph(graphs, graph);
  }
  rd_copy_batch(&graph->batch, &graphs->held);
  return graph->executable;
}

// Empties the batch, and gives the status. The device must be current.
RD_PRIVATE int rd_start_held_launches(struct rd_driver* driver, rd_graphs* graphs) {
  void* executable = rd_graph_of_batch(graphs);
  int code = executable ? graphs->cuGraphLaunch(executable, graphs->stream) : 0;
  for (int index = 0; !executable && code == 0 && index < graphs->held.count; index++) {
    void* addresses[graphs->held.launches[index].argument_count];
    const rd_kernel_node node = rd_node_for(&graphs->held, index, addresses);
    code = driver->launch(node.kernel, node.blocks[0], 1, 1, node.threads[0], 1, 1,
                          node.shared_bytes, graphs->stream, addresses, NULL);
  }
  graphs->held.count = graphs->held.argument_count = 0;
  return code;
}
