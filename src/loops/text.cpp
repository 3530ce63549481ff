#include "loops/text.h"

#include <fmt/format.h>

#include "loops/traverse.h"

namespace raido::loops {
namespace {

template <class Enumeration>
std::string_view word_for(Enumeration value, std::initializer_list<std::string_view> words) {
  return std::data(words)[static_cast<std::size_t>(value)];
}

std::string text_of(Type type) {
  switch (type.sort) {
    case Sort::Number: return std::string(name_of(type.element));
    case Sort::Vector: return fmt::format("<{}>", name_of(type.element));
    case Sort::Buffer:
      return fmt::format("{}{}{}[{}]", type.is_volatile ? "volatile " : "",
                         type.is_interleaved ? "interleaved " : "",
                         word_for(type.space, {"", "global ", "shared ", "private ", "constant "}),
                         name_of(type.element));
    default:
      return std::string(word_for(type.sort, {"nothing", "", "", "", "text", "function", "block",
                                              "split", "slots", "leaf", "arguments"}));
  }
}

std::string quoted(std::string_view text) {
  std::string result = "\"";
  for (const char character : text) {
    result += character == '"' || character == '\\' || character == '\n' ? "\\" : "";
    result += character == '\n' ? 'n' : character;
  }
  return result + '"';
}

std::string_view symbol_of_exact(Op op) {
  switch (op) {
    case Op::Add: return "+";
    case Op::Sub: return "-";
    case Op::Mul: return "*";
    case Op::Quot: return "/";
    default: return "%";
  }
}

class TextWriter {
 public:
  std::string text;

  void write(const Statement& statement) {
    text.append(2 * depth_, ' ');
    std::visit([&](const auto& operation) { show(operation); }, statement.operation);
    text += '\n';
  }

  void write(const Function& function) {
    numbers_.clear();
    uses_of_name_.clear();
    put("{} {}(",
        word_for(function.role, {"initialiser", "entry", "function", "piece", "task", "kernel"}),
        spell(function.name));
    put("{})", declare(function.parameters));
    if (!function.results.empty()) {
      put(" -> ({})", declare(function.results));
    }
    if (!function.inputs.empty()) {
      put(" inputs ({})", spell(function.inputs));
    }
    text += function.has_pool ? " with a pool" : "";
    show(function.body);
    text += '\n';
  }

  void write(const Table& table) {
    put("table {}: {} =", spell(table.name), text_of(table.name->type));
    for (const ir::Constant& element : table.elements) {
      put(" {}", element.text());
    }
    text += '\n';
  }

  std::string spell(Expression node) {
    const Expressions& operands = node->operands;
    switch (node->form) {
      case Form::Constant:
        return node->element() == Scalar::I64 ? std::to_string(node->constant.integer())
                                              : node->constant.text();
      case Form::Variable: return name_of_variable(node);
      case Form::Symbol: return fmt::format("@{}.{}", node->text, node->serial);
      case Form::Text: return quoted(node->text);
      case Form::Null: return "null";
      case Form::Primitive: return spell_primitive(node);
      case Form::Intrinsic:
        return fmt::format(
            "#{}{}{}", node->intrinsic->name,
            node->type == node->intrinsic->result ? "" : "<" + text_of(node->type) + ">",
            operands.empty() ? "" : "(" + spell(operands) + ")");
      case Form::Contents:
        return fmt::format("contents<{}>({})", text_of(node->type), spell(operands));
      case Form::Element: return spell_element(node);
      default:
        constexpr int first = static_cast<int>(Form::Window);
        return fmt::format(
            "{}({})",
            word_for(static_cast<int>(node->form) - first,
                     {"window", "", "broadcast", "ramp", "lane", "rotate", "alternate"}),
            spell(operands));
    }
  }

 private:
  template <class... Arguments>
  void put(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    text += fmt::format(format, std::forward<Arguments>(arguments)...);
  }

  std::string name_of_variable(Expression variable) {
    const std::string name = variable->text.empty() ? "t" : variable->text;
    const auto [entry, is_new] = numbers_.try_emplace(variable);
    if (is_new) {
      entry->second = uses_of_name_[name]++;
    }
    return entry->second == 0 ? name : fmt::format("{}.{}", name, entry->second);
  }

