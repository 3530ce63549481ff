#pragma once

// The one description of each operation's children, private to this folder. `walk` shows them to
// a walker in scope order, as constants for a visit and as references to a copy for a rewrite.

#include <type_traits>

#include "ir/operations.h"

namespace raido::ir {

template <class Walker>
struct Children {
  Walker& walker;

  void uses(auto& operands) {
    for (auto& operand : operands) {
      walker.use(operand);
    }
  }

  void binds(auto& variables) {
    for (auto& variable : variables) {
      walker.bind(variable);
    }
  }

  void lambda(auto& lambda) {
    if (!lambda.parameters.empty()) {
      binds(lambda.parameters);
      walker.body(lambda.body);
    }
  }

  void combiner(auto& combiner) {
    uses(combiner.neutral);
    lambda(combiner.lambda);
  }

  void subscripts(auto& subscripts) {
    for (auto& subscript : subscripts) {
      walker.use(subscript.start);
      if (subscript.is_range()) {
        walker.use(subscript.count);
        walker.use(subscript.stride);
      }
    }
  }

  void message(auto& message) {
    for (auto& part : message.parts) {
      if (part.value != nullptr) {
        walker.use(part.value);
      }
    }
  }

  void loop(auto& loop) {
    uses(loop.initial);
    if (loop.index != nullptr) {
      walker.use(loop.bound);
      walker.bind(loop.index);
    }
    binds(loop.parameters);
    if (loop.index == nullptr) {
      walker.body(loop.condition);
    }
    walker.body(loop.body);
  }

  void soac(auto& soac) {
    walker.use(soac.width);
    for (auto* operand : soac.plan.operands()) {
      if (*operand != nullptr) {
        walker.use(*operand);
      }
    }
    for (auto& output : soac.outputs) {
      combiner(output.combiner);
      uses(output.initial);
      binds(output.parameters);
    }
    walker.bind(soac.index);
    walker.body(soac.body);
  }

  template <class T>
  void walk(T& operation) {
    constexpr Kind kind = T::kind;
    if constexpr (kind == Kind::Primitive || kind == Kind::ThreadStep) {
      uses(operation.operands);
    } else if constexpr (kind == Kind::Assert) {
      walker.use(operation.condition);
      message(operation.message);
    } else if constexpr (kind == Kind::Alias || kind == Kind::Opaque) {
      walker.use(operation.value);
    } else if constexpr (kind == Kind::Trace) {
      message(operation.message);
    } else if constexpr (kind == Kind::Tuning) {
      walker.use(operation.otherwise);
      if (operation.compared != nullptr) {
        walker.use(operation.compared);
      }
    } else if constexpr (kind == Kind::Interior) {
      walker.use(operation.index);
      walker.use(operation.begin);
      walker.use(operation.end);
    } else if constexpr (kind == Kind::Relayout) {
      walker.use(operation.array);
      walker.use(operation.condition);
    } else if constexpr (kind == Kind::GpuBody) {
      walker.body(operation.body);
    } else if constexpr (kind == Kind::ArrayLiteral) {
      uses(operation.rows);
    } else if constexpr (kind == Kind::Copy || kind == Kind::Reshape || kind == Kind::Rearrange) {
      walker.use(operation.array);
    } else if constexpr (kind == Kind::Concat) {
      uses(operation.arrays);
    } else if constexpr (kind == Kind::Sort) {
      walker.use(operation.numbers);
    } else if constexpr (kind == Kind::Index) {
      walker.use(operation.array);
      uses(operation.indices);
    } else if constexpr (kind == Kind::Slice) {
      walker.use(operation.array);
      subscripts(operation.subscripts);
    } else if constexpr (kind == Kind::Update) {
      walker.use(operation.array);
      subscripts(operation.subscripts);
      walker.use(operation.value);
    } else if constexpr (kind == Kind::Accumulate) {
      uses(operation.arrays);
      uses(operation.indices);
      uses(operation.values);
      lambda(operation.combine);
    } else if constexpr (kind == Kind::If) {
      walker.use(operation.condition);
      walker.body(operation.then_body);
      walker.body(operation.else_body);
    } else if constexpr (kind == Kind::Loop) {
      loop(operation);
    } else if constexpr (kind == Kind::Call) {
      uses(operation.arguments);
    } else if constexpr (kind == Kind::Soac) {
      soac(operation);
    } else if constexpr (kind == Kind::Prefix) {
      walker.use(operation.index);
      uses(operation.values);
      combiner(operation.combiner);
    } else if constexpr (kind == Kind::Differentiate) {
      uses(operation.arguments);
      uses(operation.seeds);
      lambda(operation.function);
      lambda(operation.adjoint);
    } else {
      static_assert(kind == Kind::Scratch);
    }
  }
};

template <class Walker>
Children(Walker&) -> Children<Walker>;

}  // namespace raido::ir
