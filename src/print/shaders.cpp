#include "print/shaders.h"

#include <fmt/format.h>

#include <set>

#include "print/shader_expressions.h"
#include "print/shader_library.h"
#include "support/embedded.h"
#include "support/error.h"
#include "support/temporarily.h"

namespace raido::print {
namespace {

using namespace loops;

/// A kernel's own arguments follow the four of every launch. runtime/vulkan/commands.h says how
/// they are passed.
constexpr std::size_t first_own_argument = 4;
constexpr std::size_t pushed_arguments = 15;

std::string_view type_of_variable(Expression variable) {
  return shader_type(variable->type.sort == Sort::Block ? Scalar::U64 : variable->element());
}

/// The trips of an unrolled loop are constant, or follow from the size of a block.
std::string_view unrolling_hint(const For& loop) {
  if (loop.unrolling != Unrolling::Fully) {
    return "";
  }
  return loop.end->form == Form::Constant ? "[[unroll]] " : "RD_UNROLL_SHARE ";
}

class ShaderPrinter {
 public:
  ShaderPrinter(const Program& program, const Function& kernel, Names& names)
      : program_(program), kernel_(kernel), names_(names), spell_(names) {
    names.begin_function();
  }

  Code section() {
    for_each_statement(kernel_.body, [&](const Statement& statement) {
      for_each_node(statement, [&](Expression node) { note(node); });
    });
    line("RD_START;");
    unpack_arguments();
    depth_ = 0;
    print(kernel_.body);
    const Code code = fmt::format("{}void main() {{\n{}}}\n", globals_, text_);
    return fmt::format("\n#ifdef RD_KERNEL_{}\n#define RD_COHERENT{}\n{}{}{}#endif\n",
                       names_(kernel_.name), threads_meet_ ? " coherent" : "", float_modes(),
                       shader_definitions(code), code);
  }

 private:
  // ---- What stands ahead of `main`

  void note(Expression node) {
    threads_meet_ |= node->calls(intrinsics::barrier) || node->calls(intrinsics::try_lock);
    if (is_float(node->element())) {
      float_widths_.insert(node->element() == Scalar::F64 ? 64 : 32);
    }
    if (node->form == Form::Symbol && declared_.insert(node).second) {
      declare_table(*std::ranges::find(program_.tables, node, &Table::name));
    }
    if (node->form == Form::Contents && node->type.space == Space::Shared &&
        declared_.insert(node).second) {
      globals_ += fmt::format("shared {} {}[RD_POOL_BYTES / {}];\n", shader_type(node->element()),
                              shader_pool, size_in_bytes(node->element()));
    }
  }

  void declare_table(const Table& table) {
    constexpr std::size_t per_line = 8;
    globals_ +=
        fmt::format("const {} {}[] = {{", shader_type(table.name->element()), names_(table.name));
    for (std::size_t position = 0; position < table.elements.size(); ++position) {
      globals_ += (position % per_line == 0 ? "\n  " : " ") +
                  shader_literal(table.elements[position]) + ",";
    }
    globals_ += "\n};\n";
  }

  Code float_modes() const {
    Code modes;
    for (const int bits : float_widths_) {
      modes += fmt::format(
          "#if RD_KEEPS_SPECIAL_{0}\nRD_KEEP_SPECIAL({0})\n#endif\n"
          "#if RD_KEEPS_SUBNORMAL\nRD_KEEP_SUBNORMAL({0})\n#endif\n",
          bits);
    }
    return modes;
  }

  /// Each comes as the low bits of a 64-bit word.
  void unpack_arguments() {
    std::size_t number = first_own_argument;
    for (const Expression parameter : kernel_.parameters) {
      const Scalar type = parameter->type.sort == Sort::Block ? Scalar::U64 : parameter->element();
      Code value = fmt::format("RD_{}({})", number < pushed_arguments ? "PUSHED" : "OTHER", number);
      value = fmt::format("{}({})", shader_type(is_float(type) ? unsigned_of(type) : type), value);
      if (is_float(type)) {
        value = fmt::format("rd_from_bits_{}({})", name_of(type), value);
      } else if (is_signed(type) && size_in_bytes(type) < 4) {
        value = fmt::format("rd_wrap_{}({})", name_of(type), value);
      }
      line("const {} {} = {};", shader_type(type), names_(parameter), value);
      ++number;
    }
  }

  // ---- Statements

  template <class... Arguments>
  void line(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    constexpr std::size_t deepest_indent = 40;
    text_.append(2 * std::min(depth_, deepest_indent), ' ');
    text_ += fmt::format(format, std::forward<Arguments>(arguments)...) + '\n';
  }

  void print(const Body& body) {
    const Temporarily deeper(depth_, depth_ + 1);
    for (const Statement& statement : body) {
      std::visit([&](const auto& operation) { print(operation); }, statement.operation);
      if (is_loop(statement) && !has_left_.empty() &&
          contains({statement}, &Statement::is<Leave>)) {
        line("if ({}) break;", has_left_);
      }
    }
  }

  void block(const Code& header, const Body& body, std::string_view end = "}") {
    line("{} {{", header);
    print(body);
    line("{}", end);
  }