  std::string spell_primitive(Expression node) {
    if (node->is_exact) {
      const std::string left = spell(node->operands[0]);
      return fmt::format("({} {} {})", left, symbol_of_exact(node->op), spell(node->operands[1]));
    }
    const bool converts = node->op == Op::Convert || node->op == Op::Reinterpret;
    return fmt::format("{}{}({})", name_of(node->op),
                       converts ? fmt::format("<{}>", name_of(node->element())) : "",
                       spell(node->operands));
  }

  std::string spell_element(Expression node) {
    const Expressions& operands = node->operands;
    std::string result = spell(operands[0]) + "[";
    result += spell(operands[1]);
    if (node->access != Access::Single) {
      result += word_for(node->access, {"", " consecutive", " reversed", " spaced", " strided",
                                        " gathered", " packed"});
      result += operands[2]->is(1) ? "" : " " + spell(operands[2]);
      result += operands[3]->is(1) ? "" : " where " + spell(operands[3]);
    }
    return result + "]";
  }

  std::string spell(const Expressions& expressions) {
    std::string list;
    for (const Expression each : expressions) {
      list += (list.empty() ? "" : ", ") + (each ? spell(each) : "_");
    }
    return list;
  }

  std::string declare(const Expressions& variables) {
    std::string list;
    for (const Expression each : variables) {
      list += fmt::format("{}{}: {}", list.empty() ? "" : ", ", spell(each), text_of(each->type));
    }
    return list;
  }

  /// Puts each word, and after it the spelling of its expression or expressions.
  void say() {}
  void say(std::string_view word, const auto& subject, const auto&... rest) {
    text += word;
    text += spell(subject);
    say(rest...);
  }

  void show(const Body& body) {
    text += " {\n";
    ++depth_;
    for (const Statement& statement : body) {
      write(statement);
    }
    text.append(2 * --depth_, ' ') += '}';
  }

  void show(const Operator& combine) {
    put(" ({})", declare(combine.left));
    put(" ({})", declare(combine.right));
    show(combine.body);
    say(" -> ", combine.results);
  }

  void show(const Grid& grid) {
    say(" blocks ", grid.blocks, " threads ", grid.threads, " pool ", grid.pool, " slots ",
        Expressions{grid.slots}, " mailboxes ", grid.mailboxes);
    if (!grid.iterations->is(0)) {
      say(" iterations ", grid.iterations);
    }
  }

