// Connects the interpreter to the data format, with the same reader and writer as compiled programs
// use.

#include "interpret/streams.h"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/values/value_reader.h"
#include "support/error.h"

namespace raido::interpret {
namespace {

using Kind = ir::ExternalType::Kind;

const ir::EntryPoint& find_entry(const ir::Program& program, std::string_view name) {
  std::vector<std::string_view> names;
  for (const ir::EntryPoint& entry : program.entry_points) {
    if (entry.name == name) {
      return entry;
    }
    names.push_back(entry.name.text());
  }
  throw UserError(fmt::format("there is no entry point `{}`; the program has: {}", name,
                              fmt::join(names, ", ")));
}

/// Whether the data format can express the type: scalars, arrays of scalars, and records of those.
bool is_data(const ir::ExternalType& type) {
  return type.kind == Kind::Primitive ||
         (type.kind == Kind::Record && std::ranges::all_of(type.members, is_data));
}

Datum read_leaf(rd_reader& reader, ir::ExternalType::Leaf leaf, std::size_t argument) {
  if (leaf.element == Scalar::Unit) {
    return {};
  }
  rd_value value;
  if (!rd_read_value(&reader, static_cast<rd_element>(leaf.element), leaf.rank, &value)) {
    throw RunError(fmt::format("Error: argument {}: {}", argument, reader.error));
  }
  const std::unique_ptr<void, void (*)(void*)> data(value.data, std::free);
  if (leaf.rank == 0) {
    return ir::Constant::load(leaf.element, data.get());
  }
  const Array array = Array::allocate(leaf.element, {value.shape, value.shape + leaf.rank});
  std::memcpy(array.buffer.get(), data.get(), array.element_count() * size_in_bytes(leaf.element));
  return array;
}

void print_leaf(std::FILE* output, Datum datum) {
  rd_value value{static_cast<rd_element>(datum.scalar.type), 0, {}, &datum.scalar.bits};
  if (datum.array) {
    datum = datum.array->copy();
    value = {static_cast<rd_element>(datum.array->element),
             static_cast<int>(datum.array->shape.size()),
             {},
             datum.array->buffer.get()};
    std::ranges::copy(datum.array->shape, value.shape);
  }
  rd_write_text(output, &value);
  std::fputc('\n', output);
}

}  // namespace

void run_on_streams(const ir::Program& program, std::string_view entry_name, std::FILE* input,
                    std::FILE* output) {
  run_on_streams(program, entry_name, input, output,
                 [&](const ir::EntryPoint& entry, const std::vector<Datum>& arguments) {
                   return run(program, entry, arguments);
                 });
}

void run_on_streams(const ir::Program& program, std::string_view entry_name, std::FILE* input,
                    std::FILE* output,
                    const std::function<std::vector<Datum>(const ir::EntryPoint&,
                                                           const std::vector<Datum>&)>& run) {
  const ir::EntryPoint& entry = find_entry(program, entry_name);
  rd_reader reader;
  rd_reader_open(&reader, input);
  std::vector<Datum> arguments;
  for (std::size_t position = 0; position < entry.parameters.size(); ++position) {
    const ir::ExternalType& type = entry.parameters[position].type;
    if (!is_data(type)) {
      throw RunError(
          fmt::format("Error: argument {} has type {}, which has no external representation.",
                      position + 1, type.name));
    }
    for (const ir::ExternalType::Leaf leaf : type.leaves) {
      arguments.push_back(read_leaf(reader, leaf, position + 1));
    }
  }
  if (!rd_reader_at_end(&reader)) {
    throw RunError(
        fmt::format("Error: line {}, column {}: there is more input than `{}` has parameters.",
                    reader.line, reader.column, entry_name));
  }
  for (const Datum& leaf : run(entry, arguments)) {
    if (leaf.array || leaf.scalar.type != Scalar::Unit) {
      print_leaf(output, leaf);
    }
  }
}

}  // namespace raido::interpret
