// Writes the type of a module. The checked program has no module types, only the names that each
// structure exports. So this asks the checker for the type of each name in a wrapper, which gives a
// parametric module arguments of the types that it asks for:
//
//     :mtype F      =>      module wrapper (X: S) = {
//                             module subject = F X
//                             def value0 = subject.c
//                           }

#include "debug/module_types.h"

#include <fmt/format.h>

#include <algorithm>

#include "check/tree/print.h"
#include "lower/modules.h"
#include "support/text.h"

namespace raido::debug {
namespace {

constexpr std::string_view wrapper_name = "wrapper''";
constexpr std::string_view subject_name = "subject''";

/// A parametric module's parameter as it was written, on one line: `(X: S)`.
std::string written_parameter(const check::Symbol& parameter) {
  std::string text = "(";
  int depth = 1;
  const std::string_view rest = parameter.span.file->text().substr(parameter.span.begin);
  for (const std::string_view line : lines_of(rest)) {
    for (const char each : line.substr(0, line.find("--"))) {
      text += each;
      depth += (each == '(' ? 1 : 0) - (each == ')' ? 1 : 0);
      if (depth == 0) {
        return fmt::format("{}", fmt::join(words_of(text), " "));
      }
    }
    text += ' ';
  }
  return text;
}

std::string with_parameters(std::string name, const std::vector<check::Symbol*>& parameters,
                            check::Printer& printer) {
  for (const check::Symbol* parameter : parameters) {
    constexpr const char* marks[] = {"'", "'~", "'^"};
    name += parameter->kind == check::SymbolKind::TypeParameter
                ? fmt::format(" {}{}", marks[static_cast<int>(parameter->liftedness)],
                              printer.symbol(*parameter))
                : fmt::format(" [{}]", printer.symbol(*parameter));
  }
  return name;
}

std::string type_spec(const check::Structure::TypeExport& exported) {
  constexpr const char* keywords[] = {"type", "type~", "type^"};
  const check::TypeDefinition& definition = *exported.definition;
  check::Printer printer;
  printer.number_no_more_sizes();
  const std::string head =
      fmt::format("{} {}", keywords[static_cast<int>(definition.liftedness)],
                  with_parameters(exported.name.str(), definition.parameters, printer));
  return definition.declares != nullptr ? head : head + " = " + printer.type(definition.type);
}

/// Lists the members of a module, and of the modules in it.
class MemberLister {
 public:
  MemberLister(const tools::Session& session, const std::string& parameters,
               const std::string& subject)
      : session_(session),
        start_(fmt::format("module {} {} = {{ module {} = {}\n", wrapper_name, parameters,
                           subject_name, subject)) {}

  /// Throws a UserError if the module at `path` is parametric.
  std::string describe(const std::string& path, const std::string& indent) const {
    const check::Program program = check(fmt::format("module opened = {{ open {} }}", path));
    const auto& opened = added_by(program)[0].module->as<check::Structure>();
    Words types;
    for (const check::Structure::TypeExport& exported : opened.types) {
      types.push_back(type_spec(exported));
    }
    Words values;
    Words modules;
    for (const auto& [name, symbol] : opened.exports) {
      if (symbol->kind == check::SymbolKind::Module) {
        modules.push_back(module_spec(path, name.str(), indent + "  "));
      } else {
        values.push_back(name.str());
      }
    }
    for (Words* group : {&types, &values, &modules}) {
      std::ranges::sort(*group);
    }
    std::string text = "{\n";
    for (const std::string& spec : types + value_specs(path, values) + modules) {
      text += fmt::format("{}  {}\n", indent, spec);
    }
    return text + indent + "}";
  }

 private:
  check::Program check(const std::string& declarations) const {
    return session_.check(start_, declarations, "}");
  }

  /// The declarations that `check` put in the wrapper.
  static std::span<const check::Declaration> added_by(const check::Program& program) {
    const check::Module* wrapper = program.files.back().structure->declarations.back().module;
    while (const auto* functor = wrapper->try_as<check::Functor>()) {
      wrapper = functor->body;
    }
    return std::span(wrapper->as<check::Structure>().declarations).subspan(1);
  }

  std::string module_spec(const std::string& path, const std::string& name,
                          const std::string& indent) const {
    try {
      return fmt::format("module {} : {}", name, describe(path + "." + name, indent));
    } catch (const UserError&) {
      return fmt::format("module {} : ... -> ...", name);
    }
  }

  Words value_specs(const std::string& path, const Words& names) const {
    std::string uses;
    for (std::size_t position = 0; position < names.size(); ++position) {
      uses += fmt::format("def value{} = ({}.{})\n", position, path, names[position]);
    }
    const check::Program program = check(uses);
    Words specs;
    for (const check::Declaration& use : added_by(program)) {
      const check::Scheme& scheme = *use.function->body->as<check::Variable>().scheme;
      const std::string& name = names[specs.size()];
      const bool is_operator = name.find_first_of("+-*/%=!><|&^") != std::string::npos;
      check::Printer printer;
      const std::string head =
          with_parameters(is_operator ? "(" + name + ")" : name, scheme.parameters, printer);
      specs.push_back(fmt::format("val {} : {}", head, printer.type(scheme.type)));
    }
    return specs;
  }

  const tools::Session& session_;
  std::string start_;  ///< The wrapper, up to the end of its first declaration.
};

/// Abstract types are named after the modules that they were made in.
std::string without_wrapper_names(std::string text) {
  for (const std::string_view name : {wrapper_name, subject_name}) {
    const std::string prefix = std::string(name) + ".";
    for (auto at = text.find(prefix); at != std::string::npos; at = text.find(prefix, at)) {
      text.erase(at, prefix.size());
    }
  }
  return text;
}

}  // namespace

std::string module_type_of(const tools::Session& session, const std::string& expression) {
  const check::Program program =
      session.check(fmt::format("module {} =\n", subject_name), expression, "");
  Arena arena;
  const check::Symbol* symbol = program.files.back().structure->declarations.back().symbol;
  const check::Module* module =
      lower::evaluate_modules(program, arena).front()->find(symbol)->module;
  std::string parameters;
  std::string arrows;
  std::string subject = "(" + expression + "\n)";
  while (const auto* functor = module->try_as<check::Functor>()) {
    parameters += written_parameter(*functor->parameter);
    arrows += written_parameter(*functor->parameter) + " -> ";
    subject += " " + functor->parameter->name.str();
    module = functor->body;
  }
  try {
    const MemberLister lister(session, parameters, subject);
    return arrows + without_wrapper_names(lister.describe(std::string(subject_name), ""));
  } catch (const UserError&) {
    if (parameters.empty()) {
      throw;
    }
    return arrows + "...";  // A parameter's module type is not in scope here.
  }
}

}  // namespace raido::debug
