#include "api/library.h"

#include <fmt/format.h>

#include "print/c_text.h"

namespace raido::api {

using namespace print;

namespace {

using Kind = ApiType::Kind;

/// A function's parameters, and the C array in which they go to the run-time system.
struct Parameters {
  Codes declarations;
  Codes items;

  void add(const std::string& type, const Code& name, bool by_address = false) {
    declarations.push_back(type + name);
    items.push_back((by_address ? "&" : "") + name);
  }
  void add_value(const ApiType& type, const Code& name) {
    add("const " + type.c_type(), name, type.is_scalar());
  }
  void add_out(const ApiType& type, const Code& name) { add(type.c_type() + "*", name); }
  Code list() const { return declarations.empty() ? "" : ", " + comma_separated(declarations); }
  Code array(std::string_view type) const {
    return items.empty() ? "NULL" : fmt::format("({}[]){{{}}}", type, comma_separated(items));
  }
};

Parameters numbers(std::string_view stem, int count) {
  Parameters parameters;
  for (int position = 0; position < count; ++position) {
    parameters.add("int64_t ", fmt::format("{}{}", stem, position));
  }
  return parameters;
}

class Generator {
 public:
  Generator(const ApiTypes& types, std::string_view backend)
      : types_(types),
        raw_type_(backend == "opencl"   ? "cl_mem "
                  : backend == "cuda"   ? "CUdeviceptr "
                  : backend == "hip"    ? "hipDeviceptr_t "
                  : backend == "vulkan" ? "uint64_t "
                                        : "unsigned char *") {}

  LibraryFunctions made;

  void add_type(int index) {
    const ApiType& type = types_[index];
    const std::string self = type.c_type();
    made.declarations += "\n" + commented(type.name);
    function("int ", api_function("free", type), fmt::format(", {}obj", self),
             "rd_api_free(ctx, obj)");
    if (type.kind == Kind::Primitive) {
      add_primitive_array(type, index);
    } else {
      function("int ", api_function("store", type),
               fmt::format(", const {}obj, void **p, size_t *n", self),
               "rd_api_store(ctx, obj, p, n)");
      function(self, api_function("restore", type), ", const void *p",
               fmt::format("rd_api_restore(ctx, {}, p)", index));
    }
    if (type.rank > 0) {
      add_array(type, index);
    }
    if (type.kind == Kind::Sum) {
      add_sum(type, index);
    } else if (type.kind == Kind::Record || !type.members.empty()) {
      add_fields(type, index);
    } else if (type.kind == Kind::Abstract) {
      made.declarations += commented("Always fails; the manifest's schema wants it.");
      function("int ", api_function("new", type), fmt::format(", {}*out", self),
               fmt::format("rd_api_refuse_abstract(ctx, {})", index));
    }
  }

  void add_entry(const ir::EntryPoint& entry, int index, bool spreads_tuples) {
    const ApiType& result = types_[types_.index_of(entry.result.type)];
    const bool spread = spreads_tuples && is_written_tuple(result);
    Parameters outs;
    for (std::size_t member = 0; spread && member < result.members.size(); ++member) {
      outs.add_out(types_[result.members[member].type], fmt::format("out{}", member));
    }
    if (!spread) {
      outs.add_out(result, spreads_tuples ? "out0" : "out");
    }
    Parameters ins;
    std::string signature = "entry " + entry.name.str();
    for (const ir::EntryValue& parameter : entry.parameters) {
      ins.add_value(types_[types_.index_of(parameter.type)], fmt::format("in{}", ins.items.size()));
      signature += fmt::format(" ({}: {})", parameter.name.empty() ? "_" : parameter.name,
                               parameter.written);
    }
    made.declarations +=
        "\n" + commented(entry.documentation) + commented(signature + " : " + entry.result.written);
    function("int ", entry_function(entry, types_), outs.list() + ins.list(),
             fmt::format("rd_api_call(ctx, {}, {}, {}, {})", index, spread, outs.array("void*"),
                         ins.array("const void*")));
  }

 private:
  void function(const std::string& result, const Code& name, const Code& parameters,
                const Code& value) {
    const std::string header =
        fmt::format("{}{}(struct {}_context *ctx{})", result, name, types_.prefix, parameters);
    made.names.push_back(name);
    made.declarations += header + ";\n";
    made.definitions += fmt::format("\n{} {{\n  return {};\n}}\n", header, value);
  }

  void add_primitive_array(const ApiType& type, int index) {
    const std::string self = type.c_type();
    const std::string element = types_[type.element_type].c_type();
    const Parameters shape = numbers("dim", type.rank);
    function(self, api_function("new", type),
             fmt::format(", const {}*data{}", element, shape.list()),
             fmt::format("(void*)rd_new_primitive(ctx, rd_type_at({}), data, {})", index,
                         shape.array("int64_t")));
    function(
        self, api_function("new_raw", type), ", " + raw_type_ + "data" + shape.list(),
        fmt::format("rd_api_new_raw(ctx, {}, (uintptr_t)data, {})", index, shape.array("int64_t")));
    function("int ", api_function("values", type), fmt::format(", {}arr, {}*data", self, element),
             "rd_api_values(arr, data)");
    function(raw_type_, api_function("values_raw", type), fmt::format(", {}arr", self),
             fmt::format("({})rd_api_values_raw(ctx, arr)", raw_type_));
  }

