// What a library's generated functions call. They pass a scalar by its address and any other value
// as its object, and receive a scalar or an object through `out`. Types and entry points are given
// by their place in the program's tables.
#pragma once

#include "runtime/values/storing.c"

// Gives an object for an argument. A scalar gets a temporary one, which `rd_free_wrappers` frees.
RD_PRIVATE rd_object* rd_wrap(struct futhark_context* ctx, int type, const void* value) {
  return rd_is_scalar(rd_type_at(type)) ? rd_new_primitive(ctx, rd_type_at(type), value, NULL)
                                        : (rd_object*)value;
}

// Stores the object through `out`, or its value if it is a scalar, and gives the status. Takes
// ownership of `object`, which is null after a failure.
RD_PRIVATE int rd_unwrap(rd_object* object, void* out) {
  if (!object) {
    return RD_REFUSED;
  }
  if (rd_is_scalar(object->type)) {
    memcpy(out, object->leaves[0].data, rd_leaf_bytes(object, 0, 0));
    free(object);
  } else {
    memcpy(out, &object, sizeof object);
  }
  return FUTHARK_SUCCESS;
}

RD_PRIVATE void rd_free_wrappers(rd_object** objects, const void* const* values, int count) {
  for (int index = 0; index < count; index++) {
    if (objects[index] != values[index]) {
      free(objects[index]);
    }
  }
}

RD_PRIVATE int rd_api_free(struct futhark_context* ctx, void* object) {
  rd_free_object(ctx, object);
  return FUTHARK_SUCCESS;
}

// Raw data is an address on the host, or a device's buffer. Either stays the caller's. A new array
// borrows host memory. It borrows a buffer only if the configuration says so, since clients that
// rely on a copy reuse or free theirs at once.
#ifdef RD_GPU
#include "runtime/gpu/driver.h"

typedef struct {
  rd_object* object;
  int leaf;
  uint64_t buffer;
  int64_t offset;
} rd_raw_source;

// Gives the leaf a new buffer with a copy of the source, which may be reused at once.
RD_PRIVATE void rd_copy_raw(rd_worker* worker, void* argument) {
  const rd_raw_source* source = argument;
  rd_leaf* leaf = &source->object->leaves[source->leaf];
  const size_t bytes = rd_leaf_bytes(source->object, source->leaf, 0);
  rd_memory own = rd_device_allocate(worker, (int64_t)bytes, 1);
  if (bytes > 0) {
    rd_driver_copy(worker, own->buffer, 0, source->buffer, (size_t)source->offset, bytes);
  }
  rd_finish(worker);
  rd_export(own);
  rd_give_up_block(leaf->block);
  leaf->block = own;
  leaf->data = rd_data(own);
}

// Points the leaf at the source itself. Like any block, its own has host bytes to stage transfers,
// which take no memory until they are touched.
RD_PRIVATE void rd_borrow_raw(rd_worker* worker, void* argument) {
  const rd_raw_source* source = argument;
  const uint64_t bytes = rd_leaf_bytes(source->object, source->leaf, 0);
  void* memory = NULL;
  if (!worker->context->device || !worker->context->device->kernels) {
    rd_fail(worker, "This context has no device.\n");
  }
  if (bytes > SIZE_MAX / 2 || posix_memalign(&memory, 64, RD_HEADER_BYTES + bytes) != 0) {
    rd_out_of_memory(worker, bytes);
  }
  rd_leaf* leaf = &source->object->leaves[source->leaf];
  leaf->block = memory;
  *leaf->block = (rd_block){.references = 1,
                            .owner = worker,
                            .capacity = bytes,
                            .exported = true,
                            .buffer = source->buffer};
  leaf->data = rd_data(leaf->block);
}

RD_PRIVATE void* rd_api_new_raw(struct futhark_context* ctx, int type, uintptr_t data,
                                const int64_t* shape) {
  rd_object* array = rd_with_shape(ctx, rd_blank_object(ctx, rd_type_at(type)), shape);
  rd_raw_source source = {array, 0, data, 0};
  if (array && data &&
      rd_enter(ctx, ctx->config->device.borrows_raw_data ? rd_borrow_raw : rd_copy_raw, &source) !=
          0) {
    rd_free_object(ctx, array);
    return NULL;
  }
  return rd_with_memory(ctx, array);
}

