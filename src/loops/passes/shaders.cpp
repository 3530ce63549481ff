// The `fit-shaders` pass, which passes.h describes.

#include <algorithm>

#include "loops/passes/passes.h"
#include "loops/traverse.h"

namespace raido::loops {
namespace {

// ---- Pointers and half precision

Expression without_window(Expression node) {
  if (node->form != Form::Element || node->operands[0]->form != Form::Window) {
    return node;
  }
  const Expression view = node->operands[0];
  return without_window(element(view->operands[0], view->operands[1] + node->operands[1]));
}

/// Gives the buffer with each offset in it under a name.
Expression with_fixed_offsets(Builder& builder, Expression buffer) {
  if (buffer->form != Form::Window) {
    return buffer;
  }
  return window(with_fixed_offsets(builder, buffer->operands[0]),
                builder.let("offset", buffer->operands[1]));
}

void remove_pointers(Body& body) {
  ExpressionMap<Expression> meanings;
  rewrite_statements(body, [&](Builder& builder, Statement& statement) {
    const auto* bind = statement.as<Bind>();
    if (bind == nullptr || !bind->variable->type.is_buffer()) {
      return false;
    }
    meanings[bind->variable] = with_fixed_offsets(builder, substitute(bind->value, meanings));
    return true;
  });
  replace_nodes(body, [&](Expression node) {
    return meanings.contains(node) ? meanings.at(node) : without_window(node);
  });
}

Expression in_single_precision(Expression node) {
  constexpr std::array own = {Op::Convert, Op::Reinterpret, Op::Select, Op::Fma, Op::Nextafter};
  if (node->form != Form::Primitive || node->operands[0]->element() != Scalar::F16 ||
      std::ranges::count(own, node->op) != 0) {
    return node;
  }
  Expressions operands = node->operands;
  for (Expression& operand : operands) {
    operand = operand->element() == Scalar::F16 ? convert(operand, Scalar::F32) : operand;
  }
  return convert(primitive(node->op, operands), node->element());
}

// ---- Elements in words

/// The number's bits, in the low end of an integer type.
Expression as_word(Expression number, Scalar word) {
  const Scalar bits = unsigned_of(number->element());
  if (number->element() == Scalar::Unit) {
    return {word, 0};
  }
  return convert(is_float(number->element()) ? reinterpret(number, bits) : convert(number, bits),
                 word);
}

Expression from_word(Expression word, Scalar type) {
  const Expression bits = convert(word, unsigned_of(type));
  if (type == Scalar::Unit) {
    return blank(Type::number(type));
  }
  return is_float(type) ? reinterpret(bits, type) : convert(bits, type);
}

/// An element of a buffer that is kept as unsigned words, which may be narrower or wider than it.
class ElementInWords {
 public:
  ElementInWords(Expression place, Expression words)
      : words_(words),
        index_(place->operands[1]),
        type_(place->element()),
        word_(words->element()) {}

  Expression load() const {
    if (is_split()) {
      const Expression high = binary(Op::Shl, convert(half(1), Scalar::U64), size_in_bits(word_));
      return from_word(binary(Op::Or, high, convert(half(0), Scalar::U64)), type_);
    }
    return extract(whole());
  }

  /// Other threads may be storing the rest of a word.
  void store(Builder& builder, Expression value) {
    value = builder.let("value", value);
    index_ = builder.let("index", index_);
    if (is_split()) {
      builder.assign(half(0), as_word(value, word_));
      builder.assign(
          half(1),
          convert(binary(Op::Shr, as_word(value, Scalar::U64), size_in_bits(word_)), word_));
    } else if (per_word() == 1) {
      builder.assign(whole(), as_word(value, word_));
    } else {
      const Expression ones(word_, (std::int64_t{1} << size_in_bits(type_)) - 1);
      builder.add(Atomic{Op::And, whole(), primitive(Op::Not, {binary(Op::Shl, ones, shift())})});
      builder.add(Atomic{Op::Or, whole(), placed(value)});
    }
  }

  /// It tries again as long as only the rest of the word differs.
  void compare_swap(Builder& builder, const CompareSwap& swap) {
    index_ = builder.let("index", index_);
    const Expression wanted = builder.let("wanted", placed(swap.expected));
    const Expression changes = builder.let("changes", binary(Op::Xor, wanted, placed(swap.value)));
    const Expression word = builder.declare("word", wanted);
    const auto attempt = [&] {
      builder.add(CompareSwap{whole(), word, binary(Op::Xor, word, changes), swap.swapped});
      return both(negated(swap.swapped), equal(placed_bits(word), wanted));
    };
    if (per_word() == 1) {
      attempt();
    } else {
      builder.repeat(attempt);
    }
    builder.assign(swap.expected, extract(word));
  }

  void update(Builder& builder, const Atomic& atomic) {
    const Expression value = builder.let("value", atomic.value);
    const bool ignores_sign =
        is_unsigned(type_) || (is_integer(type_) && atomic.op != Op::Min && atomic.op != Op::Max);
    Expression old;
    if (per_word() == 1 && ignores_sign) {
      const Expression word = builder.declare("word", Type::number(word_));
      builder.add(Atomic{atomic.op, whole(), as_word(value, word_), word});
      old = extract(word);
    } else {
      old = builder.declare("old", load());
      const Expression swapped = builder.declare("swapped", false);
      builder.repeat([&] {
        compare_swap(builder, {{}, old, primitive(atomic.op, {old, value}), swapped});
        return negated(swapped);
      });
    }
    if (atomic.old) {
      builder.assign(atomic.old, old);
    }
  }

