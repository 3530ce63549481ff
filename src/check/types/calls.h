#pragma once

#include "check/types/elaborate.h"

namespace raido::check {

/// The first pass, for applications, operators and sections.
class Calls {
 public:
  Calls(Elaborator& elaborator, Context& context, TypeUnifier& types)
      : elaborator_(elaborator), context_(context), types_(types) {}

  Expression* call(const syntax::Apply& written);
  Expression* prefix(const syntax::Prefix& written);
  Expression* infix(const syntax::Infix& written);
  Expression* operator_section(const syntax::OperatorSection& written);
  Expression* access_section(const syntax::AccessSection& written);

 private:
  Expression* apply(Expression* function, const std::vector<Expression*>& arguments, bool is_infix,
                    Span span);
  /// Reports that the call so far gives something that cannot be applied to `argument`.
  [[noreturn]] void fail_to_apply(const Apply& call, Type* arrow, const Expression& argument);
  /// Applies an infix operator. `&&` and `||` become an `If`, since they short-circuit.
  Expression* binary(Expression* function, Expression* left, Expression* right, Span span);
  /// The lambda `\x -> body x`, for a section such as `(+ 1)` or `(.field)`.
  Expression* section(Span span, const std::function<Expression*(Expression*)>& body);

  Elaborator& elaborator_;
  Context& context_;
  TypeUnifier& types_;
};

}  // namespace raido::check
