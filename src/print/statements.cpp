#include "print/statements.h"

#include <fmt/format.h>

#include "support/error.h"
#include "support/temporarily.h"

namespace raido::print {
namespace {

using namespace loops;

class StatementPrinter {
 public:
  StatementPrinter(const Function& function, Names& names, bool has_line_directives)
      : names_(names),
        spell_(names, function),
        is_kernel_(function.role == Function::Role::Kernel),
        has_line_directives_(has_line_directives),
        location_(function.location) {}

  Code text;

  void print(const Body& body) {
    const Temporarily deeper(depth_, depth_ + 1);
    for (const Statement& statement : body) {
      const Temporarily located(
          location_, statement.location.file != nullptr ? statement.location : location_);
      std::visit([&](const auto& operation) { print(operation); }, statement.operation);
    }
  }

 private:
  void put(std::string_view line) {
    constexpr std::size_t deepest_indent = 40;
    text += has_line_directives_ ? line_directive(location_) : "";
    text.append(2 * std::min(depth_, deepest_indent), ' ').append(line) += '\n';
  }

  template <class... Arguments>
  void line(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    put(fmt::format(format, std::forward<Arguments>(arguments)...));
  }

  void block(const Code& header, const Body& body) {
    put(header + " {");
    print(body);
    put("}");
  }

  static std::string_view space_of(Expression place) {
    return place->operands[0]->type.space == Space::Shared ? "local" : "global";
  }

  /// For the statements that the passes have replaced by now.
  void print(const auto& /*operation*/) {
    throw InternalError("a statement reached the printer too early");
  }

  void print(const Bind& bind) {
    const Expression variable = bind.variable;
    const Code value = spell_(bind.value ? bind.value : blank(variable->type));
    line("{}{} {} = {};", spell_.type(variable->type), variable->is_mutable ? "" : " const",
         names_(variable), value);
  }

  void print(const Array& array) {
    const Type type = array.variable->type;
    const Code declarator = fmt::format("{}[{}]", names_(array.variable), spell_(array.count));
    if (type.sort == Sort::Slots) {
      line("rd_slot {} = {{{{{{0}}}}}};", declarator);
      return;
    }
    line("{}{} {}{}{};", type.space == Space::Shared ? "RD_SHARED " : "", scalar_type(type.element),
         declarator, is_kernel_ || type.is_interleaved ? " RD_ALIGNED" : "",
         array.initial.empty() ? "" : " = {" + comma_separated(spell_(array.initial)) + "}");
  }

  void print(const Assign& assign) {
    line("{} = {};", spell_(assign.variable), spell_(assign.value));
  }

  void print(const Store& store) {
    if (store.place->type.is_vector()) {
      line("{};", spell_.vector_store(store));
    } else {
      line("{} = {};", spell_(store.place), spell_(store.value));
    }
  }

  void print(const Atomic& atomic) {
    const Code arguments = spell_.address(atomic.place) + ", " + spell_(atomic.value);
    const Code result = atomic.old ? spell_(atomic.old) + " = " : "";
    if (is_kernel_) {
      line("{}rd_atomic_{}_{}_{}({});", result, name_of(atomic.op),
           name_of(atomic.place->element()), space_of(atomic.place), arguments);
    } else {
      line("{}__atomic_fetch_{}({}, __ATOMIC_RELAXED);", result, name_of(atomic.op), arguments);
    }
  }

  void print(const CompareSwap& swap) {
    const Code arguments = fmt::format("{}, &{}, {}", spell_.address(swap.place),
                                       spell_(swap.expected), spell_(swap.value));
    if (is_kernel_) {
      line("{} = rd_exchange_{}_{}({});", spell_(swap.swapped), name_of(swap.place->element()),
           space_of(swap.place), arguments);
    } else {
      line("{} = rd_exchange({}, {});", spell_(swap.swapped), scalar_type(swap.place->element()),
           arguments);
    }
  }

  void print(const Do& effect) { line("{};", spell_(effect.call)); }

  void print(const Call& call) {
    Codes arguments = {"worker"};
    for (const Expression result : call.results) {
      arguments.push_back("&" + spell_(result));
    }
    std::ranges::copy(spell_(call.arguments), std::back_inserter(arguments));
    line("{}({});", names_(call.function), comma_separated(arguments));
  }

