// Objects, which are values as callers hold them (see core.h), and calls of entry points.
// Libraries, executables and servers all use this one implementation, which the program's table of
// types drives. A function that gives an object gives null on failure, and leaves the message in
// the context. The `rd_with_` functions here pass a null object on, so their calls can be chained.
#pragma once

#include "runtime/threads/context.c"

RD_PRIVATE const rd_type* rd_type_at(int index) {
  return &rd_the_program.types[index];
}

RD_PRIVATE bool rd_is_scalar(const rd_type* type) {
  return type->kind == RD_PRIMITIVE && type->rank == 0;
}

// The bytes of a leaf's elements after `depth` indices.
RD_PRIVATE uint64_t rd_leaf_bytes(const rd_object* object, int leaf, int depth) {
  const rd_leaf_type type = object->type->leaves[leaf];
  uint64_t bytes = rd_element_size(type.element);
  for (int dimension = depth; dimension < type.rank; dimension++) {
    bytes = rd_bytes(bytes, object->leaves[leaf].shape[dimension]);
  }
  return bytes;
}

// Stands for the elements of an array that has no memory yet.
#define RD_NO_DATA ((void*)rd_the_program.types)

// An object whose scalars are zero and whose arrays are empty.
RD_PRIVATE rd_object* rd_blank_object(struct futhark_context* ctx, const rd_type* type) {
  size_t size = sizeof(rd_object) + (size_t)type->leaf_count * sizeof(rd_leaf);
  for (int leaf = 0; leaf < type->leaf_count; leaf++) {
    size += (size_t)type->leaves[leaf].rank * sizeof(int64_t);
  }
  rd_object* object = calloc(1, size);
  if (!object) {
    rd_refuse(ctx, rd_format("Out of memory.\n"));
    return NULL;
  }
  object->type = type;
  int64_t* shapes = (int64_t*)&object->leaves[type->leaf_count];
  for (int leaf = 0; leaf < type->leaf_count; leaf++) {
    object->leaves[leaf].data =
        type->leaves[leaf].rank > 0 ? RD_NO_DATA : &object->leaves[leaf].scalar;
    object->leaves[leaf].shape = shapes;
    shapes += type->leaves[leaf].rank;
  }
  if (!rd_is_scalar(type)) {
    pthread_mutex_lock(&ctx->lock);
    object->link = &ctx->objects;
    if ((object->next = ctx->objects)) {
      object->next->link = &object->next;
    }
    ctx->objects = object;
    pthread_mutex_unlock(&ctx->lock);
  }
  return object;
}

RD_PRIVATE void rd_free_object(struct futhark_context* ctx, rd_object* object) {
  if (ctx->is_lost) {
    return;
  }
  pthread_mutex_lock(&ctx->lock);
  for (int leaf = 0; object && leaf < object->type->leaf_count; leaf++) {
    rd_give_up_block(object->leaves[leaf].block);
  }
  if (object && object->link && (*object->link = object->next)) {
    object->next->link = object->link;
  }
  pthread_mutex_unlock(&ctx->lock);
  free(object);
}

RD_PRIVATE void rd_give_block(rd_worker* worker, rd_leaf* leaf, uint64_t bytes) {
  leaf->block = rd_allocate(worker, bytes);
  rd_export(leaf->block);
  leaf->data = rd_data(leaf->block);
  rd_attach_buffer(worker, leaf->block);
}

// Copies a leaf's elements to the host's memory at `data`. Gives the status.
RD_PRIVATE int rd_read_leaf(const rd_object* object, int leaf, void* data) {
  rd_block* block = object->leaves[leaf].block;
  if (block && block->owner->context->is_lost) {
    return rd_refuse_lost(block->owner->context);
  }
  return rd_move(block, object->leaves[leaf].data, data, rd_leaf_bytes(object, leaf, 0), false);
}

// Brings a leaf's elements to the host, if they are on a device. Gives the status.
RD_PRIVATE int rd_fetch_leaf(const rd_object* object, int leaf) {
  return rd_read_leaf(object, leaf, object->leaves[leaf].data);
}

RD_PRIVATE void rd_allocate_leaves(rd_worker* worker, void* argument) {
  rd_object* object = argument;
  for (int leaf = 0; leaf < object->type->leaf_count; leaf++) {
    if (object->leaves[leaf].data == RD_NO_DATA) {
      rd_give_block(worker, &object->leaves[leaf], rd_leaf_bytes(object, leaf, 0));
    }
  }
}

