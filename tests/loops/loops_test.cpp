// What no program can show of the loop IR: that the verifier refuses a broken one, and that the
// builder folds.

#include <gmock/gmock.h>

#include "loops/traverse.h"
#include "loops/verify.h"
#include "support/error.h"

namespace raido::loops {
namespace {

using testing::HasSubstr;

class Loops : public testing::Test {
 protected:
  /// What the verifier says of a function of `n` and `xs`, or nothing if it accepts it.
  std::string complaint(const Builder::Emit& contents, Stage stage = Stage::Lowered) {
    Program program{.target = &target::multicore, .stage = stage};
    program.functions.push_back({.role = Function::Role::Plain,
                                 .name = new_symbol({Sort::Function}, "tested"),
                                 .parameters = {n, xs},
                                 .body = builder.body(contents)});
    try {
      verify(program);
    } catch (const InternalError& error) {
      return error.what();
    }
    return "";
  }

  void fill() {
    builder.count(0, n, [&](Expression i) { builder.assign(element(xs, i), i * 2); });
  }

  Pool pool;
  Builder builder;
  Expression n = new_variable(Type::number(Scalar::I64), "n");
  Expression xs = new_variable(Type::buffer(Scalar::I64), "xs");
};

TEST_F(Loops, AcceptsAPlainLoop) {
  EXPECT_EQ(complaint([&] { fill(); }), "");
}

TEST_F(Loops, RefusesAVariableOutsideItsBody) {
  const auto leak = [&] {
    Expression inner;
    builder.count(0, n, [&](Expression i) { inner = builder.let("inner", i + 1); });
    builder.assign(element(xs, 0), inner);
  };
  EXPECT_THAT(complaint(leak), HasSubstr("`inner` is not in scope"));
}

TEST_F(Loops, RefusesABodyThatIsRepeatedWithoutCloning) {
  const Body loop = builder.body([&] { fill(); });
  const auto follow_with = [&](const Body& second) {
    return complaint([&] {
      builder.splice(loop);
      builder.splice(second);
    });
  };
  ExpressionMap<Expression> renaming;
  EXPECT_THAT(follow_with(loop), HasSubstr("bound twice"));
  EXPECT_EQ(follow_with(clone(loop, renaming)), "");
}

TEST_F(Loops, RefusesAnAssignmentToAParameter) {
  EXPECT_THAT(complaint([&] { builder.add(Assign{n, 1}); }), HasSubstr("immutable"));
}

TEST_F(Loops, RefusesWrongTypes) {
  EXPECT_THAT(complaint([&] { builder.add(Store{element(xs, 0), true}); }), HasSubstr("ill typed"));
  EXPECT_THAT(complaint([&] { builder.add(If{n}); }), HasSubstr("ill typed"));
  EXPECT_THAT(complaint([&] { builder.run(intrinsics::release, {n}); }), HasSubstr("ill typed"));
}

TEST_F(Loops, EachStageAllowsItsOwnStatements) {
  const auto vector = [&] { builder.declare("wide", broadcast(n)); };
  EXPECT_THAT(complaint(vector), HasSubstr("too early"));
  EXPECT_EQ(complaint(vector, Stage::Vectorised), "");
  const auto copy = [&] { builder.add(Copy{element(xs, 0), element(xs, n), {n}, {1}, {1}}); };
  EXPECT_EQ(complaint(copy, Stage::Vectorised), "");
  EXPECT_THAT(complaint(copy, Stage::Expanded), HasSubstr("not allowed here"));
}

TEST_F(Loops, RefusesAStatementOutsideWhatItBelongsTo) {
  EXPECT_THAT(complaint([&] { builder.add(Leave{}); }), HasSubstr("not allowed here"));
  EXPECT_THAT(complaint([&] { builder.add(Reduce{0, {n}}); }), HasSubstr("not allowed here"));
}

TEST_F(Loops, ExpressionsAreSharedAndFolded) {
  EXPECT_EQ(n * 3 + 1, n * 3 + 1);
  EXPECT_NE(n + 1, n + 2);
  EXPECT_EQ(n * 1 + 0, n);
  EXPECT_EQ(Expression(6) * 7, Expression(42));
  EXPECT_EQ(select(false, n, 5), Expression(5));
}

TEST_F(Loops, TheBuilderLeavesOutWhatCannotRun) {
  const Body body = builder.body([&] {
    builder.branch(false, [&] { fill(); });
    builder.count(0, 0, [&](Expression) { fill(); });
  });
  EXPECT_TRUE(body.empty());
}

}  // namespace
}  // namespace raido::loops
