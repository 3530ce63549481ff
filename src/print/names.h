#pragma once

#include <map>

#include "loops/traverse.h"
#include "print/c_text.h"

namespace raido::print {

using loops::Expression;
using loops::Expressions;

/// Gives variables and symbols their names in C. Each is the name that it would like, and a number,
/// so none is a keyword or a macro.
class Names {
 public:
  /// Names the program's functions, tables and globals.
  explicit Names(const loops::Program& program);

  const Code& operator()(Expression named);
  /// A name that nothing else has.
  Code fresh(std::string_view wish);
  /// Forgets the names of the last function's own variables.
  void begin_function();

 private:
  loops::ExpressionMap<Code> outer_;
  loops::ExpressionMap<Code> local_;
  std::map<Code, int> outer_counts_;  ///< By stem.
  std::map<Code, int> local_counts_;
};

}  // namespace raido::print
