#include "print/program.h"

#include <fmt/format.h>

#include <algorithm>

#include "print/kernels.h"
#include "print/statements.h"

namespace raido::print {
namespace {

using Role = loops::Function::Role;

/// The parameters that every task has before its arguments.
constexpr std::size_t chunk_parameters = 3;

/// Whether it runs once in a call from outside, and leaves all the loops to tasks and kernels.
bool only_sets_up(const loops::Function& function) {
  return (function.role == Role::Entry || function.role == Role::Initialiser) &&
         !loops::contains(function.body, loops::is_loop) &&
         loops::contains(function.body, [](const loops::Statement& each) {
           return each.is<loops::RunTask>() || each.is<loops::StartKernel>();
         });
}

class HostPrinter {
 public:
  HostPrinter(const loops::Program& program, bool has_line_directives)
      : program_(program), names_(program), has_line_directives_(has_line_directives) {}

  PrintedProgram print() {
    made_.initialiser = names_(program_.functions[0].name);
    for (const Expression entry : program_.entry_points) {
      made_.entry_points.push_back(names_(entry));
    }
    declare_data();
    for (const loops::Function& function : program_.functions) {
      if (function.role != Role::Kernel) {
        define(function);
      }
    }
    if (program_.target->gpu) {
      made_.device_program = print_device_program(program_, names_) + "\n";
    }
    return std::move(made_);
  }

 private:
  void declare_data() {
    const ExpressionPrinter spell(names_, program_.functions[0]);
    made_.globals = "struct rd_constants {\n  char unused;\n";
    for (const Expression global : program_.globals) {
      made_.globals += fmt::format("  {} {};\n", spell.type(global->type), names_(global));
    }
    made_.globals += "};\n\n";
    for (const loops::Table& table : program_.tables) {
      if (table.name->type.space == loops::Space::Host) {
        made_.definitions.push_back(
            {.name = names_(table.name),
             .declaration = "static const " + print_table(table, names_) + "\n",
             .stands_alone = true});
      }
    }
  }

  /// A task takes its arguments in a struct of its own name. Gives the code that unpacks that.
  Code declare_arguments(const loops::Function& task, const ExpressionPrinter& spell,
                         Code& declaration) {
    Code fields;
    Code unpacking = fmt::format("  const struct {}* captured = argument;\n", names_(task.name));
    for (const Expression each : std::span(task.parameters).subspan(chunk_parameters)) {
      fields += fmt::format("  {} {};\n", spell.type(each->type), names_(each));
      unpacking +=
          fmt::format("  {0} const {1} = captured->{1};\n", spell.type(each->type), names_(each));
    }
    declaration += fmt::format("struct {} {{\n  char unused;\n{}}};\n", names_(task.name), fields);
    return unpacking;
  }

  Code load_globals(const loops::Function& function, const ExpressionPrinter& spell) {
    loops::ExpressionSet own(function.parameters.begin(), function.parameters.end());
    own.insert(function.results.begin(), function.results.end());
    Code loads;
    for (const Expression free :
         program_.globals.empty() ? Expressions() : loops::free_variables(function.body)) {
      if (!own.contains(free)) {
        loads += fmt::format("  {0} const {1} = RD_GLOBALS->{1};\n", spell.type(free->type),
                             names_(free));
      }
    }
    return loads;
  }

  Code header_of(const loops::Function& function, const ExpressionPrinter& spell) {
    const bool is_task = function.role == Role::Task;
    Codes parameters = {"rd_worker* worker"};
    if (is_task) {
      parameters.emplace_back("const void* argument");
    }
    for (const Expression result : function.results) {
      parameters.push_back(fmt::format("{}* {}", spell.type(result->type), names_(result)));
    }
    for (const Expression each :
         std::span(function.parameters)
             .first(is_task ? chunk_parameters : function.parameters.size())) {
      parameters.push_back(fmt::format("{} {}", spell.type(each->type), names_(each)));
    }
    return fmt::format("{}{} void {}({})",
                       is_task || function.role == Role::Piece ? "RD_TASK" : "RD_FUNCTION",
                       only_sets_up(function) ? " RD_UNOPTIMISED" : "", names_(function.name),
                       comma_separated(parameters));
  }

  void note_vectors(const loops::Body& body) {
    loops::for_each_statement(body, [&](const loops::Statement& statement) {
      if (!made_.uses_vectors) {
        loops::for_each_node(statement, [&](Expression node) {
          made_.uses_vectors |= node->type.is_vector() || node->type.is_interleaved ||
                                node->calls(loops::intrinsics::lanes);
        });
      }
    });
  }

  void define(const loops::Function& function) {
    names_.begin_function();
    note_vectors(function.body);
    const ExpressionPrinter spell(names_, function);
    const Code header = header_of(function, spell);
    const bool is_task = function.role == Role::Task;
    Definition made{.name = names_(function.name),
                    .stands_alone = is_task || function.role == Role::Piece};
    Code body = is_task ? declare_arguments(function, spell, made.declaration)
                        : load_globals(function, spell);
    body += print_body(function, names_, has_line_directives_);
    made.declaration += header + ";\n";
    made.body =
        fmt::format("{}{} {{\n{}}}\n\n",
                    has_line_directives_ ? line_directive(function.location) : "", header, body);
    made_.definitions.push_back(std::move(made));
  }

  const loops::Program& program_;
  Names names_;
  bool has_line_directives_;
  PrintedProgram made_;
};

}  // namespace

PrintedProgram print_program(const loops::Program& program, bool has_line_directives) {
  return HostPrinter(program, has_line_directives).print();
}

}  // namespace raido::print
