#include "ir/text/print.h"

#include <fmt/format.h>

#include <algorithm>

#include "ir/text/entry_points.h"
#include "ir/text/literals.h"
#include "ir/text/places.h"
#include "ir/text/words.h"
#include "ir/traverse.h"

namespace raido::ir {
namespace {

using words::word_for;

std::string numbered(Name hint, std::uint32_t number) {
  if (hint.empty()) {
    return fmt::format("%{}", number);
  }
  return spell_name(hint.text()) + (number > 0 ? fmt::format(".{}", number) : "");
}

/// Spells operands and the lists that they stand in. A variable gets its name when first mentioned.
class Names {
 public:
  explicit Names(bool uses_ids) : uses_ids_(uses_ids) {}

  /// Keeps the names given so far, those of the globals, out of reach of `start_function`.
  void finish_globals() { global_uses_ = std::exchange(uses_, {}); }
  void start_function() { uses_.clear(); }

  std::string operator()(Operand operand) {
    if (operand->is_constant() || uses_ids_) {
      return print(operand);
    }
    std::string& name = names_[operand];
    if (name.empty()) {
      name = numbered(operand->hint, global_uses_[operand->hint] + uses_[operand->hint]++);
    }
    return name;
  }

  std::string operator()(OperandSpan operands) {
    return listed(operands, [&](Operand operand) { return (*this)(operand); });
  }

  std::string operator()(const std::vector<Subscript>& subscripts) {
    return listed(subscripts, [&](const Subscript& subscript) {
      std::string text = (*this)(subscript.start);
      if (subscript.is_range()) {
        text += " :+ " + (*this)(subscript.count);
        text += " * " + (*this)(subscript.stride);
      }
      return text;
    });
  }

  std::string operator()(const Message& message) {
    std::vector<std::string> parts;
    for (const Message::Part& part : message.parts) {
      if (!part.text.empty()) {
        parts.push_back(quote(part.text));
      }
      if (part.value != nullptr) {
        parts.push_back((*this)(part.value));
      }
    }
    return fmt::to_string(fmt::join(parts, " "));
  }

  /// `xs: [n]f32`
  std::string declare(Operand variable) {
    std::string text = (*this)(variable) + ": ";
    for (const Operand size : variable->type.shape) {
      text += "[" + (*this)(size) + "]";
    }
    return text.append(name_of(variable->element()));
  }

  std::string declare(OperandSpan variables) {
    return listed(variables, [&](Operand variable) { return declare(variable); });
  }

 private:
  static std::string listed(const auto& items, const auto& spell_item) {
    std::string text;
    for (const auto& item : items) {
      text += (text.empty() ? "" : ", ") + spell_item(item);
    }
    return text;
  }

  bool uses_ids_;
  OperandMap<std::string> names_;
  std::unordered_map<Name, std::uint32_t> global_uses_;  ///< How many variables have each hint.
  std::unordered_map<Name, std::uint32_t> uses_;
};

/// With a space after it, unless there are none.
std::string spell(Attributes attributes) {
  std::vector<std::string> parts;
  for (std::size_t bit = 0; bit < words::attribute_flags.size(); ++bit) {
    if ((attributes.flags >> bit & 1) != 0) {
      parts.emplace_back(words::attribute_flags[bit]);
    }
  }
  if (attributes.bound != 0) {
    parts.push_back(fmt::format("bound {}", attributes.bound));
  }
  if (attributes.stripmine != 0) {
    parts.push_back(fmt::format("stripmine {}", attributes.stripmine));
  }
  return parts.empty() ? "" : fmt::format("#[{}] ", fmt::join(parts, ", "));
}

class Printer {
 public:
  Printer(Names names, bool with_locations)
      : names_(std::move(names)), with_locations_(with_locations) {}

  std::string print(const Program& program) {
    if (!program.constants.statements.empty() || !program.constants.results.empty()) {
      write("\nconstants ");
      show(program.constants);
      write("\n");
    }
    names_.finish_globals();
    for (const Function& function : program.functions) {
      show(function);
    }
    for (const EntryPoint& entry : program.entry_points) {
      write("\nentry {}", spell(entry));
      show_location(entry.location);
      write("\n");
    }
    return fmt::format("stage {}\n{}{}", word_for(program.stage, words::stages), places_.table(),
                       text_);
  }

  std::string print(const Statement& statement) {
    show(statement);
    return text_;
  }