// Gives memory to the arrays that have none, whose shapes are set. Frees the object on failure.
RD_PRIVATE rd_object* rd_with_memory(struct futhark_context* ctx, rd_object* object) {
  if (object && rd_enter(ctx, rd_allocate_leaves, object) != 0) {
    rd_free_object(ctx, object);
    return NULL;
  }
  return object;
}

// Sets the leading dimensions of every leaf. Frees the object if one is negative.
RD_PRIVATE rd_object* rd_with_shape(struct futhark_context* ctx, rd_object* object,
                                    const int64_t* shape) {
  for (int dimension = 0; object && dimension < object->type->rank; dimension++) {
    if (shape[dimension] < 0) {
      rd_refuse(ctx, rd_format("An array cannot have size %" PRId64 ".\n", shape[dimension]));
      rd_free_object(ctx, object);
      return NULL;
    }
    for (int leaf = 0; leaf < object->type->leaf_count; leaf++) {
      object->leaves[leaf].shape[dimension] = shape[dimension];
    }
  }
  return object;
}

// Copies row-major elements into a leaf that has its memory.
RD_PRIVATE void rd_fill_leaf(rd_object* object, int leaf, const void* data) {
  const uint64_t bytes = rd_leaf_bytes(object, leaf, 0);
  if (bytes > 0) {
    rd_move(object->leaves[leaf].block, object->leaves[leaf].data, (void*)data, bytes, true);
  }
}

// A scalar or an array of scalars, with a copy of `data`.
RD_PRIVATE rd_object* rd_new_primitive(struct futhark_context* ctx, const rd_type* type,
                                       const void* data, const int64_t* shape) {
  rd_object* object = rd_with_shape(ctx, rd_blank_object(ctx, type), shape);
  if (type->rank > 0) {
    object = rd_with_memory(ctx, object);
  }
  if (object) {
    rd_fill_leaf(object, 0, data);
  }
  return object;
}

// Makes `count` leaves of `to` share those of `from`.
RD_PRIVATE void rd_share_leaves(struct futhark_context* ctx, rd_object* to, int to_first,
                                const rd_object* from, int from_first, int count) {
  pthread_mutex_lock(&ctx->lock);
  for (int index = 0; index < count; index++) {
    rd_leaf* target = &to->leaves[to_first + index];
    const rd_leaf* source = &from->leaves[from_first + index];
    const int rank = to->type->leaves[to_first + index].rank;
    target->scalar = source->scalar;
    if (rank > 0) {
      target->block = rd_retain(source->block);
      target->data = source->data;
      memcpy(target->shape, source->shape, (size_t)rank * sizeof(int64_t));
    }
  }
  pthread_mutex_unlock(&ctx->lock);
}

// A new object for one member of a record or sum, which shares the memory of the whole.
RD_PRIVATE rd_object* rd_project(struct futhark_context* ctx, const rd_object* whole, int member) {
  const rd_member* field = &whole->type->members[member];
  rd_object* part = rd_blank_object(ctx, rd_type_at(field->type));
  if (part) {
    rd_share_leaves(ctx, part, 0, whole, field->first_leaf, part->type->leaf_count);
  }
  return part;
}

RD_PRIVATE int rd_variant(const rd_object* sum) {
  return sum->leaves[0].scalar.as_u8;
}

// Whether a leaf belongs to a variant that is not the one in use. `type` is that of the part of the
// object that starts at leaf `first`.
RD_PRIVATE bool rd_is_inactive(const rd_object* object, const rd_type* type, int first, int leaf) {
  for (int index = type->member_count - 1; type->kind != RD_ARRAY && index >= 0; index--) {
    const rd_member* member = &type->members[index];
    if (first + member->first_leaf <= leaf) {
      return (type->kind == RD_SUM && object->leaves[first].scalar.as_u8 != member->variant) ||
             rd_is_inactive(object, rd_type_at(member->type), first + member->first_leaf, leaf);
    }
  }
  return false;
}

