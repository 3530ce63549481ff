#include "ir/print.h"

#include <fmt/format.h>

#include <algorithm>

#include "ir/traverse.h"

namespace raido::ir {
namespace {

std::string_view name_of(Kind kind) {
#define RAIDO_NAME(name) #name,
  constexpr std::string_view names[] = {RAIDO_OPERATIONS(RAIDO_NAME)};
#undef RAIDO_NAME
  return names[static_cast<int>(kind)];
}

std::string_view name_of(const Output& output) {
  constexpr std::string_view names[] = {"Collect", "Reduce", "Filter", "Concatenate", "Hist"};
  const bool scatters = output.kind == OutputKind::Accumulate && output.combiner.empty();
  return scatters ? "Scatter" : names[static_cast<int>(output.kind)];
}

std::string_view name_of(Schedule schedule) {
  constexpr std::string_view names[] = {"", "Parallel", "Sequential", "Block"};
  return names[static_cast<int>(schedule)];
}

template <class Items, class Show>
std::string listed(const Items& items, Show show) {
  std::string text;
  for (const auto& item : items) {
    text += (text.empty() ? "" : ", ") + show(item);
  }
  return text;
}

std::string list(OperandSpan operands) {
  return listed(operands, [](Operand operand) { return print(operand); });
}

std::string declare(OperandSpan variables) {
  return listed(variables, [](Operand each) { return print(each) + ": " + print(each->type); });
}

std::string list(const std::vector<Subscript>& subscripts) {
  return listed(subscripts, [](const Subscript& each) {
    return each.is_range() ? fmt::format("{} :+ {} * {}", print(each.start), print(each.count),
                                         print(each.stride))
                           : print(each.start);
  });
}

std::string quote(const Message& message) {
  std::string text;
  for (const Message::Part& part : message.parts) {
    text += part.text + (part.value != nullptr ? "{" + print(part.value) + "}" : "");
  }
  return '"' + text + '"';
}

class Printer {
 public:
  std::string text;

  void statement(const Statement& statement) {
    write("{} = ", declare(statement.results));
    if (!statement.certificates.empty()) {
      write("<{}> ", list(statement.certificates));
    }
    visit(statement, [&](const auto& operation) { show(operation); });
  }

  void body(const Body& body) {
    text += "{";
    ++indent_;
    for (const Statement* each : body.statements) {
      new_line();
      statement(*each);
    }
    new_line();
    write("in {}", list(body.results));
    --indent_;
    new_line();
    text += "}";
  }

 private:
  template <class... Arguments>
  void write(std::string_view format, const Arguments&... arguments) {
    text += fmt::format(fmt::runtime(format), arguments...);
  }

  void new_line() { text += "\n" + std::string(2 * indent_, ' '); }

  void show(const Lambda& lambda) {
    if (!lambda.parameters.empty()) {
      write(" \\{} -> ", declare(lambda.parameters));
      body(lambda.body);
    }
  }

  void show(const Combiner& combiner) {
    if (!combiner.empty()) {
      write(" from ({}){}", list(combiner.neutral), combiner.commutative ? " commutative" : "");
      show(combiner.lambda);
    }
  }

  void show(const Primitive& operation) {
    write("{}({})", ir::name_of(operation.op), list(operation.operands));
  }
  void show(const Assert& operation) {
    write("assert({}, {})", print(operation.condition), quote(operation.message));
  }
  void show(const Alias& operation) { write("{}", print(operation.value)); }
  void show(const Opaque& operation) { write("opaque({})", print(operation.value)); }
  void show(const Trace& operation) { write("trace({})", quote(operation.message)); }
  void show(const Tuning& operation) {
    write("tuning({}, {})", operation.name.text(), print(operation.otherwise));
    if (operation.compared != nullptr) {
      write(" <= {}", print(operation.compared));
    }
  }
  void show(const ArrayLiteral& operation) { write("[{}]", list(operation.rows)); }
  void show(const Scratch& /*unused*/) { write("scratch"); }
  void show(const Copy& operation) {
    write("{}({})", operation.manifest ? "manifest" : "copy", print(operation.array));
  }
  void show(const Concat& operation) { write("concat({})", list(operation.arrays)); }
  void show(const Index& operation) {
    write("{}[{}]", print(operation.array), list(operation.indices));
  }
  void show(const Slice& operation) {
    write("{}[{}]", print(operation.array), list(operation.subscripts));
  }
  void show(const Reshape& operation) { write("reshape({})", print(operation.array)); }
  void show(const Call& operation) {
    write("{}({})", operation.function.text(), list(operation.arguments));
  }