 private:
  template <class... Arguments>
  void write(std::string_view format, const Arguments&... arguments) {
    fmt::vformat_to(std::back_inserter(text_), format, fmt::make_format_args(arguments...));
  }

  void new_line() {
    // Without a limit, the text of a long chain of branches would be quadratic in its length.
    constexpr std::size_t deepest_indent = 40;
    text_ += '\n';
    text_.append(2 * std::min(depth_, deepest_indent), ' ');
  }

  void show_location(Span location) {
    if (with_locations_ && location.file != nullptr) {
      write(" {}", places_.spell(location));
    }
  }

  void show(const Function& function) {
    names_.start_function();
    write("\n{}function {}(", spell(function.attributes), spell_name(function.name.text()));
    for (std::size_t at = 0; at < function.parameters.size(); ++at) {
      write("{}{}{}", at > 0 ? ", " : "", function.consumes[at] ? "*" : "",
            names_.declare(function.parameters[at]));
    }
    write(") -> (");
    const Operands places = joined(function.parameters, function.results);
    for (std::size_t at = 0; at < function.results.size(); ++at) {
      // A scalar is fresh as a matter of course.
      const bool is_marked = function.fresh[at] && function.results[at]->is_array();
      write("{}{}{}", at > 0 ? ", " : "", is_marked ? "*" : "",
            names_.declare(function.results[at]));
      if (at < function.shares.size() && !function.shares[at].empty()) {
        Operands shared;
        for (const std::size_t place : function.shares[at]) {
          shared.push_back(places[place]);
        }
        write(" shares ({})", names_(shared));
      }
    }
    write(")");
    show_location(function.location);
    write(" ");
    show(function.body);
    write("\n");
  }

  void show(const Body& body) {
    write("{{");
    ++depth_;
    for (const Statement* statement : body.statements) {
      new_line();
      show(*statement);
    }
    new_line();
    write("in{}{}", body.results.empty() ? "" : " ", names_(body.results));
    --depth_;
    new_line();
    write("}}");
  }

  void show(const Statement& statement) {
    write("let {} = {}", names_.declare(statement.results), spell(statement.attributes));
    if (!statement.certificates.empty()) {
      write("<{}> ", names_(statement.certificates));
    }
    visit(statement, [&](const auto& operation) { show(operation); });
    show_location(statement.location);
  }

  void show(const Lambda& lambda) {
    if (!lambda.parameters.empty()) {
      write(" \\({}) ", names_.declare(lambda.parameters));
      show(lambda.body);
    }
  }

  void show(const Combiner& combiner) {
    if (!combiner.neutral.empty()) {
      write(" from ({})", names_(combiner.neutral));
    }
    write(combiner.commutative ? " commutative" : "");
    show(combiner.lambda);
  }

  void show(const Primitive& scalar) {
    write("{}({})", name_of(scalar.op), names_(scalar.operands));
  }
  void show(const Alias& alias) { write("alias({})", names_(alias.value)); }
  void show(const Opaque& opaque) { write("opaque({})", names_(opaque.value)); }
  void show(const Trace& trace) { write("trace({})", names_(trace.message)); }
  void show(const ArrayLiteral& literal) { write("[{}]", names_(literal.rows)); }
  void show(const Scratch& /*unused*/) { write("scratch"); }
  void show(const Concat& concat) { write("concat({})", names_(concat.arrays)); }
  void show(const Sort& sort) {
    write("{}({})", sort.gives_order ? "sort_order" : "sort", names_(sort.numbers));
  }
  void show(const Reshape& reshape) { write("reshape({})", names_(reshape.array)); }
  void show(const Index& index) { write("{}[{}]", names_(index.array), names_(index.indices)); }
  void show(const Slice& slice) { write("{}[{}]", names_(slice.array), names_(slice.subscripts)); }

  void show(const Assert& check) {
    write("assert({}, {})", names_(check.condition), names_(check.message));
    if (with_locations_ && !check.backtrace.empty()) {
      std::vector<std::string> places;
      for (const Span span : check.backtrace) {
        places.push_back(places_.spell(span));
      }
      write(" backtrace ({})", fmt::join(places, ", "));
    }
  }

  void show(const Tuning& tuning) {
    write("tuning {} {} otherwise {}", word_for(tuning.source, words::tuning_sources),
          quote(tuning.name.text()), names_(tuning.otherwise));
    if (tuning.compared != nullptr) {
      write(" reached_by {}", names_(tuning.compared));
    }
  }

