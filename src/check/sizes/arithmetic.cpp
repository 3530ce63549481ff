// Turns size expressions into polynomials, and polynomials back into size expressions.

#include "check/sizes/arithmetic.h"

#include "check/tree/substitution.h"
#include "support/polynomial.h"

namespace raido::check {
namespace {

bool is_i64(Size size) {
  return resolve(size->type) == scalar_type(Scalar::I64);
}

/// The name of the intrinsic that the expression applies, or nothing. An operator that the program
/// has defined is another symbol, so it has none.
std::string_view intrinsic_of(const Apply& apply) {
  const Symbol* function = symbol_of(apply.function);
  return function != nullptr && function->kind == SymbolKind::Intrinsic ? function->name.text()
                                                                        : std::string_view();
}

bool is_negative(std::uint64_t coefficient) {
  return static_cast<std::int64_t>(coefficient) < 0;
}

/// Multiplies out the sizes of one comparison, and numbers their unknowns. It remembers each node's
/// polynomial, so it must not outlive the solving of a variable.
class Expander {
 public:
  bool equal(Size left, Size right) {
    left = essence_of(left);
    right = essence_of(right);
    if (left == right) {
      return true;
    }
    // The operands of an unknown may be of any type, and floats do not obey these laws.
    return is_i64(left) && is_i64(right) ? expand(left) == expand(right)
                                         : have_equal_operands(left, right);
  }

  const Polynomial& expand(Size size) {
    size = essence_of(size);
    if (const auto found = expanded_.find(size); found != expanded_.end()) {
      return found->second;
    }
    std::optional<Polynomial> known = calculate(size);
    Polynomial result = known ? std::move(*known) : Polynomial::unknown(number_of(size));
    return expanded_[size] = std::move(result);
  }

  /// Spells the polynomial with its constant last, and the terms that are added before those that
  /// are subtracted.
  Size spell(Context& context, const Polynomial& polynomial, Span span) const {
    std::vector<std::pair<Polynomial::Product, std::uint64_t>> terms(polynomial.terms.begin(),
                                                                     polynomial.terms.end());
    std::ranges::stable_sort(terms, {}, [](const auto& term) {
      return std::pair(is_negative(term.second), term.first.empty());
    });
    Size sum = nullptr;
    for (const auto& [product, coefficient] : terms) {
      if (sum == nullptr) {
        sum = spell(context, product, coefficient, span);
      } else if (is_negative(coefficient)) {
        sum = context.arithmetic("-", sum, spell(context, product, -coefficient, span), span);
      } else {
        sum = context.arithmetic("+", sum, spell(context, product, coefficient, span), span);
      }
    }
    return sum != nullptr ? sum : context.constant_size(0, span);
  }

 private:
  Size spell(Context& context, const Polynomial::Product& product, std::uint64_t coefficient,
             Span span) const {
    Size term = nullptr;
    if (coefficient != 1 || product.empty()) {
      term = context.constant_size(static_cast<std::int64_t>(coefficient), span);
    }
    for (const std::uint32_t number : product) {
      Size factor = unknowns_[number];
      term = term != nullptr ? context.arithmetic("*", term, factor, span) : factor;
    }
    return term;
  }

  /// Gives nothing if the size is an unknown.
  std::optional<Polynomial> calculate(Size size) {
    if (const auto* literal = size->try_as<Literal>()) {
      return Polynomial::constant(literal->integer);
    }
    const auto* apply = size->try_as<Apply>();
    const std::string_view operation = apply != nullptr ? intrinsic_of(*apply) : "";
    if (operation == "neg") {
      return expand(apply->arguments.front().value).negated();
    }
    if ((operation != "+" && operation != "-" && operation != "*") ||
        apply->arguments.size() != 2) {
      return std::nullopt;
    }
    const Polynomial& left = expand(apply->arguments[0].value);
    const Polynomial& right = expand(apply->arguments[1].value);
    if (operation == "*") {
      return left.times(right);
    }
    return operation == "+" ? left.plus(right) : left.minus(right);
  }

  /// A hole has no value, so it is equal to nothing here.
  bool have_equal_operands(Size left, Size right) {
    return !left->is<Hole>() && !right->is<Hole>() &&
           compare_operands(left, right,
                            [this](Size one, Size other) { return equal(one, other); });
  }

  std::uint32_t number_of(Size unknown) {
    // Comparing operands may add to the list, so it is read by position.
    for (std::uint32_t number = 0; number < unknowns_.size(); ++number) {
      if (have_equal_operands(unknowns_[number], unknown)) {
        return number;
      }
    }
    unknowns_.push_back(unknown);
    return static_cast<std::uint32_t>(unknowns_.size() - 1);
  }

  std::vector<Size> unknowns_;
  std::unordered_map<const Expression*, Polynomial> expanded_;
};

/// How far apart two sizes are, if that is short and says more than the sizes do; otherwise null.
Size telling_difference(Context& context, Size left, Size right) {
  Expander expander;
  const Polynomial& first = expander.expand(left);
  const Polynomial& second = expander.expand(right);
  const std::optional<Polynomial> difference = first.minus(second);
  constexpr std::size_t most_shown = 2;
  if (!difference || difference->terms.size() > most_shown ||
      difference->terms.size() == first.terms.size() + second.terms.size()) {
    return nullptr;
  }
  const bool is_backwards = is_negative(difference->terms.rbegin()->second);
  return expander.spell(context, is_backwards ? difference->negated() : *difference, left->span);
}

}  // namespace

bool same_size(Size left, Size right, SizeRule rule) {
  return same_size(left, right) || (rule == SizeRule::Arithmetic && Expander().equal(left, right));
}

Size cancel(Context& context, Size size, const SymbolPredicate& unwanted) {
  if (symbol_of(size) != nullptr || !mentions(size, unwanted)) {
    return size;
  }
  Expander expander;
  Size rewritten = expander.spell(context, expander.expand(size), size->span);
  return is_too_heavy(rewritten) || mentions(rewritten, unwanted) ? size : rewritten;
}

Type* cancel(Context& context, Type* type, const SymbolPredicate& unwanted) {
  if (free_symbols(type, unwanted).empty()) {
    return type;
  }
  return map_sizes(context, type, [&](Size size) { return cancel(context, size, unwanted); });
}

bool is_open(Size size) {
  return mentions(size,
                  [](const Symbol* symbol) { return symbol->kind == SymbolKind::SizeVariable; });
}

std::string describe_difference(Context& context, Printer& printer, Size left, Size right) {
  const std::string first = printer.size(left);
  const std::string sizes = fmt::format("the sizes `{}` and `{}`", first, printer.size(right));
  if (same_size(left, right, SizeRule::Arithmetic)) {
    return fmt::format("{} are equal, but {} compares their spelling; convert with `:>`", sizes,
                       context.is_strict ? "`--strict`" : "this place");
  }
  std::string gap;
  if (is_open(left) || is_open(right)) {
    gap = ", and arithmetic does not solve for a size";
  } else if (Size difference = telling_difference(context, left, right)) {
    if (difference->is<Literal>()) {
      return fmt::format("{} are never equal: these differ by {}", sizes, printer.size(difference));
    }
    gap = fmt::format(": these differ by `{}`", printer.size(difference));
  }
  return fmt::format(
      "{} are not known to be equal{}; if they are equal, `:>` or `sized` checks that at run time",
      sizes, gap);
}

}  // namespace raido::check
