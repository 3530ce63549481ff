// Unflattening: turns a SOAC over a flattened index space into a nest. Pulling through a reshape
// leaves such SOACs behind. The nest needs no division, and its inner loop reads consecutive
// elements.
//
//     soac k < n * m: f (k / m) (k % m)   =>   soac i < n: soac j < m: f i j
//
// A SOAC that walks through a flattened slice or transpose becomes a nest too, which reads the view
// itself and so saves a copy:
//
//     soac k < n * m: f (flatten v)[k]    =>   soac i < n: soac j < m: f v[i, j]
//
// Those SOACs must only collect and reduce. Unless `n` and `m` are the sizes of an array, they must
// be known not to be negative. A histogram or scatter of the short rows that a map gives becomes a
// nest too, and the two then fuse. Only the CPU pipelines run this pass, since a GPU kernel wants
// the flat form.

#include <algorithm>

#include "optimise/simplifier.h"

namespace raido::optimise {
namespace {

using ir::OutputKind;

/// The divisor, if the statement divides the index or takes its remainder.
Operand divisor_of(const Statement& statement, Operand index) {
  const auto* primitive = statement.as<ir::Primitive>();
  return primitive != nullptr && ir::is_division(primitive->op) && primitive->operands[0] == index
             ? primitive->operands[1]
             : nullptr;
}

/// Whether the array's elements are unlikely to lie in row-major order.
bool is_strided(Operand array) {
  const auto* slice = ir::defined_by<ir::Slice>(array);
  return ir::defined_by<ir::Rearrange>(array) != nullptr ||
         (slice != nullptr &&
          std::ranges::count_if(slice->subscripts, &ir::Subscript::is_range) > 1);
}

/// Whether the array comes from a map, and has short rows of one constant shape.
bool has_computed_short_rows(Operand array) {
  constexpr std::uint64_t longest = 64;
  const auto is_short = [](Operand size) {
    return size->is_constant() && size->constant.bits <= longest;
  };
  return ir::defined_by<ir::Soac>(array) != nullptr &&
         std::ranges::all_of(array->type.row().shape, is_short);
}

/// The array of several dimensions that the statement reads flattened at `index`; or null.
Operand flattened_source(const Statement& statement, Operand index) {
  const auto* read = statement.as<ir::Index>();
  const auto* reshape = read != nullptr ? ir::defined_by<ir::Reshape>(read->array) : nullptr;
  return reshape != nullptr && read->array->rank() == 1 && read->indices[0] == index &&
                 reshape->array->rank() > 1
             ? reshape->array
             : nullptr;
}

/// Copies the flat SOAC's body into the nest, whose `indices` run over `shape`.
class Cell : public Walk {
 public:
  Cell(Simplifier& simplifier, Operand index, const Operands& shape, const Operands& indices)
      : Walk(simplifier), index_(index), shape_(shape), indices_(indices) {
    Operand flat = indices[0];
    for (std::size_t level = 1; level < shape.size(); ++level) {
      row_ = flat;
      flat = builder.plus(builder.times(flat, shape[level]), indices[level]);
    }
    substitute(index, flat);
  }
  using Walk::rewrite;

  void rewrite(const Statement& statement) override {
    const Operand source = flattened_source(statement, index_);
    if (divisor_of(statement, index_) == shape_.back()) {
      const ir::Op op = statement.as<ir::Primitive>()->op;
      const bool divides = op == ir::Op::Div || op == ir::Op::Quot;
      substitute(statement.result(), divides ? row_ : indices_.back());
    } else if (source != nullptr && source->type.shape == shape_ &&
               (is_strided(source) || has_computed_short_rows(source)) &&
               !simplifier.ownership.is_consumed(source)) {
      simplifier.inherit_certificates(lookup(statement.as<ir::Index>()->array));
      substitute(statement.result(), builder.index(lookup(source), indices_));
    } else {
      Walk::rewrite(statement);
    }
  }

 private:
  Operand index_;
  const Operands& shape_;
  const Operands& indices_;
  Operand row_ = nullptr;  ///< The flat index over all levels but the last.
};

/// What a flat SOAC becomes.
struct Nest {
  Operands shape;         ///< Empty if the SOAC should stay.
  Operands certificates;  ///< The checks that the nest relies on.
  /// A view with no elements may have any number of rows, and the nest must not visit them.
  bool may_have_empty_rows = false;
};

class Unflattener : public Walk {
 public:
  Unflattener(Simplifier& simplifier, Workspace& workspace)
      : Walk(simplifier), workspace_(workspace) {}
  using Walk::rewrite;

  bool has_changed = false;

  void rewrite(const Statement& statement) override {
    const Nest nest = nest_for(statement);
    if (nest.shape.empty()) {
      Walk::rewrite(statement);
      return;
    }
    workspace_.count("unflatten");
    has_changed = true;
    const ir::Under under(builder, nest.certificates);
    const Statement& flat = *rebuild(statement);
    const ir::Soac& soac = *flat.as<ir::Soac>();
    const Operands shape = lookup(nest.shape);
    const Operand rows =
        nest.may_have_empty_rows ? builder.op(ir::Op::Min, {shape[0], soac.width}) : shape[0];
    Operands results = emit_level(soac, shape, rows, {}, soac.outputs);
    for (const ir::BoundOutput& output : ir::outputs_of(flat)) {
      if (output->kind == OutputKind::Collect) {
        Operand& array = results[output.results.data() - flat.results.data()];
        array = builder.emit(ir::Reshape{array}, output.results[0]->type);
      }
    }
    substitute(statement.results, results);
  }

