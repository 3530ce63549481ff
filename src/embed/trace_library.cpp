// Lets traced code call the standard library, which is written in Futhark. A call becomes a small
// program, whose lowered entry point is copied into the trace:
//
//     sort::by(le, xs)   =>   import "/raido/sort"
//                             entry by (a: []f32) = sort.by f a
//
// `f` stands for the user's C++ function. It is a function without a body, and each call of it is
// replaced by a trace of the user's.

#include <fmt/format.h>

#include "check/check.h"
#include "driver/cache.h"
#include "embed/errors.h"
#include "embed/tracer.h"
#include "lower/lower.h"
#include "support/stack.h"

namespace raido::detail {
namespace {

using namespace embed;

constexpr std::string_view stand_in = "users_function";

/// The Futhark type of the leaves of one element.
std::string element_type(const Operands& leaves) {
  std::vector<std::string_view> names;
  for (const Operand leaf : leaves) {
    names.push_back(name_of(leaf->element()));
  }
  return fmt::format("({})", fmt::join(names, ", "));
}

std::string declare_stand_in(Takes takes, const std::string& element) {
  if (takes == Takes::Vector) {
    return fmt::format("def {0} [n] (x: [n]{1}) : [n]{1} = ???\n", stand_in, element);
  }
  return fmt::format("def {0} (x: {1}) (y: {1}) : {2} = ???\n", stand_in, element,
                     takes == Takes::Comparison ? "bool" : element);
}

/// The arguments are made opaque so that equal ones stay apart, and can be told from their sizes.
std::string bind_function(Takes takes) {
  return takes == Takes::Vector
             ? fmt::format("let f = \\x -> {} (#[opaque] x) in ", stand_in)
             : fmt::format("let f = \\x y -> {} (#[opaque] x) (#[opaque] y) in ", stand_in);
}

std::string source_of(const LibraryCall& call, const std::vector<Operands>& arguments) {
  std::string text = fmt::format("import \"/raido/{}\"\n", call.module);
  if (call.function != nullptr) {
    text += declare_stand_in(call.takes, element_type(arguments[0]));
  }
  if (call.element != Element::Unit) {
    text += fmt::format("module m = {}.{}\n", call.module, name_of(call.element));
  }
  text += fmt::format("entry {}", call.name);
  char parameter = 'a';
  for (const Operands& leaves : arguments) {
    text += fmt::format(" ({}: ", parameter++);
    for (int axis = 0; axis < leaves[0]->rank(); ++axis) {
      text += "[]";
    }
    text += element_type(leaves) + ")";
  }
  return text + " = " + (call.function != nullptr ? bind_function(call.takes) : "") + call.code;
}

bool is_stand_in(Name function) {
  return function.text().starts_with(stand_in);
}

/// Copies library code into a trace. The functions that it calls get a prefix, since two programs
/// may have used one name.
class Splicer : public ir::Rewriter {
 public:
  Splicer(Tracer& tracer, std::string prefix, const Callback* function)
      : Rewriter(tracer),
        tracer_(tracer),
        prefix_(std::move(prefix)),
        function_(function),
        location_(tracer.provenance.location) {}
  using Rewriter::rewrite;

  Name renamed(Name function) const { return Name(prefix_ + function.str()); }

  void rewrite(const ir::Statement& statement) override {
    builder.provenance.location = location_;
    if (const auto* opaque = statement.as<ir::Opaque>()) {
      substitute(statement.result(),
                 builder.alias(lookup(opaque->value), lookup(opaque->value->type)));
    } else if (const auto* check = statement.as<ir::Assert>()) {
      ir::Assert own{
          lookup(check->condition), rebuild(statement)->as<ir::Assert>()->message, {location_}};
      builder.bind(std::move(own), rebind(statement.results));
    } else if (const auto* call = statement.as<ir::Call>()) {
      rewrite_call(statement, *call);
    } else {
      Rewriter::rewrite(statement);
    }
  }

 private:
  void rewrite_call(const ir::Statement& statement, const ir::Call& call) {
    if (!is_stand_in(call.function)) {
      const Operands arguments = lookup(call.arguments);
      builder.bind(ir::Call{renamed(call.function), arguments}, rebind(statement.results));
      return;
    }
    Operands arguments = call.arguments;
    std::erase_if(arguments,
                  [](Operand each) { return ir::defined_by<ir::Opaque>(each) == nullptr; });
    const Operands results = tracer_.invoke(*function_, lookup(arguments));
    for (std::size_t position = 0; position < results.size(); ++position) {
      const Operand old = statement.results[position];
      substitute(
          old, builder.copy(tracer_.coerce(results[position], lookup(old->type).shape,
                                           "The function's argument and result differ in shape")));
    }
  }

  Tracer& tracer_;
  std::string prefix_;
  const Callback* function_;
  Span location_;  ///< The user's line, which every error names.
};

/// Lowers the program, and hands its constants and inner functions to the tracer.
LibraryProgram load(Tracer& tracer, const std::string& source, Location where) {
  ir::Program lowered;
  guarded(where, [&] {
    run_on_large_stack([&] {
      const std::string path = driver::fingerprint(source) + ".fut";
      lowered = lower::lower(check::check_source(path, source), tracer.context, {});
    });
  });
  LibraryProgram loaded{.prefix = fmt::format("library{}_", tracer.library_programs.size()),
                        .leaf_count = lowered.entry_points[0].result.type.leaves.size()};
  for (const ir::Statement* each : lowered.constants.statements) {
    tracer.support.constants.statements.push_back(each);
  }
  for (const ir::Function& function : lowered.functions) {
    if (function.name == lowered.entry_points[0].function) {
      loaded.entry = function;
    } else if (!is_stand_in(function.name)) {
      Splicer splicer(tracer, loaded.prefix, nullptr);
      tracer.support.functions.push_back(splicer.rewrite(function));
      tracer.support.functions.back().name = splicer.renamed(function.name);
    }
  }
  return loaded;
}

}  // namespace

Nodes call_library(const LibraryCall& call, const std::vector<Nodes>& arguments, Location where) {
  Tracer& tracer = Tracer::at(where);
  std::vector<Operands> values;
  Operands given;
  for (const Nodes& each : arguments) {
    for (const Operand leaf : values.emplace_back(tracer.operands(each))) {
      ir::append(given, leaf->type.shape);
      given.push_back(leaf);
    }
  }
  const std::string source = source_of(call, values);
  if (!tracer.library_programs.contains(source)) {
    tracer.library_programs.emplace(source, load(tracer, source, where));
  }
  const LibraryProgram& program = tracer.library_programs.at(source);
  Splicer splicer(tracer, program.prefix, call.function);
  splicer.substitute(program.entry.parameters, given);
  const Operands results = splicer.inline_body(program.entry.body);
  return tracer.nodes(OperandSpan(results).last(program.leaf_count));
}

}  // namespace raido::detail