 private:
  bool is_split() const { return size_in_bytes(type_) > size_in_bytes(word_); }
  int per_word() const { return size_in_bytes(word_) / size_in_bytes(type_); }
  Expression half(int which) const { return element(words_, index_ * 2 + which); }
  Expression whole() const { return element(words_, index_ / per_word()); }
  Expression shift() const { return convert(index_ % per_word() * size_in_bits(type_), word_); }
  Expression extract(Expression word) const {
    return from_word(binary(Op::Shr, word, shift()), type_);
  }
  Expression placed(Expression value) const {
    return binary(Op::Shl, as_word(value, word_), shift());
  }
  /// The word without its other elements.
  Expression placed_bits(Expression word) const {
    return placed(convert(binary(Op::Shr, word, shift()), unsigned_of(type_)));
  }

  Expression words_;
  Expression index_;
  Scalar type_;
  Scalar word_;
};

/// The place of an `Atomic` or a `CompareSwap`; null for any other statement.
Expression atomic_place(const Statement& statement) {
  return statement.is<Atomic>() || statement.is<CompareSwap>() ? *parts_of(statement).uses[0]
                                                               : Expression();
}

bool is_in_pool(Expression buffer) {
  return buffer->form == Form::Contents && buffer->type.space == Space::Shared;
}

Scalar word_for(Scalar element) {
  return size_in_bytes(element) == 8 ? Scalar::U64 : Scalar::U32;
}

/// Keeps as words the shared memory that needs it: a pool with narrow elements or several types,
/// and floats that are updated atomically. In main memory, only the atomic updates themselves go by
/// words.
class WordKeeper {
 public:
  explicit WordKeeper(const Body& body) {
    Expressions pools;
    for_each_statement(body, [&](const Statement& statement) {
      for_each_node(statement, [&](Expression node) {
        if (is_in_pool(node) && std::ranges::count(pools, node) == 0) {
          pools.push_back(node);
        }
      });
      if (const Expression place = atomic_place(statement)) {
        note_atomic(place->operands[0]);
      }
    });
    pool_needs_words_ |=
        pools.size() > 1 || (pools.size() == 1 && size_in_bytes(pools[0]->element()) < 4);
    for (const Expression pool : pool_needs_words_ ? pools : Expressions()) {
      words_[pool] = contents(pool->operands[0], Type::buffer(pool_word_, Space::Shared));
    }
  }

  void rewrite(Body& body) {
    rewrite_statements(body, [&](Builder& builder, Statement& statement) {
      const bool writes = statement.is<Store>() || atomic_place(statement);
      const Parts parts = parts_of(statement);
      for (Expression* use : parts.uses) {
        // The place that it writes is no load, though its index may have some.
        const bool is_place = writes && use == parts.uses[0];
        *use = is_place ? element((*use)->operands[0], with_loads((*use)->operands[1]))
                        : with_loads(*use);
      }
      for (Expression* use : parts.late_uses) {
        *use = with_loads(*use);
      }
      if (auto* array = statement.as<Array>();
          array != nullptr && words_.contains(array->variable)) {
        array->variable = words_.at(array->variable);
      }
      return writes && write_words(builder, statement);
    });
  }

 private:
  void note_atomic(Expression buffer) {
    const Scalar type = buffer->element();
    if (is_in_pool(buffer)) {
      pool_needs_words_ |= is_float(type);
      pool_word_ = size_in_bytes(type) == 8 ? Scalar::U64 : pool_word_;
    } else if (buffer->type.space == Space::Shared && is_float(type) && size_in_bytes(type) >= 4 &&
               !words_.contains(buffer)) {
      words_[buffer] = new_variable(Type::buffer(word_for(type), Space::Shared), buffer->text);
    }
  }

  Expression with_loads(Expression expression) const {
    return replace_nodes(expression, [&](Expression node) {
      const bool is_in_words = node->form == Form::Element && words_.contains(node->operands[0]);
      return is_in_words ? ElementInWords(node, words_.at(node->operands[0])).load() : node;
    });
  }

  /// Null if the statement can write its place as it is.
  Expression words_for(const Statement& statement, Expression buffer) const {
    if (words_.contains(buffer)) {
      return words_.at(buffer);
    }
    const Scalar type = buffer->element();
    const bool has_own_atomics = is_integer(type) && size_in_bytes(type) >= 4;
    if (buffer->type.space != Space::Global || statement.is<Store>() || has_own_atomics) {
      return {};
    }
    return contents(buffer->operands[0], Type::buffer(word_for(type), Space::Global));
  }

  bool write_words(Builder& builder, const Statement& statement) const {
    const Expression place = *parts_of(statement).uses[0];
    const Expression words = words_for(statement, place->operands[0]);
    if (!words) {
      return false;
    }
    ElementInWords in_words(place, words);
    if (const auto* store = statement.as<Store>()) {
      in_words.store(builder, store->value);
    } else if (const auto* atomic = statement.as<Atomic>()) {
      in_words.update(builder, *atomic);
    } else {
      in_words.compare_swap(builder, *statement.as<CompareSwap>());
    }
    return true;
  }

  ExpressionMap<Expression> words_;  ///< By the buffers that they stand for.
  bool pool_needs_words_ = false;
  Scalar pool_word_ = Scalar::U32;
};

}  // namespace

void fit_shaders(Program& program) {
  if (!program.target->gpu || program.target->gpu->has_pointers) {
    return;
  }
  for (Function& function : program.functions) {
    if (function.role == Function::Role::Kernel) {
      remove_pointers(function.body);
      WordKeeper(function.body).rewrite(function.body);
      replace_nodes(function.body, in_single_precision);
    }
  }
}

}  // namespace raido::loops