  void add_array(const ApiType& type, int index) {
    const std::string self = type.c_type();
    const std::string element = types_[type.element_type].c_type();
    const Parameters indices = numbers("i", type.rank);
    const Parameters shape = numbers("dim", type.rank);
    function("const int64_t *", api_function("shape", type), fmt::format(", {}arr", self),
             "((rd_object*)arr)->leaves[0].shape");
    function("int ", api_function("index", type),
             fmt::format(", {}*out, {}arr{}", element, self, indices.list()),
             fmt::format("rd_unwrap(rd_get_element(ctx, (void*)arr, {}), out)",
                         indices.array("int64_t")));
    if (type.kind == Kind::Array) {
      function("int ", api_function("set", type),
               fmt::format(", {}arr, {}elem{}", self, element, indices.list()),
               fmt::format(
                   "rd_set_element(ctx, (void*)arr, rd_locate(ctx, (void*)arr, {}), (void*)elem)",
                   indices.array("int64_t")));
      function("int ", api_function("new", type),
               fmt::format(", {}*out, {}*elems{}", self, element, shape.list()),
               fmt::format("rd_unwrap(rd_array_of(ctx, rd_type_at({}), (void*)elems, {}), out)",
                           index, shape.array("int64_t")));
    }
  }

  void add_fields(const ApiType& type, int index) {
    Parameters fields;
    for (const ApiType::Member& field : type.members) {
      function("int ", api_function("project", type, field.label),
               fmt::format(", {}*out, const {}obj", types_[field.type].c_type(), type.c_type()),
               fmt::format("rd_unwrap(rd_project(ctx, (const void*)obj, {}), out)",
                           fields.items.size()));
      fields.add_value(types_[field.type], "f_" + as_identifier(field.label));
    }
    function(
        "int ", api_function(type.kind == Kind::Record ? "new" : "zip", type),
        fmt::format(", {}*out{}", type.c_type(), fields.list()),
        fmt::format("rd_api_compose(ctx, {}, 0, out, {})", index, fields.array("const void*")));
  }

  void add_sum(const ApiType& type, int index) {
    function("int ", api_function("variant", type), fmt::format(", const {}v", type.c_type()),
             "rd_variant((const void*)v)");
    for (int variant = 0; variant < std::ssize(type.variants); ++variant) {
      Parameters ins;
      Parameters outs;
      for (const ApiType::Member& member : type.members) {
        if (member.variant == variant) {
          outs.add_out(types_[member.type], fmt::format("v{}", ins.items.size()));
          ins.add_value(types_[member.type], fmt::format("v{}", ins.items.size()));
        }
      }
      function("int ", api_function("new", type, type.variants[variant]),
               fmt::format(", {}*out{}", type.c_type(), ins.list()),
               fmt::format("rd_api_compose(ctx, {}, {}, out, {})", index, variant,
                           ins.array("const void*")));
      function("int ", api_function("destruct", type, type.variants[variant]),
               fmt::format("{}, const {}obj", outs.list(), type.c_type()),
               fmt::format("rd_api_destruct(ctx, obj, {}, {})", variant, outs.array("void*")));
    }
  }

  const ApiTypes& types_;
  std::string raw_type_;
};

}  // namespace

std::string api_function(std::string_view operation, const ApiType& type, std::string_view member) {
  return fmt::format("{}_{}_{}{}{}", type.prefix, operation, type.c_name, member.empty() ? "" : "_",
                     as_identifier(member));
}

std::string entry_function(const ir::EntryPoint& entry, const ApiTypes& types) {
  return types.prefix + "_entry_" + as_identifier(entry.name.text());
}

bool is_written_tuple(const ApiType& type) {
  return type.is_tuple() && !type.members.empty() && type.name.starts_with('(');
}

LibraryFunctions library_functions(const ir::Program& program, const ApiTypes& types,
                                   std::string_view backend, bool spreads_tuples) {
  Generator generator(types, backend);
  for (const ApiType& type : types.all()) {
    generator.made.declarations +=
        type.is_scalar() ? "" : fmt::format("struct {}_{};\n", type.prefix, type.c_name);
  }
  for (int index = 0; index < std::ssize(types.all()); ++index) {
    if (!types[index].is_scalar()) {
      generator.add_type(index);
    }
  }
  for (int index = 0; index < std::ssize(program.entry_points); ++index) {
    generator.add_entry(program.entry_points[index], index, spreads_tuples);
  }
  return std::move(generator.made);
}

}  // namespace raido::api