  static void print(const auto& /*operation*/) {
    throw InternalError("a shader has a statement that it should not");
  }

  void print(const Bind& bind) {
    const Expression variable = bind.variable;
    line("{}{} {} = {};", variable->is_mutable ? "" : "const ", type_of_variable(variable),
         names_(variable), spell_(bind.value ? bind.value : blank(variable->type)));
  }

  void print(const Array& array) {
    const Code declaration =
        fmt::format("{} {}[{}];", type_of_variable(array.variable), names_(array.variable),
                    spell_(convert(array.count, Scalar::I32)));
    if (array.variable->type.space == Space::Shared) {
      globals_ += "shared " + declaration + "\n";
      return;
    }
    line("{}", declaration);
    for (std::int64_t at = 0; !array.initial.empty() && at < array.count->integer_or(0); ++at) {
      print(Store{element(array.variable, at), at < std::ssize(array.initial)
                                                   ? array.initial[at]
                                                   : Expression(array.variable->element(), 0)});
    }
  }

  void print(const Assign& assign) {
    line("{} = {};", names_(assign.variable), spell_(assign.value));
  }
  void print(const Store& store) { line("{};", spell_.store(store.place, store.value)); }
  void print(const Do& effect) { line("{};", spell_(effect.call)); }

  /// SPIRV-Cross can translate an atomic update of main memory only through a variable.
  Code atomic_place(Expression element) {
    if (element->operands[0]->type.space != Space::Global) {
      return spell_.in_array(element);
    }
    const Code name = names_.fresh("place");
    line("rd_place_{0} {1} = rd_place_{0}({2} + uint64_t({3}) * {4});", name_of(element->element()),
         name, spell_(element->operands[0]->operands[0]), spell_(element->operands[1]),
         size_in_bytes(element->element()));
    return name + ".value";
  }

  void print(const Atomic& atomic) {
    const Code place = atomic_place(atomic.place);
    Code name(name_of(atomic.op));
    name[0] = static_cast<char>(std::toupper(name[0]));
    line("{}atomic{}({}, {});", atomic.old ? names_(atomic.old) + " = " : "", name, place,
         spell_(atomic.value));
  }

  void print(const CompareSwap& swap) {
    const Code place = atomic_place(swap.place);
    const Code found = names_.fresh("found");
    const Code& expected = names_(swap.expected);
    line("const {} {} = atomicCompSwap({}, {}, {});", type_of_variable(swap.expected), found, place,
         expected, spell_(swap.value));
    line("{} = {} == {};", names_(swap.swapped), found, expected);
    line("{} = {};", expected, found);
  }

  void print(const If& branch) {
    line("if ({}) {{", spell_(branch.condition));
    print(branch.then_body);
    if (!branch.else_body.empty()) {
      line("}} else {{");
      print(branch.else_body);
    }
    line("}}");
  }

  /// A loop over a thread's share of the work has few trips, and gets its test at the end. With the
  /// test at the start, lavapipe would go through the body once more, with no thread active.
  void print(const For& loop) {
    const Code index = names_(loop.index);
    const Code begin = spell_(loop.begin);
    const Code end = spell_(loop.end);
    const Code start = fmt::format("{} {} = {}", type_of_variable(loop.index), index, begin);
    const Code step = fmt::format("{} += {}", index, spell_(loop.step));
    if (loop.step->is(1)) {
      block(fmt::format("{}for ({}; {} < ({}); {})", unrolling_hint(loop), start, index, end, step),
            loop.body);
      return;
    }
    line("if (({}) < ({})) for ({};;) {{", begin, end, start);
    print(loop.body);
    line("  if (({}) >= ({})) break;", step, end);
    line("}}");
  }

  void print(const While& loop) {
    line("for (;;) {{");
    print(loop.head);
    line("  if ({}) break;", spell_(negated(loop.condition)));
    print(loop.body);
    line("}}");
  }

  /// GLSL has no `goto`, so a thread leaves by breaking out of each loop in turn, the last of which
  /// runs once.
  void print(const Attempt& attempt) {
    const Temporarily inside(has_left_, names_.fresh("left"));
    line("bool {} = false;", has_left_);
    block(fmt::format("if ({}) do", spell_(attempt.condition)), attempt.body, "} while (false);");
  }

  void print(const Leave& /*leave*/) {
    line("{} = true;", has_left_);
    line("break;");
  }

  const Program& program_;
  const Function& kernel_;
  Names& names_;
  ShaderSpeller spell_;
  Code globals_;
  Code text_;
  ExpressionSet declared_;
  std::set<int> float_widths_;
  bool threads_meet_ = false;
  std::size_t depth_ = 1;
  Code has_left_;  ///< Says that a thread is leaving the innermost `Attempt`.
};

}  // namespace

Code print_shaders(const loops::Program& program, Names& names) {
  Code code(find_embedded_file("runtime/shaders/head.glsl").value());
  for (const Function& function : program.functions) {
    if (function.role == Function::Role::Kernel) {
      code += ShaderPrinter(program, function, names).section();
    }
  }
  return code;
}

}  // namespace raido::print