  void print(const Fail& fail) {
    Codes arguments = {"worker", spell_(fail.format)};
    for (const Expression value : fail.values) {
      arguments.push_back(fmt::format("({}){}", spell_.type(value->type), spell_.operand(value)));
    }
    line("rd_fail({});", comma_separated(arguments));
  }

  void print(const Export& global) { line("RD_GLOBALS->{0} = {0};", names_(global.variable)); }

  void print(const If& branch) {
    line("if ({}) {{", spell_(branch.condition));
    print(branch.then_body);
    if (!branch.else_body.empty()) {
      put("} else {");
      print(branch.else_body);
    }
    put("}");
  }

  void print(const For& loop) {
    constexpr std::array<std::string_view, 4> pragmas = {"", "RD_ROLLED ", "RD_UNROLL_SHORT ",
                                                         "RD_UNROLL "};
    block(
        fmt::format("{0}for ({1} {2} = {3}; {2} < {4}; {2}{5})",
                    pragmas.at(static_cast<std::size_t>(loop.unrolling)),
                    spell_.type(loop.index->type), names_(loop.index), spell_(loop.begin),
                    spell_.operand(loop.end), loop.step->is(1) ? "++" : " += " + spell_(loop.step)),
        loop.body);
  }

  void print(const While& loop) {
    if (loop.head.empty()) {
      block("while (" + spell_(loop.condition) + ")", loop.body);
      return;
    }
    put("for (;;) {");
    print(loop.head);
    line("  if ({}) break;", spell_(negated(loop.condition)));
    print(loop.body);
    put("}");
  }

  void print(const Attempt& attempt) {
    const Temporarily inside(label_, {});
    block("if (" + spell_(attempt.condition) + ")", attempt.body);
    if (!label_.empty()) {
      line("{}:;", label_);
    }
  }

  void print(const Leave& /*leave*/) {
    label_ = label_.empty() ? names_.fresh("leave") : label_;
    line("goto {};", label_);
  }

  void print(const RunTask& run) {
    Codes captured = spell_(run.arguments);
    captured.insert(captured.begin(), "0");
    line("rd_{0}run(worker, {1}, &(struct {1}){{{2}}}, {3});", run.is_cold ? "cold_" : "",
         names_(run.task), comma_separated(captured), spell_(run.split));
  }

  void print(const StartKernel& start) {
    Codes arguments;
    for (const Expression each : start.arguments) {
      const Code name = spell_(each);
      arguments.push_back(fmt::format("{{&{}, {}}}", name,
                                      each->type.sort == Sort::Block ? "0" : "sizeof " + name));
    }
    arguments.emplace_back("{NULL, 0}");
    const Grid& grid = start.grid;
    const Codes sizes =
        spell_(Expressions{grid.blocks, grid.threads, grid.pool, grid.slots ? grid.slots : 0,
                           grid.mailboxes, grid.iterations});
    const Code common =
        fmt::format("worker, {}, (rd_grid){{{}}}, (rd_argument[]){{{}}}", start.launch,
                    comma_separated(sizes), comma_separated(arguments));
    if (grid.slots && grid.slots->is(0)) {
      line("rd_launch({});", common);
      return;
    }
    Codes restored = spell_(start.restored);
    restored.emplace_back("NULL");
    line("{}({}, (rd_memory[]){{{}}});", grid.slots ? "rd_launch_with_heap" : "rd_launch_until_fit",
         common, comma_separated(restored));
  }

  Names& names_;
  ExpressionPrinter spell_;
  bool is_kernel_;
  bool has_line_directives_;
  Span location_;
  std::size_t depth_ = 0;
  Code label_;  ///< After the innermost `Attempt`, once it needs one.
};

}  // namespace

Code print_body(const loops::Function& function, Names& names, bool has_line_directives) {
  StatementPrinter printer(function, names, has_line_directives);
  printer.print(function.body);
  return std::move(printer.text);
}

Code print_table(const loops::Table& table, Names& names) {
  constexpr std::size_t per_line = 8;
  Code text = fmt::format("{} {}[] = {{", scalar_type(table.name->element()), names(table.name));
  for (std::size_t position = 0; position < table.elements.size(); ++position) {
    text += (position % per_line == 0 ? "\n  " : " ") + literal(table.elements[position]) + ",";
  }
  return text + "\n};\n";
}

Code line_directive(Span location) {
  if (location.file == nullptr) {
    return "";
  }
  return fmt::format("#line {} {}\n", location.file->position(location.begin).line,
                     string_literal(location.file->path()));
}

}  // namespace raido::print
