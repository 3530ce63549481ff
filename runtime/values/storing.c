// Objects as bytes. A stored object is each of its leaves in turn, in the binary data format.
#pragma once

#include "runtime/values/npy.h"
#include "runtime/values/objects.c"

typedef enum { RD_TEXT, RD_BINARY, RD_NPY } rd_data_format;

// Writes each leaf as a value. The binary format has no units, so they stand as booleans.
RD_PRIVATE void rd_write_object(FILE* file, const rd_object* object, rd_data_format format) {
  for (int leaf = 0; leaf < object->type->leaf_count; leaf++) {
    const rd_leaf_type type = object->type->leaves[leaf];
    rd_value value = {type.element, type.rank, {0}, object->leaves[leaf].data};
    rd_fetch_leaf(object, leaf);
    memcpy(value.shape, object->leaves[leaf].shape, (size_t)type.rank * sizeof(int64_t));
    if (format == RD_TEXT) {
      rd_write_text(file, &value);
      fputc('\n', file);
    } else if (type.element != RD_UNIT) {
      (format == RD_NPY ? rd_write_npy : rd_write_binary)(file, &value);
    } else if (format == RD_BINARY) {
      fprintf(file, "b\2%cbool", type.rank);
      fwrite(value.shape, sizeof(int64_t), (size_t)type.rank, file);
      for (int64_t count = rd_element_count(value.shape, type.rank); count > 0; count--) {
        fputc(0, file);
      }
    }
  }
}

RD_PRIVATE rd_element rd_stored_element(rd_element element) {
  return element == RD_UNIT ? RD_BOOL : element;
}

// Sets a leaf that has no memory yet. Frees the object on failure.
RD_PRIVATE rd_object* rd_with_leaf(struct futhark_context* ctx, rd_object* object, int leaf,
                                   const void* shape, const void* data) {
  const rd_leaf_type* type = &object->type->leaves[leaf];
  const rd_type alone = {"", RD_PRIMITIVE, type->rank, 0, 1, type, 0, NULL, NULL};
  int64_t aligned[RD_MAX_RANK];
  memcpy(aligned, shape, (size_t)type->rank * sizeof(int64_t));
  rd_object* part = rd_new_primitive(ctx, &alone, data, aligned);
  if (!part) {
    rd_free_object(ctx, object);
    return NULL;
  }
  rd_share_leaves(ctx, object, leaf, part, 0, 1);
  rd_free_object(ctx, part);
  return object;
}

// Whether the leaves from `first` make a valid array of the type with `depth` dimensions: the
// leaves of each inner array agree on their outer sizes, and each sum's tag names a variant.
RD_PRIVATE bool rd_is_consistent(const rd_object* object, const rd_type* type, int first,
                                 int depth) {
  const rd_leaf* leaves = object->leaves + first;
  if (type->kind == RD_ARRAY) {
    for (int leaf = 1; leaf < type->leaf_count; leaf++) {
      if (memcmp(leaves[0].shape, leaves[leaf].shape,
                 (size_t)(depth + type->rank) * sizeof(int64_t)) != 0) {
        return false;
      }
    }
    return rd_is_consistent(object, rd_type_at(type->element_type), first, depth + type->rank);
  }
  if (type->kind == RD_SUM) {
    int variants = 0;
    while (type->variants[variants]) {
      variants++;
    }
    if (rd_fetch_leaf(object, first) != 0) {
      return false;
    }
    for (uint64_t tag = 0, tags = rd_leaf_bytes(object, first, 0); tag < tags; tag++) {
      if (((const uint8_t*)leaves[0].data)[tag] >= variants) {
        return false;
      }
    }
  }
  for (int index = 0; index < type->member_count; index++) {
    const rd_member* member = &type->members[index];
    if (!rd_is_consistent(object, rd_type_at(member->type), first + member->first_leaf, depth)) {
      return false;
    }
  }
  return true;
}

// Checks an object whose leaves were read one by one. Gives it back, or frees it and gives null if
// they do not fit together.
RD_PRIVATE rd_object* rd_if_consistent(struct futhark_context* ctx, rd_object* object) {
  if (object && !rd_is_consistent(object, object->type, 0, 0)) {
    rd_refuse(ctx, rd_format("The data is not a stored value of type %s.\n", object->type->name));
    rd_free_object(ctx, object);
    return NULL;
  }
  return object;
}
