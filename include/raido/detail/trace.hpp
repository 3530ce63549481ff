// The tracer, which turns the calls that a user's function makes into the compiler's IR. It knows
// no C++ types: a value is the list of its leaves, and the templates have checked what they pass.
#pragma once

#include <initializer_list>

#include "raido/detail/module.hpp"

namespace raido {

/// Which elements each result of a scan combines.
enum class Scan {
  Inclusive,       ///< Those up to and including its own.
  Exclusive,       ///< Those before its own.
  InclusiveRight,  ///< Its own and those after it.
  ExclusiveRight,  ///< Those after its own.
};

/// What a stencil sees beyond the edge of `a b c`.
enum class Boundary {
  Clamp,   ///< `a a | a b c | c c`
  Mirror,  ///< `c b | a b c | b a`
  Wrap,    ///< `b c | a b c | a b`
};

namespace detail {

/// A scalar or an array of scalars in a trace, or a literal, which belongs to no trace.
struct Node {
  std::uint64_t bits = 0;   ///< The value's number in its trace, or the literal's bytes.
  std::uint32_t trace = 0;  ///< 0 for a literal.
  Element element = Element::I64;
};

using Nodes = std::vector<Node>;

/// Refers to a function from nodes to nodes, without owning it.
class Callback {
 public:
  template <class Function>
  Callback(const Function& function)
      : function_(&function), call_([](const void* erased, const Nodes& arguments) -> Nodes {
          return (*static_cast<const Function*>(erased))(arguments);
        }) {}

  Nodes operator()(const Nodes& arguments) const { return call_(function_, arguments); }

 private:
  const void* function_;
  Nodes (*call_)(const void*, const Nodes&);
};

RAIDO_EXPORT Binding trace(const Device& device, const Slots& parameters, Callback function,
                           Location where);

// ---- Scalars and control

/// An operation of the IR's table of scalar operations, by its name. Only programs that were built
/// with older headers call it.
RAIDO_EXPORT Node operate(const char* name, std::initializer_list<Node> operands,
                          Location where = {nullptr, 0});
/// The same, where some operands may be literals of other types than the operation's. Gives the
/// right result even if one does not fit that type, or throws.
RAIDO_EXPORT Node operate_as(Element type, const char* name, std::initializer_list<Node> operands,
                             Location where = {nullptr, 0});
/// A literal as another type. A float is rounded, and an integer that does not fit throws.
RAIDO_EXPORT Node literal_as(Element type, Node literal, Location where = {nullptr, 0});
RAIDO_EXPORT Node convert(Node value, Element to);
RAIDO_EXPORT Nodes require(Node condition, const std::string& message, const Nodes& value,
                           Location where);
RAIDO_EXPORT Nodes select(Node condition, const Nodes& if_true, const Nodes& if_false,
                          Location where);
RAIDO_EXPORT Nodes branch(Node condition, Callback if_true, Callback if_false, Location where);
/// `step` takes the index and then the state.
RAIDO_EXPORT Nodes for_loop(Node count, const Nodes& initial, Callback step, Location where);
RAIDO_EXPORT Nodes while_loop(const Nodes& initial, Callback condition, Callback step,
                              Location where);
/// The function's results, and then their tangents or the arguments' adjoints.
RAIDO_EXPORT Nodes forward_derivative(Callback function, const Nodes& arguments,
                                      const Nodes& tangents, Location where);
RAIDO_EXPORT Nodes reverse_derivative(Callback function, const Nodes& arguments,
                                      const Nodes& adjoints, Location where);

// ---- Shapes. `arrays` are the leaves of one array, and indices are of any integer type.

/// One position, or with `is_range`, Python's `begin:end:step`.
struct Subscript {
  bool is_range = false;
  std::optional<Node> begin;
  std::optional<Node> end;
  std::optional<Node> step;
};

RAIDO_EXPORT Node size(Node array, int axis, Location where);
/// From the leaves of each element in turn.
RAIDO_EXPORT Nodes literal_array(const Nodes& model, const Nodes& elements, Location where);
RAIDO_EXPORT Nodes subscript(const Nodes& arrays, const std::vector<Subscript>& subscripts,
                             Location where);
/// Checks that all have the shape of the first.
RAIDO_EXPORT Nodes zip(const Nodes& arrays, Location where);
RAIDO_EXPORT Nodes reshape(const Nodes& arrays, const Nodes& shape, Location where);
RAIDO_EXPORT Nodes flatten(const Nodes& arrays, Location where);
RAIDO_EXPORT Nodes rearrange(const Nodes& arrays, const std::vector<int>& axes, Location where);
RAIDO_EXPORT Nodes reverse(const Nodes& arrays, int axis, Location where);
RAIDO_EXPORT Nodes replicate(Node count, const Nodes& value, int axis, Location where);
RAIDO_EXPORT Nodes concatenate(const Nodes& first, const Nodes& second, int axis, Location where);

// ---- Parallel operations

RAIDO_EXPORT Nodes generate(const Nodes& shape, Callback element, Location where);
/// `function` takes `depth` indices and then what the arrays hold there.
RAIDO_EXPORT Nodes map(const Nodes& arrays, int depth, Callback function, Location where);
RAIDO_EXPORT Nodes filter(const Nodes& arrays, Callback keep, Location where);
RAIDO_EXPORT Nodes scatter(Node indices, const Nodes& defaults, const Nodes& values,
                           Location where);
/// `element` takes the source's element and then a position.
RAIDO_EXPORT Nodes expand(const Nodes& arrays, Node sizes, Callback element, Location where);
/// The element at `offsets` from `centre`. If there is an `outside`, it replaces the `boundary`.
RAIDO_EXPORT Nodes neighbour(const Nodes& arrays, const Nodes& centre, const Sizes& offsets,
                             Boundary boundary, const Callback* outside, Location where);
/// The same, where the offsets are integers of any type, traced or literal.
RAIDO_EXPORT Nodes traced_neighbour(const Nodes& arrays, const Nodes& centre, const Nodes& offsets,
                                    Boundary boundary, const Callback* outside, Location where);

/// An associative function of two elements, and the value to start from, if there is one.
struct Operator {
  Callback combine;
  Nodes initial;
  bool is_neutral = false;
};

RAIDO_EXPORT Nodes fold_all(const Operator& op, const Nodes& arrays, Location where);
/// These work along the innermost axis, which `lengths` cuts into segments.
RAIDO_EXPORT Nodes fold(const Operator& op, const Nodes& arrays, std::optional<Node> lengths,
                        Location where);
RAIDO_EXPORT Nodes scan(const Operator& op, const Nodes& arrays, std::optional<Node> lengths,
                        Scan mode, Location where);
/// `target` takes the indices of an element of `values`.
RAIDO_EXPORT Nodes permute(Callback combine, const Nodes& defaults, Callback target,
                           const Nodes& values, Location where);

// ---- The standard library

/// What a user's function is to the elements of a call's first argument.
enum class Takes { Comparison, Operator, Vector };

struct LibraryCall {
  const char* module;
  const char* name;  ///< For messages.
  /// A Futhark expression. The arguments are `a`, `b` and so on, and the user's function is `f`.
  std::string code;
  /// If there is one, `m` is the module for this type, such as `sort.f32`.
  Element element = Element::Unit;
  const Callback* function = nullptr;
  Takes takes = Takes::Comparison;
};

RAIDO_EXPORT Nodes call_library(const LibraryCall& call, const std::vector<Nodes>& arguments,
                                Location where);

}  // namespace detail
}  // namespace raido