// A record, an array of records, or a variant of a sum, that shares the memory of its `parts`.
RD_PRIVATE rd_object* rd_compose(struct futhark_context* ctx, const rd_type* type, int variant,
                                 rd_object* const* parts) {
  for (int member = 1; type->kind == RD_ARRAY && member < type->member_count; member++) {
    if (memcmp(parts[0]->leaves[0].shape, parts[member]->leaves[0].shape,
               (size_t)type->rank * sizeof(int64_t)) != 0) {
      rd_refuse(ctx, rd_format("Cannot zip arrays with different shapes.\n"));
      return NULL;
    }
  }
  rd_object* whole = rd_blank_object(ctx, type);
  for (int member = 0; whole && member < type->member_count; member++) {
    if (type->members[member].variant == variant) {
      const rd_object* part = *parts++;
      rd_share_leaves(ctx, whole, type->members[member].first_leaf, part, 0,
                      part->type->leaf_count);
    }
  }
  if (whole && type->kind == RD_SUM) {
    whole->leaves[0].scalar.as_u8 = (uint8_t)variant;
    return rd_with_memory(ctx, whole);
  }
  return whole;
}

// ---- Elements of arrays

// The element's place in row-major order. If it is out of bounds, records an error and gives -1.
RD_PRIVATE int64_t rd_locate(struct futhark_context* ctx, const rd_object* array,
                             const int64_t* indices) {
  int64_t position = 0;
  for (int dimension = 0; dimension < array->type->rank; dimension++) {
    const int64_t index = indices[dimension], size = array->leaves[0].shape[dimension];
    if (index < 0 || index >= size) {
      rd_refuse(
          ctx, rd_format("Index %" PRId64 " out of bounds for dimension %d, of size %" PRId64 ".\n",
                         index, dimension + 1, size));
      return -1;
    }
    position = rd_add_i64(rd_mul_i64(position, size), index);
  }
  return position & INT64_MAX;
}

RD_PRIVATE char* rd_element_address(const rd_object* array, int leaf, int64_t position) {
  return (char*)array->leaves[leaf].data +
         (uint64_t)position * rd_leaf_bytes(array, leaf, array->type->rank);
}

RD_PRIVATE rd_object* rd_get_element(struct futhark_context* ctx, const rd_object* array,
                                     const int64_t* indices) {
  const int64_t position = rd_locate(ctx, array, indices);
  const rd_type* type = rd_type_at(array->type->element_type);
  rd_object* element = position < 0 ? NULL : rd_blank_object(ctx, type);
  for (int leaf = 0; element && leaf < type->leaf_count; leaf++) {
    memcpy(element->leaves[leaf].shape, array->leaves[leaf].shape + array->type->rank,
           (size_t)type->leaves[leaf].rank * sizeof(int64_t));
  }
  element = rd_with_memory(ctx, element);
  for (int leaf = 0; element && leaf < type->leaf_count; leaf++) {
    char* address = rd_element_address(array, leaf, position);
    rd_move(array->leaves[leaf].block, address, address, rd_leaf_bytes(element, leaf, 0), false);
    rd_fill_leaf(element, leaf, address);
  }
  return element;
}

// Whether a leaf of the element has the shape that the array's elements have there.
RD_PRIVATE bool rd_leaf_fits(const rd_object* array, const rd_object* element, int leaf) {
  return memcmp(element->leaves[leaf].shape, array->leaves[leaf].shape + array->type->rank,
                (size_t)element->type->leaves[leaf].rank * sizeof(int64_t)) == 0;
}

// Overwrites an element, and gives the status. A negative `position` is a failure of `rd_locate`. A
// leaf of an unused variant may have the wrong shape, and is then stored as zeros.
RD_PRIVATE int rd_set_element(struct futhark_context* ctx, rd_object* array, int64_t position,
                              const rd_object* element) {
  if (ctx->is_lost) {
    return rd_refuse_lost(ctx);
  }
  for (int leaf = 0; leaf < element->type->leaf_count; leaf++) {
    if (!rd_leaf_fits(array, element, leaf) && !rd_is_inactive(element, element->type, 0, leaf)) {
      return rd_refuse(ctx, rd_format("The element's shape differs from that of the others.\n"));
    }
  }
  for (int leaf = 0; position >= 0 && leaf < element->type->leaf_count; leaf++) {
    char* address = rd_element_address(array, leaf, position);
    const uint64_t bytes = rd_leaf_bytes(array, leaf, array->type->rank);
    if (rd_leaf_fits(array, element, leaf)) {
      rd_read_leaf(element, leaf, address);
    } else {
      memset(address, 0, bytes);
    }
    rd_move(array->leaves[leaf].block, address, address, bytes, true);
  }
  return position < 0 ? RD_REFUSED : FUTHARK_SUCCESS;
}