 private:
  Nest nest_for(const Statement& statement) {
    const auto* soac = statement.as<ir::Soac>();
    if (soac == nullptr || ir::defined_by(ir::Op::Mul, soac->width) == nullptr ||
        ir::is_stream(*soac)) {
      return {};
    }
    const auto has_only = [&](OutputKind first, OutputKind second) {
      return std::ranges::all_of(soac->outputs, [&](const ir::Output& output) {
        return output.kind == first || output.kind == second;
      });
    };
    if (has_only(OutputKind::Accumulate, OutputKind::Accumulate)) {
      return nest_over_source(statement, has_computed_short_rows);
    }
    if (!has_only(OutputKind::Collect, OutputKind::Reduce)) {
      return {};
    }
    Nest nest = nest_over_source(statement, is_strided);
    nest.may_have_empty_rows = true;
    return nest.shape.empty() ? nest_without_divisions(*soac) : nest;
  }

  /// For a SOAC that reads all of a flattened array that was made outside it, and that `suits`.
  Nest nest_over_source(const Statement& statement, bool (*suits)(Operand)) {
    const ir::Soac& soac = *statement.as<ir::Soac>();
    for (const Statement* each : soac.body.statements) {
      const Operand source = flattened_source(*each, soac.index);
      const Operand flat = source != nullptr ? each->as<ir::Index>()->array : nullptr;
      if (source != nullptr && suits(source) && flat->size() == soac.width &&
          ir::position_of(flat, ir::free_variables(statement)) >= 0) {
        return {source->type.shape, lookup(flat->definition->certificates)};
      }
    }
    return {};
  }

  /// For a SOAC that divides its index by a factor of its width, which is then the number of
  /// columns. Rows that are known to be short stay flat, since they could not fill a vector.
  Nest nest_without_divisions(const ir::Soac& soac) {
    Operands certificates;
    constexpr std::uint64_t short_row = 16;
    const Operands& factors = ir::defined_by(ir::Op::Mul, soac.width)->operands;
    for (const int side : {1, 0}) {
      const Operand columns = factors[side];
      const auto divides = [&](const Statement& each) {
        return divisor_of(each, soac.index) == columns;
      };
      if (!(columns->is_constant() && columns->constant.bits < short_row) &&
          ir::contains(soac.body, divides) && has_natural_factors(soac.width, certificates)) {
        return {{factors[1 - side], columns}, certificates};
      }
    }
    return {};
  }

  bool has_natural_factors(Operand size, Operands& certificates, int depth = 8) {
    const auto* product = depth > 0 ? ir::defined_by(ir::Op::Mul, size) : nullptr;
    if (product != nullptr) {
      return has_natural_factors(product->operands[0], certificates, depth - 1) &&
             has_natural_factors(product->operands[1], certificates, depth - 1);
    }
    const Operand is_natural = builder.at_most(builder.i64(0), lookup(size));
    return simplifier.ranges.proves(is_natural, true, &certificates);
  }

  /// `indices` are those of the levels around, and `outputs` those of the innermost of them, or of
  /// the flat SOAC.
  Operands emit_level(const ir::Soac& flat, const Operands& shape, Operand width, Operands indices,
                      const std::vector<ir::Output>& outputs) {
    ir::Soac soac{width, context.variable({Scalar::I64}, Name("i")), {}, outputs};
    for (ir::Output& output : soac.outputs) {
      output.combiner = ir::clone(context, output.combiner);
      output.initial = indices.empty() ? output.initial : output.parameters;
      output.parameters = context.variables_like(output.parameters);
    }
    indices.push_back(soac.index);
    soac.body = builder.body([&] {
      simplifier.ranges.assume_index(soac.index, width);
      if (indices.size() < shape.size()) {
        return emit_level(flat, shape, shape[indices.size()], indices, soac.outputs);
      }
      Cell cell(simplifier, flat.index, shape, indices);
      for (std::size_t position = 0; position < outputs.size(); ++position) {
        cell.substitute(flat.outputs[position].parameters, soac.outputs[position].parameters);
      }
      return cell.inline_body(flat.body);
    });
    return builder.soac(std::move(soac));
  }

  Workspace& workspace_;
};

bool has_flat_soac(const ir::Function& function) {
  return ir::contains(function.body, [](const Statement& statement) {
    const auto* soac = statement.as<ir::Soac>();
    return soac != nullptr && ir::defined_by(ir::Op::Mul, soac->width) != nullptr;
  });
}

}  // namespace

/// Each round peels one dimension off the SOACs that divide.
ir::Program unflatten(const ir::Program& program, Workspace& workspace) {
  constexpr int most_rounds = 4;
  ir::Program current = program;
  for (int round = 0; round < most_rounds && std::ranges::any_of(current.functions, has_flat_soac);
       ++round) {
    const ir::FunctionTable functions = current.function_table();
    Simplifier simplifier(workspace, RuleBook::Full, functions, current);
    Unflattener unflattener(simplifier, workspace);
    current = remove_dead_code(unflattener.rewrite(current), workspace);
    if (!unflattener.has_changed) {
      break;
    }
    current = fuse(current, workspace);
  }
  return current;
}

}  // namespace raido::optimise