// Moves a leaf to the start of a buffer of its own, and gives the status.
RD_PRIVATE int rd_move_leaf(struct futhark_context* ctx, rd_object* object, int index) {
  const rd_leaf* leaf = &object->leaves[index];
  rd_raw_source source = {object, index, leaf->block->buffer, rd_leaf_offset(leaf)};
  return rd_enter(ctx, rd_copy_raw, &source);
}

RD_PRIVATE uintptr_t rd_api_values_raw(struct futhark_context* ctx RD_UNUSED, void* object) {
  const rd_leaf* leaf = &((rd_object*)object)->leaves[0];
#if !defined(RD_CUDA) && !defined(RD_HIP) && !defined(RD_SPIRV)
  // An OpenCL buffer has no offset, so a slice moves to a buffer of its own.
  if (rd_leaf_offset(leaf) != 0 && rd_move_leaf(ctx, object, 0) != 0) {
    return 0;
  }
#endif
  return leaf->block->buffer + (uint64_t)rd_leaf_offset(leaf);
}

// A borrowed buffer need outlive only its own array, so a result that lies in one is copied. Gives
// the status, and frees the result on failure.
RD_PRIVATE int rd_leave_borrowed_memory(struct futhark_context* ctx, rd_object* result) {
  int status = FUTHARK_SUCCESS;
  for (int leaf = 0; leaf < result->type->leaf_count && status == 0; leaf++) {
    if (result->leaves[leaf].block && rd_is_borrowed(result->leaves[leaf].block)) {
      status = rd_move_leaf(ctx, result, leaf);
    }
  }
  if (status != 0) {
    rd_free_object(ctx, result);
  }
  return status;
}
#else
RD_PRIVATE void* rd_api_new_raw(struct futhark_context* ctx, int type, uintptr_t data,
                                const int64_t* shape) {
  rd_object* array = rd_with_shape(ctx, rd_blank_object(ctx, rd_type_at(type)), shape);
  if (array && data) {
    array->leaves[0].data = (void*)data;
  }
  return array;
}

RD_PRIVATE uintptr_t rd_api_values_raw(struct futhark_context* ctx RD_UNUSED, void* object) {
  return (uintptr_t)((rd_object*)object)->leaves[0].data;
}

// On the host, the call itself has copied such results.
#define rd_leave_borrowed_memory(ctx, result) FUTHARK_SUCCESS
#endif

RD_PRIVATE int rd_api_refuse_abstract(struct futhark_context* ctx, int type) {
  return rd_refuse(ctx,
                   rd_format("The type %s is abstract, so only entry points can make its values.\n",
                             rd_type_at(type)->name));
}

RD_PRIVATE int rd_api_values(const void* object, void* data) {
  return rd_read_leaf(object, 0, data);
}

// Makes a record, an array of records, or a variant of a sum, from the values of its members.
RD_PRIVATE int rd_api_compose(struct futhark_context* ctx, int type_index, int variant, void* out,
                              const void* const* values) {
  const rd_type* type = rd_type_at(type_index);
  rd_object* parts[type->member_count + 1];
  int count = 0;
  bool wrapped = true;
  for (int member = 0; member < type->member_count; member++) {
    if (type->members[member].variant == variant) {
      parts[count] = rd_wrap(ctx, type->members[member].type, values[count]);
      wrapped &= parts[count++] != NULL;
    }
  }
  parts[count] = NULL;
  const int status = rd_unwrap(wrapped ? rd_compose(ctx, type, variant, parts) : NULL, out);
  rd_free_wrappers(parts, values, count);
  return status;
}

// Gives each field of a record, or each value of the variant, to the next of `outs`.
RD_PRIVATE int rd_api_destruct(struct futhark_context* ctx, const void* object, int variant,
                               void* const* outs) {
  const rd_type* type = ((const rd_object*)object)->type;
  if (type->kind == RD_SUM && rd_variant(object) != variant) {
    return rd_refuse(ctx, rd_format("The value is not a #%s.\n", type->variants[variant]));
  }
  int status = FUTHARK_SUCCESS;
  for (int member = 0; member < type->member_count && status == 0; member++) {
    if (type->members[member].variant == variant) {
      status = rd_unwrap(rd_project(ctx, object, member), *outs++);
    }
  }
  return status;
}

