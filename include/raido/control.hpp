// Conditionals, loops and derivatives. They work on any traced value: scalars, structs, arrays and
// tuples of those.
#pragma once

#include "raido/tensor.hpp"

namespace raido {
namespace detail {

/// The traced type of two alternatives, either of which may be a literal.
template <class First, class Second>
using Either = Lifted<std::conditional_t<Primitive<First>, Second, First>>;

template <class Function>
using ResultOfNothing = decltype(call_with(std::declval<const Function&>(), std::tuple<>()));

}  // namespace detail

/// Chooses between two values, which may both be computed.
template <class First, class Second>
auto select(Exp<bool> condition, const First& if_true, const Second& if_false,
            Location where = {}) {
  using Result = detail::Either<First, Second>;
  return detail::value_of<Result>(
      detail::select(condition.node(), detail::nodes_of(detail::coerce<Result>(if_true)),
                     detail::nodes_of(detail::coerce<Result>(if_false)), where));
}

/// Runs one of two functions of no arguments. The arrays that they give may differ in shape.
template <class First, class Second>
auto cond(Exp<bool> condition, const First& if_true, const Second& if_false, Location where = {}) {
  using Result = detail::Either<detail::ResultOfNothing<First>, detail::ResultOfNothing<Second>>;
  return detail::value_of<Result>(
      detail::branch(condition.node(), detail::on_nodes<std::tuple<>, Result>(if_true),
                     detail::on_nodes<std::tuple<>, Result>(if_false), where));
}

/// `state = step(i, state)` for each `i` from 0 below `count`, which gives `i` its type.
template <class Count, class Initial, class Step>
auto for_loop(const Count& count, const Initial& initial, const Step& step, Location where = {}) {
  using State = detail::Lifted<Initial>;
  return detail::value_of<State>(detail::for_loop(
      detail::Position(count).node, detail::nodes_of(detail::lift(initial)),
      detail::on_nodes<std::tuple<detail::Lifted<Count>, State>, State>(step), where));
}

/// `state = step(state)` while `condition(state)`.
template <class Initial, class Condition, class Step>
auto while_loop(const Initial& initial, const Condition& condition, const Step& step,
                Location where = {}) {
  using State = detail::Lifted<Initial>;
  return detail::value_of<State>(
      detail::while_loop(detail::nodes_of(detail::lift(initial)),
                         detail::on_nodes<std::tuple<State>, Exp<bool>>(condition),
                         detail::on_nodes<std::tuple<State>, State>(step), where));
}

/// `value`, but using it fails with `message` unless `condition` holds.
template <class Value>
auto require(Exp<bool> condition, const std::string& message, const Value& value,
             Location where = {}) {
  return detail::value_of<detail::Lifted<Value>>(
      detail::require(condition.node(), message, detail::nodes_of(detail::lift(value)), where));
}

/// Forward mode: a tuple of `function(point)` and of its derivative in the direction `tangent`.
template <class Function, class Point, class Tangent>
auto value_and_jvp(const Function& function, const Point& point, const Tangent& tangent,
                   Location where = {}) {
  using Argument = detail::Lifted<Point>;
  using Result = detail::ResultOf<Function, std::tuple<Argument>>;
  return detail::value_of<std::tuple<Result, Result>>(
      detail::forward_derivative(detail::on_nodes<std::tuple<Argument>, Result>(function),
                                 detail::nodes_of(detail::lift(point)),
                                 detail::nodes_of(detail::coerce<Argument>(tangent)), where));
}

/// Reverse mode: a tuple of `function(point)` and of the adjoint of `point`, given the result's.
template <class Function, class Point, class Adjoint>
auto value_and_vjp(const Function& function, const Point& point, const Adjoint& adjoint,
                   Location where = {}) {
  using Argument = detail::Lifted<Point>;
  using Result = detail::ResultOf<Function, std::tuple<Argument>>;
  return detail::value_of<std::tuple<Result, Argument>>(
      detail::reverse_derivative(detail::on_nodes<std::tuple<Argument>, Result>(function),
                                 detail::nodes_of(detail::lift(point)),
                                 detail::nodes_of(detail::coerce<Result>(adjoint)), where));
}

/// A tuple of `function(point)`, which is one float, and of its gradient.
template <class Function, class Point>
auto value_and_grad(const Function& function, const Point& point, Location where = {}) {
  using Result = detail::ResultOf<Function, std::tuple<detail::Lifted<Point>>>;
  static_assert(detail::Float<typename detail::Structure<Result>::element>,
                "raido: grad needs a function that gives one float; for others, use vjp");
  return value_and_vjp(function, point, 1, where);
}

template <class Function, class Point, class Tangent>
auto jvp(const Function& function, const Point& point, const Tangent& tangent,
         Location where = {}) {
  return std::get<1>(value_and_jvp(function, point, tangent, where));
}

template <class Function, class Point, class Adjoint>
auto vjp(const Function& function, const Point& point, const Adjoint& adjoint,
         Location where = {}) {
  return std::get<1>(value_and_vjp(function, point, adjoint, where));
}

template <class Function, class Point>
auto grad(const Function& function, const Point& point, Location where = {}) {
  return std::get<1>(value_and_grad(function, point, where));
}

}  // namespace raido