// An array of copies of `elements`, which are in row-major order.
RD_PRIVATE rd_object* rd_array_of(struct futhark_context* ctx, const rd_type* type,
                                  rd_object* const* elements, const int64_t* shape) {
  rd_object* array = rd_with_shape(ctx, rd_blank_object(ctx, type), shape);
  const int64_t count = rd_element_count(shape, type->rank);
  for (int leaf = 0; array && count > 0 && leaf < type->leaf_count; leaf++) {
    // The leaf takes its inner shape from an element that uses it, if any does.
    int64_t model = count - 1;
    while (model > 0 && rd_is_inactive(elements[model], elements[model]->type, 0, leaf)) {
      model--;
    }
    memcpy(array->leaves[leaf].shape + type->rank, elements[model]->leaves[leaf].shape,
           (size_t)(type->leaves[leaf].rank - type->rank) * sizeof(int64_t));
  }
  array = rd_with_memory(ctx, array);
  for (int64_t position = 0; array && position < count; position++) {
    if (rd_set_element(ctx, array, position, elements[position]) != 0) {
      rd_free_object(ctx, array);
      return NULL;
    }
  }
  return array;
}

// ---- Calls

typedef struct {
  const rd_entry* entry;
  rd_object* const* arguments;
  rd_object* result;
  bool waits;
} rd_call;

// The block of the argument that holds `data`, if one does.
RD_PRIVATE rd_block* rd_lender(const rd_call* call, const char* data) {
  for (int index = 0; index < call->entry->parameter_count; index++) {
    const rd_object* argument = call->arguments[index];
    for (int leaf = 0; leaf < argument->type->leaf_count; leaf++) {
      rd_block* block = argument->leaves[leaf].block;
      if (block && (uintptr_t)data - (uintptr_t)rd_data(block) < block->capacity) {
        return block;
      }
    }
  }
  return NULL;
}

// Runs an entry point, and exports its result's blocks. Generated code only borrows arguments and
// constants, so that an error leaves their counts as they were. So a result may come back without a
// block: it then shares the block of the argument that it lies in, or else is copied.
RD_PRIVATE void rd_run_call(rd_worker* worker, void* argument) {
  const rd_call* call = argument;
  rd_object* result = call->result;
  const int64_t start = rd_start_call(worker->context);
  worker->context->leaves_device_running = !call->waits && start == 0;
  call->entry->function(worker, result->leaves, call->arguments);
  for (int index = 0; index < result->type->leaf_count; index++) {
    rd_leaf* leaf = &result->leaves[index];
    if (result->type->leaves[index].rank > 0 && !leaf->block && !rd_lender(call, leaf->data)) {
      const uint64_t bytes = rd_leaf_bytes(result, index, 0);
      leaf->block = rd_allocate(worker, bytes);
      rd_copy_bytes(worker, rd_data(leaf->block), leaf->data, bytes);
      leaf->data = rd_data(leaf->block);
    }
  }
  for (int index = 0; index < result->type->leaf_count; index++) {
    rd_leaf* leaf = &result->leaves[index];
    if (result->type->leaves[index].rank > 0) {
      leaf->block = leaf->block ? leaf->block : rd_retain(rd_lender(call, leaf->data));
      rd_export(leaf->block);
    }
  }
  if (start != 0) {
    rd_record_event(worker->context, call->entry->name, "", start);
  }
}

// Gives the status, and sets `*result` only on success. Unless it `waits`, kernels may still run.
RD_PRIVATE int rd_call_entry(struct futhark_context* ctx, const rd_entry* entry,
                             rd_object* const* arguments, bool waits, rd_object** result) {
  const rd_type* type = rd_type_at(entry->parameters[entry->parameter_count].type);
  rd_call call = {entry, arguments, rd_blank_object(ctx, type), waits};
  const int status = call.result ? rd_enter(ctx, rd_run_call, &call) : FUTHARK_OUT_OF_MEMORY;
  if (status == 0) {
    *result = call.result;
  } else {
    // The error has taken back whatever the result held.
    for (int leaf = 0; call.result && leaf < type->leaf_count; leaf++) {
      call.result->leaves[leaf].block = NULL;
    }
    rd_free_object(ctx, call.result);
  }
  return status;
}