// Calls an entry point. With `spread`, the result is a tuple and each of its fields has its own
// place in `outs`.
RD_PRIVATE int rd_api_call(struct futhark_context* ctx, int entry_index, bool spread,
                           void* const* outs, const void* const* values) {
  const rd_entry* entry = &rd_the_program.entries[entry_index];
  rd_object* arguments[entry->parameter_count + 1];
  rd_object* result = NULL;
  int status = FUTHARK_SUCCESS;
  arguments[entry->parameter_count] = NULL;
  for (int index = 0; index < entry->parameter_count; index++) {
    if (!(arguments[index] = rd_wrap(ctx, entry->parameters[index].type, values[index]))) {
      status = rd_refuse(ctx, rd_format("Argument %d of %s is null.\n", index + 1, entry->name));
    }
  }
  status = status != 0 ? status : rd_call_entry(ctx, entry, arguments, false, &result);
  status = status != 0 ? status : rd_leave_borrowed_memory(ctx, result);
  rd_free_wrappers(arguments, values, entry->parameter_count);
  if (status != 0 || !spread) {
    return status != 0 ? status : rd_unwrap(result, outs[0]);
  }
  status = rd_api_destruct(ctx, result, 0, outs);
  rd_free_object(ctx, result);
  return status;
}

enum { RD_BINARY_HEADER = 7 };

RD_PRIVATE size_t rd_stored_bytes(const rd_object* object, int leaf) {
  const rd_leaf_type type = object->type->leaves[leaf];
  return RD_BINARY_HEADER + (size_t)type.rank * sizeof(int64_t) +
         (size_t)rd_element_count(object->leaves[leaf].shape, type.rank) *
             rd_element_size(rd_stored_element(type.element));
}

RD_PRIVATE void rd_stored_header(char header[RD_BINARY_HEADER + 1], rd_leaf_type type) {
  snprintf(header, RD_BINARY_HEADER + 1, "b\2%c%4.4s", type.rank,
           rd_element_name(rd_stored_element(type.element)));
}

// Serialises an object as `rd_write_object` does in the binary format. It only sets `*size` if
// `bytes` is null, and allocates the memory if `*bytes` is null.
RD_PRIVATE int rd_api_store(struct futhark_context* ctx, const void* stored, void** bytes,
                            size_t* size) {
  const rd_object* object = stored;
  *size = 0;
  for (int leaf = 0; leaf < object->type->leaf_count; leaf++) {
    *size += rd_stored_bytes(object, leaf);
  }
  if (bytes && !*bytes && !(*bytes = malloc(*size + 1))) {
    rd_refuse(ctx, rd_format("Out of memory: failed to allocate %zu bytes.\n", *size));
    return FUTHARK_OUT_OF_MEMORY;
  }
  char* next = bytes ? *bytes : NULL;
  for (int leaf = 0; next && leaf < object->type->leaf_count; leaf++) {
    const rd_leaf_type type = object->type->leaves[leaf];
    const size_t shape_bytes = (size_t)type.rank * sizeof(int64_t);
    char header[RD_BINARY_HEADER + 1];
    rd_stored_header(header, type);
    if (type.element == RD_UNIT) {
      memset(next, 0, rd_stored_bytes(object, leaf));
    }
    if (rd_read_leaf(object, leaf, next + RD_BINARY_HEADER + shape_bytes) != 0) {
      return FUTHARK_PROGRAM_ERROR;
    }
    memcpy(next, header, RD_BINARY_HEADER);
    memcpy(next + RD_BINARY_HEADER, object->leaves[leaf].shape, shape_bytes);
    next += rd_stored_bytes(object, leaf);
  }
  return FUTHARK_SUCCESS;
}

RD_PRIVATE void* rd_api_restore(struct futhark_context* ctx, int type_index, const void* bytes) {
  const rd_type* type = rd_type_at(type_index);
  rd_object* object = rd_blank_object(ctx, type);
  const char* next = bytes;
  for (int leaf = 0; object && leaf < type->leaf_count; leaf++) {
    char header[RD_BINARY_HEADER + 1];
    rd_stored_header(header, type->leaves[leaf]);
    if (memcmp(next, header, RD_BINARY_HEADER) != 0) {
      rd_refuse(ctx, rd_format("The bytes are not a stored value of type %s.\n", type->name));
      rd_free_object(ctx, object);
      return NULL;
    }
    const char* shape = next + RD_BINARY_HEADER;
    object = rd_with_leaf(ctx, object, leaf, shape,
                          shape + (size_t)type->leaves[leaf].rank * sizeof(int64_t));
    next += object ? rd_stored_bytes(object, leaf) : 0;
  }
  return rd_if_consistent(ctx, object);
}