  void show(const Interior& interior) {
    write("interior({}, {}, {}){}", names_(interior.index), names_(interior.begin),
          names_(interior.end), interior.has_scalar_edges ? " scalar_edges" : "");
  }

  void show(const ThreadStep& step) {
    write("thread {} ", word_for(step.action, words::actions));
    show(Primitive{step.op, step.operands});
  }

  void show(const Relayout& relayout) {
    write("relayout({}, {}, {})", names_(relayout.array), relayout.dimension,
          names_(relayout.condition));
  }

  void show(const GpuBody& gpu) {
    write("gpu ");
    show(gpu.body);
  }

  void show(const Plan& plan) {
    if (plan.strategy != Strategy::Plain) {
      write("{} ", word_for(plan.strategy, words::strategies));
    }
    write(plan.carries_in_lanes ? "carries_in_lanes " : "");
    write(plan.in_pairs ? "in_pairs " : "");
    for (std::size_t position = 0; position < words::plan_operands.size(); ++position) {
      if (const Operand operand = *plan.operands()[position]) {
        write("{} {} ", words::plan_operands[position], names_(operand));
      }
    }
  }

  void show(const Copy& copy) {
    write("{}({})", copy.manifest ? "manifest" : "copy", names_(copy.array));
  }

  void show(const Rearrange& view) {
    write("rearrange({}, [{}])", names_(view.array), fmt::join(view.permutation, ", "));
  }

  void show(const Update& update) {
    write("update {}[{}] = {}", names_(update.array), names_(update.subscripts),
          names_(update.value));
  }

  void show(const Accumulate& update) {
    write("accumulate ({})[{}] = ({}){}", names_(update.arrays), names_(update.indices),
          names_(update.values), update.in_range ? " in_range" : "");
    show(update.combine);
  }

  void show(const Call& call) {
    write("call {}({})", spell_name(call.function.text()), names_(call.arguments));
  }

  void show(const If& branch) {
    write("if {} ", names_(branch.condition));
    show(branch.then_body);
    write(" else ");
    show(branch.else_body);
  }

  void show(const Loop& loop) {
    write("loop ({}) = ({}) ", names_.declare(loop.parameters), names_(loop.initial));
    if (loop.index != nullptr) {
      write("for {} < {} ", names_(loop.index), names_(loop.bound));
    } else {
      write("while ");
      show(loop.condition);
      write(" do ");
    }
    show(loop.body);
  }

  void show(const Soac& soac) {
    write("{} {} < {} ", word_for(soac.schedule, words::schedules), names_(soac.index),
          names_(soac.width));
    show(soac.plan);
    Operands accumulators;
    Operands initial;
    for (const Output& output : soac.outputs) {
      append(accumulators, output.parameters);
      append(initial, output.initial);
    }
    if (!accumulators.empty()) {
      write("with ({}) = ({}) ", names_.declare(accumulators), names_(initial));
    }
    show(soac.body);
    for (const Output& output : soac.outputs) {
      write(&output == soac.outputs.data() ? " -> " : ", ");
      write("{}{}{}", word_for(output.kind, words::outputs),
            output.count == 1 ? "" : fmt::format(" {}", output.count),
            output.depth == 0 ? "" : fmt::format(" depth {}", output.depth));
      write(output.is_boxed ? " boxed" : "");
      show(output.combiner);
    }
  }

  void show(const Prefix& prefix) {
    write("prefix({}) over {}", names_(prefix.values), names_(prefix.index));
    show(prefix.combiner);
  }

  void show(const Differentiate& derivative) {
    write("{}({}) seeds ({})", word_for(derivative.mode, words::derivatives),
          names_(derivative.arguments), names_(derivative.seeds));
    show(derivative.function);
    write(derivative.adjoint.parameters.empty() ? "" : " adjoint");
    show(derivative.adjoint);
  }

  Names names_;
  PlacePrinter places_;
  bool with_locations_;
  std::string text_;
  std::size_t depth_ = 0;
};

}  // namespace

std::string print(const Program& program, bool with_locations) {
  return Printer(Names(false), with_locations).print(program);
}

std::string print(const Statement& statement) {
  return Printer(Names(true), false).print(statement);
}

std::string print(Operand operand) {
  return operand->is_constant() ? spell(operand->constant) : numbered(operand->hint, operand->id);
}

}  // namespace raido::ir
