// Calls from traced code into the standard library. The headers in standard/ only name its
// functions and give their types.
#pragma once

#include <string>

#include "raido/tensor.hpp"

namespace raido::detail {

template <class Result, class... Arguments>
Result library(const LibraryCall& call, Location where, const Arguments&... arguments) {
  return value_of<Result>(call_library(call, {nodes_of(arguments)...}, where));
}

/// Calls the function `name` of the module for `T`, with the arguments as they are.
template <class Result, class T, class... Arguments>
Result library_for(const char* module, const char* name, Location where,
                   const Arguments&... arguments) {
  std::string code = std::string("m.") + name;
  for (std::size_t position = 0; position < sizeof...(Arguments); ++position) {
    code += {' ', static_cast<char>('a' + position)};
  }
  return library<Result>({module, name, code, element_of<T>}, where, arguments...);
}

/// As `library`, with a function of two elements of the first argument.
template <class Result, Takes Kind, class Function, class T, class... Rest>
Result library_with(LibraryCall call, const Function& function, Location where, const Vec<T>& first,
                    const Rest&... rest) {
  using Gives = std::conditional_t<Kind == Takes::Comparison, Exp<bool>, Traced<T>>;
  const auto traced = on_nodes<std::tuple<Traced<T>, Traced<T>>, Gives>(function);
  const Callback callback(traced);
  call.function = &callback;
  call.takes = Kind;
  return library<Result>(call, where, first, rest...);
}

template <class T>
concept Real = std::is_same_v<T, float> || std::is_same_v<T, double>;

/// A traced `T` whose type is not deduced, so that a literal can stand for it.
template <class T>
using Like = std::type_identity_t<Traced<T>>;

}  // namespace raido::detail