  void show(const Bind& bind) {
    put("{} {}", bind.variable->is_mutable ? "var" : "let", declare({bind.variable}));
    if (bind.value) {
      say(" = ", bind.value);
    }
  }
  void show(const Array& array) {
    put("array {}", declare({array.variable}));
    say(" of ", array.count);
    if (!array.initial.empty()) {
      say(" = ", array.initial);
    }
  }
  void show(const Assign& assign) { say("", assign.variable, " = ", assign.value); }
  void show(const Store& store) {
    say("", store.place, " = ", store.value);
    if (store.streams) {
      say(" streams ", store.streams);
    }
  }
  void show(const Atomic& atomic) {
    if (atomic.old) {
      say("", atomic.old);
      text += " = ";
    }
    put("atomic {}", name_of(atomic.op));
    say(" ", atomic.place, ", ", atomic.value);
  }
  void show(const CompareSwap& swap) {
    say("", swap.swapped, " = swap ", swap.place, " from ", swap.expected, " to ", swap.value);
  }
  void show(const Do& effect) { say("", effect.call); }
  void show(const Call& call) {
    say("call ", call.function, "(", call.arguments, ") -> (", call.results);
    text += ')';
  }
  void show(const Fail& fail) {
    say("fail ", fail.format, fail.values.empty() ? "" : ", ", fail.values);
  }
  void show(const Export& global) { say("export ", global.variable); }
  void show(const If& branch) {
    say("if ", branch.condition);
    show(branch.then_body);
    if (!branch.else_body.empty()) {
      text += " else";
      show(branch.else_body);
    }
  }
  void show(const For& loop) {
    put("for {}", declare({loop.index}));
    say(" in ", loop.begin, " .. ", loop.end);
    if (!loop.step->is(1)) {
      say(" by ", loop.step);
    }
    text += word_for(loop.unrolling, {"", " rolled", " slightly unrolled", " unrolled"});
    show(loop.body);
  }
  void show(const While& loop) {
    if (!loop.head.empty()) {
      text += "do";
      show(loop.head);
    }
    say(loop.head.empty() ? "while " : " while ", loop.condition);
    if (!loop.body.empty()) {
      show(loop.body);
    }
  }
  void show(const Attempt& attempt) {
    say("attempt if ", attempt.condition);
    show(attempt.body);
  }
  void show(const Leave& /*leave*/) { text += "leave"; }
  void show(const Independent& loop) {
    say("independent ", loop.index, " in ", loop.begin, " .. ", loop.end, " with ", loop.lane);
    text += loop.in_pairs ? " in pairs" : "";
    if (loop.interior_begin) {
      say(" interior ", loop.interior_begin, " .. ", loop.interior_end);
    }
    show(loop.body);
    if (loop.interior_begin) {
      text += loop.has_scalar_edges ? " scalar edges" : " edges";
      show(loop.edges);
    }
    for (const Reduction& reduction : loop.reductions) {
      say(" reducing ", reduction.totals, " from ", reduction.neutral);
      text += reduction.commutes ? " in any order by" : " by";
      show(reduction.combine);
    }
  }
  void show(const Reduce& reduce) {
    put("reduce {}", reduce.reduction);
    say(": ", reduce.values);
  }
  void show(const Scan& scan) {
    put("let {}", declare(scan.results));
    say(" = scan ", scan.values, " into ", scan.carries);
    text += " by";
    show(scan.combine);
  }
  void show(const Append& append) {
    say("append ", append.values, " to ", append.buffers, " at ", append.count, " if ",
        append.keeps);
  }
  void show(const InTurn& turn) {
    text += "in turn";
    if (turn.place) {
      say(" at ", turn.place);
    }
    show(turn.body);
  }
  void show(const Copy& copy) {
    say(copy.is_in_soac ? "short copy " : "copy ", copy.shape, " from ", copy.from, " by ",
        copy.from_strides, " to ", copy.to, " by ", copy.to_strides);
  }
  void show(const Parallel& parallel) {
    say("parallel ", Expressions{parallel.begin, parallel.end, parallel.chunk}, " of ",
        parallel.split);
    show(parallel.body);
  }
  void show(const Launch& launch) {
    put("launch {}{}", launch.purpose, launch.updates_inputs ? " in place" : "");
    show(launch.grid);
    say(launch.restored.empty() ? "" : " restoring ", launch.restored);
    show(launch.body);
  }
  void show(const RunTask& run) {
    say(run.is_cold ? "cold run " : "run ", run.task, "(", run.arguments, ") over ", run.split);
  }
  void show(const StartKernel& start) {
    put("start {}({})", start.launch, spell(start.arguments));
    show(start.grid);
    say(start.restored.empty() ? "" : " restoring ", start.restored);
  }

  std::size_t depth_ = 0;
  ExpressionMap<int> numbers_;  ///< Among the variables of the same name, in order of first use.
  std::unordered_map<std::string, int> uses_of_name_;
};

}  // namespace

std::string_view name_of(Stage stage) {
  return word_for(stage, {"Lowered", "Vectorised", "Expanded", "Outlined"});
}

std::string to_text(const Program& program) {
  TextWriter writer;
  for (const Table& table : program.tables) {
    writer.write(table);
  }
  for (std::size_t number = 0; number < program.launches.size(); ++number) {
    writer.text +=
        fmt::format("launch {} is {}\n", number, writer.spell(program.launches[number].kernel));
  }
  for (const Function& function : program.functions) {
    writer.text += writer.text.empty() ? "" : "\n";
    writer.write(function);
  }
  return std::move(writer.text);
}

std::string to_text(const Statement& statement) {
  TextWriter writer;
  writer.write(statement);
  return std::move(writer.text);
}

}  // namespace raido::loops