  void show(const Rearrange& operation) {
    write("rearrange({}; {})", print(operation.array),
          fmt::to_string(fmt::join(operation.permutation, ", ")));
  }

  void show(const Update& operation) {
    write("{} with [{}] = {}", print(operation.array), list(operation.subscripts),
          print(operation.value));
  }

  void show(const Accumulate& operation) {
    write("accumulate({}) at [{}] ({})", list(operation.arrays), list(operation.indices),
          list(operation.values));
    show(operation.combine);
  }

  void show(const If& operation) {
    write("if {} ", print(operation.condition));
    body(operation.then_body);
    write(" else ");
    body(operation.else_body);
  }

  void show(const Loop& operation) {
    write("loop ({}) = ({}) ", declare(operation.parameters), list(operation.initial));
    if (operation.index != nullptr) {
      write("for {} < {} ", print(operation.index), print(operation.bound));
    } else {
      write("while ");
      body(operation.condition);
      write(" do ");
    }
    body(operation.body);
  }

  void show(const Soac& operation) {
    write("{}soac {} < {} ",
          operation.schedule == Schedule::Undecided
              ? ""
              : fmt::format("{} ", name_of(operation.schedule)),
          print(operation.index), print(operation.width));
    body(operation.body);
    for (const Output& output : operation.outputs) {
      write(" {}", name_of(output));
      if (output.kind == OutputKind::Accumulate) {
        write("({}) = ({})", declare(output.parameters), list(output.initial));
      }
      show(output.combiner);
    }
  }

  void show(const Prefix& operation) {
    write("prefix({}) over {}", list(operation.values), print(operation.index));
    show(operation.combiner);
  }

  void show(const Differentiate& operation) {
    constexpr std::string_view modes[] = {"jvp", "vjp", "with_vjp"};
    write("{}({}; {})", modes[static_cast<int>(operation.mode)], list(operation.arguments),
          list(operation.seeds));
    show(operation.function);
    show(operation.adjoint);
  }

  int indent_ = 0;
};

std::vector<std::string_view> names_of(const Statement& statement) {
  std::vector<std::string_view> names = {name_of(statement.kind)};
  if (const auto* primitive = statement.as<Primitive>()) {
    names.push_back(ir::name_of(primitive->op));
  }
  if (const auto* soac = statement.as<Soac>()) {
    names.push_back(is_map(*soac) ? "Map" : is_stream(*soac) ? "Stream" : "");
    names.push_back(name_of(soac->schedule));
    for (const Output& output : soac->outputs) {
      names.push_back(name_of(output));
    }
  }
  std::erase(names, "");
  return names;
}

void count(const Body& body, const std::string& path, std::map<std::string, int>& counts) {
  for (const Statement* statement : body.statements) {
    for (const std::string_view name : names_of(*statement)) {
      ++counts[std::string(name)];
      ++counts[fmt::format("{}/{}", path, name)];
    }
    for_each_body(*statement, [&](const Body& inner) {
      count(inner, fmt::format("{}/{}", path, name_of(statement->kind)), counts);
    });
  }
}

}  // namespace

std::string print(Operand operand) {
  if (operand->is_constant()) {
    return operand->constant.text();
  }
  return fmt::format("{}_{}", operand->hint.empty() ? "t" : operand->hint.text(), operand->id);
}

std::string print(const Type& type) {
  std::string text;
  for (const Operand size : type.shape) {
    text += "[" + print(size) + "]";
  }
  return text.append(raido::name_of(type.element));
}

std::string print(const Statement& statement) {
  Printer printer;
  printer.statement(statement);
  return printer.text;
}

std::string print(const Program& program) {
  Printer printer;
  if (!program.constants.statements.empty()) {
    printer.text += "constants ";
    printer.body(program.constants);
    printer.text += "\n\n";
  }
  for (const Function& function : program.functions) {
    std::size_t position = 0;
    const std::string parameters = listed(function.parameters, [&](const Operand& parameter) {
      return (function.consumes[position++] ? "*" : "") + declare({&parameter, 1});
    });
    printer.text += fmt::format("function {}({}) -> ({}) ", function.name.text(), parameters,
                                declare(function.results));
    printer.body(function.body);
    printer.text += "\n\n";
  }
  return printer.text;
}

std::map<std::string, int> count_operations(const Program& program) {
  std::map<std::string, int> counts;
  count(program.constants, "", counts);
  for (const Function& function : program.functions) {
    count(function.body, "", counts);
  }
  return counts;
}

}  // namespace raido::ir
