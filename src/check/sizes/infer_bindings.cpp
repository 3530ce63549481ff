// The second pass, for patterns, `let`, branches and loops.

#include "check/sizes/infer_sizes.h"
#include "check/tree/print.h"
#include "check/tree/substitution.h"

namespace raido::check {
namespace {

bool is_ignored(const Pattern& pattern) {
  const auto* name = pattern.try_as<NamePattern>();
  return name != nullptr ? !name->symbol->is_used : pattern.is<WildcardPattern>();
}

}  // namespace

std::vector<Symbol*> symbols_of(const Pattern& pattern) {
  std::vector<Symbol*> symbols;
  for_each_name(pattern, [&](const NamePattern& name) { symbols.push_back(name.symbol); });
  return symbols;
}

void SizeInference::prepare(Annotation& annotation) {
  for (Symbol* size : annotation.anonymous) {
    size->kind = SymbolKind::SizeVariable;
    size->id = size->level = context_.tick();
  }
  for (Expression* size : annotation.sizes) {
    infer(*size);
  }
}

void SizeInference::pattern(Pattern& pattern, Type* given) {
  for (Annotation* annotation : pattern.annotations) {
    prepare(*annotation);
    if (given != nullptr) {
      sizes_.expect(annotation->type, given, pattern.span, "the value of this pattern");
    }
    given = annotation->type;
  }
  // A parameter that is ignored may have other sizes at each call.
  const Liftedness limit = is_ignored(pattern) ? Liftedness::Lifted : Liftedness::Unlifted;
  pattern.type =
      given != nullptr ? given : sizes_.fresh_type(pattern.type, pattern.span, limit, true);
  if (auto* record = pattern.try_as<RecordPattern>()) {
    std::vector<Field> fields = sizes_.expose(pattern.type)->as<RecordType>().fields;
    for (std::size_t position = 0; position < fields.size(); ++position) {
      Pattern& part = *record->fields[position];
      this->pattern(part, given != nullptr ? fields[position].type : nullptr);
      fields[position].type = part.type;
    }
    pattern.type = context_.record_type(std::move(fields));
  } else if (auto* construct = pattern.try_as<ConstructPattern>()) {
    const auto& sum = sizes_.expose(pattern.type)->as<SumType>();
    auto type = sum.variants[sum.find(construct->name)].payload.begin();
    for (Pattern* part : construct->payload) {
      this->pattern(*part, *type++);
    }
  }
}

void SizeInference::bind(const Pattern& pattern) {
  for_each_name(pattern, [&](const NamePattern& name) {
    name.symbol->type = name.type;
    name.symbol->level = context_.tick();
  });
}

Type* SizeInference::let(Let& let) {
  Type* value = infer(*let.value);
  for (Symbol* size : let.sizes) {
    size->kind = SymbolKind::SizeVariable;
    size->id = size->level = context_.tick();
  }
  pattern(*let.pattern, value);
  // From here on each bound size is a name, but one that is known to equal its solution.
  Substitution substitution(context_);
  for (Symbol* size : let.sizes) {
    size->kind = SymbolKind::SizeParameter;
    if (!is_witnessed(let.pattern->type, size)) {
      fail("unused-size", size->span,
           fmt::format("`{}` is not the size of any array in this pattern, so it has no value",
                       size->name.text()));
    }
    if (size->solution == nullptr) {
      fail("ambiguous-size", size->span,
           fmt::format("nothing determines the size `{}`", size->name.text()));
    }
    substitution.bind(size, size->solution);
  }
  bind(*let.pattern);
  Type* type = infer(*let.body);
  if (type->is_plain) {
    return type;
  }
  if (!let.sizes.empty()) {
    type = substitution.apply(type);
  }
  // The pattern's names go out of scope here. If a single `i64` name has a value that can be a
  // size, the value replaces it: `let k = n + 1 in iota k` has the type `[n + 1]i64`. The same goes
  // for the nameless operand of a section. Other sizes that mention the names become unknown.
  const std::vector<Symbol*> names = symbols_of(*let.pattern);
  if (let.pattern->is<NamePattern>() && mentions(type, names.front()) && can_be_size(*let.value) &&
      (resolve(value) == scalar_type(Scalar::I64) || names.front()->name.empty())) {
    return lightened(substitute(context_, type, names.front(), let.value), let);
  }
  return without_names(type, names, let);
}

Type* SizeInference::without_names(Type* type, const std::vector<Symbol*>& names,
                                   Expression& owner) {
  const auto is_hidden = [&](const Symbol* symbol) { return contains(names, symbol); };
  return hide(context_, sizes_.cancel(type, is_hidden), is_hidden, owner.span, owner.unknown_sizes);
}

Type* SizeInference::let_function(LetFunction& let) {
  function(let.function);
  let.function.symbol->level = context_.tick();
  return without_names(infer(*let.body), {let.function.symbol}, let);
}

Type* SizeInference::leave_scope(Type* type, std::uint32_t start, const std::vector<Symbol*>& names,
                                 Span span) {
  std::vector<Symbol*> hidden = unknown_since(type, start);
  std::erase_if(hidden, [&](const Symbol* size) { return is_witnessed(type, size); });
  hidden.insert(hidden.end(), names.begin(), names.end());
  const auto is_hidden = [&](const Symbol* symbol) { return contains(hidden, symbol); };
  std::vector<Symbol*> unknowns;
  return hide(context_, sizes_.cancel(type, is_hidden), is_hidden, span, unknowns);
}

Type* SizeInference::conditional(If& conditional) {
  infer(*conditional.condition);
  SizeUnifier::Join state{conditional.span, context_.tick()};
  Type* when_true = infer(*conditional.when_true);
  Type* type = sizes_.join(when_true, infer(*conditional.when_false), state);
  conditional.unknown_sizes = unknown_since(type, state.start);
  return type;
}

Type* SizeInference::match(Match& match) {
  Type* scrutinee = infer(*match.scrutinee);
  const std::uint32_t start = context_.tick();
  Type* type = nullptr;
  for (const auto& [guard, body] : match.cases) {
    pattern(*guard, scrutinee);
    bind(*guard);
    Type* result = leave_scope(infer(*body), start, symbols_of(*guard), match.span);
    SizeUnifier::Join state{match.span, start};
    type = type == nullptr ? result : sizes_.join(type, result, state);
  }
  match.unknown_sizes = unknown_since(type, start);
  return type;
}

/// One dimension of a loop's state.
struct SizeInference::LoopSize {
  Symbol* variable;  ///< Stands for it in the body.
  Size initial;
  bool is_unconstrained;  ///< It starts as the size of a parameter of which nothing was known.
  Size next = nullptr;    ///< As the body leaves it.
};

Type* SizeInference::with_variant_sizes(const Loop& loop,
                                        const std::function<Size()>& replacement) {
  Substitution substitution(context_);
  for (const Symbol* size : loop.variant_sizes) {
    substitution.bind(size, replacement());
  }
  return substitution.apply(loop.pattern->type);
}

void SizeInference::find_variant_sizes(Loop& loop, std::vector<LoopSize>& sizes,
                                       std::uint32_t start) {
  // Assume that every size keeps its initial value. Drop the assumption for each size that the body
  // does not give back unchanged, and repeat until the remaining assumptions all hold.
  const auto is_inner = [&](const Symbol* symbol) { return symbol->level > start; };
  // First, a size that the body's result leaves open is taken to stay the same.
  for (const LoopSize& size : sizes) {
    Symbol* open = unsolved_variable(size.next);
    const auto is_open = [&](const LoopSize& other) { return other.variable == open; };
    if (open != nullptr && is_inner(open) && std::none_of(sizes.begin(), sizes.end(), is_open)) {
      sizes_.unify(size.next, context_.size_of(size.variable));
    }
  }
  for (const LoopSize& size : sizes) {
    // If the body has forced a size to equal something from outside the loop, the initial size must
    // equal that too. The caller reports a failure.
    Size fixed = size.variable->solution;
    if (fixed != nullptr && !mentions(fixed, is_inner)) {
      sizes_.unify(fixed, size.initial);
    }
  }
  std::erase_if(sizes, [](const LoopSize& size) { return size.variable->solution != nullptr; });
  for (std::size_t before = 0; before != sizes.size();) {
    before = sizes.size();
    Substitution assumption(context_);
    for (const LoopSize& size : sizes) {
      assumption.bind(size.variable, size.initial);
    }
    std::erase_if(sizes, [&](const LoopSize& size) {
      Size next = assumption.apply(size.next);
      if (size.is_unconstrained && unsolved_variable(size.initial) != nullptr &&
          !mentions(next, is_inner)) {
        sizes_.unify(size.initial, next);
      }
      const bool varies = !sizes_.same(next, size.initial);
      if (varies) {
        loop.variant_sizes.push_back(size.variable);
      }
      return varies;
    });
  }
  for (const LoopSize& size : sizes) {
    size.variable->solution = size.initial;
  }
  for (Symbol* size : loop.variant_sizes) {
    if (size->level < start) {
      fail("loop-variant-escape", loop.span,
           "a size that changes from one iteration to the next would also be part of the type of "
           "something outside of the loop",
           {{{}, "annotate the sizes of the function's parameters to see where"}});
    }
    size->kind = SymbolKind::SizeParameter;
  }
}

Type* SizeInference::loop(Loop& loop) {
  // The body is inferred once, with a new variable for each size of the state. Comparing what goes
  // in with what comes out then shows which sizes vary. Those are unknown in the loop's result:
  //
  //     loop xs for i < k do map (+ 1) xs     keeps the size of `xs`
  //     loop xs for i < k do xs ++ xs         gives an unknown size
  Type* initial = infer(*loop.initial);
  if (loop.form != LoopForm::While) {
    Type* control = infer(*loop.control);
    pattern(*loop.element, loop.form == LoopForm::ForIn
                               ? sizes_.expose(control)->as<ArrayType>().element
                               : control);
  }
  const std::uint32_t before_exposure = context_.tick();
  sizes_.expose_all(initial, [](const TypeVariable& variable) { return variable.is_parameter; });
  const std::uint32_t start = context_.tick();
  std::vector<LoopSize> sizes;
  Type* state = map_sizes(context_, initial, [&](Size size) {
    Size variable = sizes_.fresh_size(loop.pattern->span, "this, in one iteration");
    const Symbol* open = unsolved_variable(size);
    sizes.push_back({symbol_of(variable), size, open != nullptr && open->id > before_exposure});
    return variable;
  });
  pattern(*loop.pattern, state);
  bind(*loop.pattern);
  if (loop.form == LoopForm::While) {
    infer(*loop.control);
  } else {
    bind(*loop.element);
  }
  Type* next = infer(*loop.body);

  // Unify the body's type with a copy of the state that has only placeholders for sizes. That reads
  // off the next value of each size without constraining it.
  const char* const subject = "the body of this loop";
  Type* outline = map_sizes(context_, state, [&](Size size) {
    Size placeholder = sizes_.placeholder(loop.body->span);
    for (LoopSize& own : sizes) {
      const auto* variable = size->try_as<Variable>();
      own.next = variable != nullptr && variable->symbol == own.variable ? placeholder : own.next;
    }
    return placeholder;
  });
  sizes_.expect(outline, next, result_span(*loop.body), subject);
  if (const std::vector<Symbol*> inner = unknown_since(loop.pattern->type, start); !inner.empty()) {
    fail("size-from-loop-body", loop.pattern->span,
         "this would need a size that is not known until the body of the loop runs",
         {{inner.front()->span, "the size comes from here"}});
  }
  find_variant_sizes(loop, sizes, start);

  const auto any_size = [&] { return sizes_.placeholder(loop.pattern->span); };
  sizes_.expect(with_variant_sizes(loop, any_size), next, result_span(*loop.body), subject);
  sizes_.expect(with_variant_sizes(loop, any_size), initial, loop.initial->span,
                "the initial value");
  return with_variant_sizes(loop, [&] { return unknown_size(loop, "the result of this loop"); });
}

}  // namespace raido::check
