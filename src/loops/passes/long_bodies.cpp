// The `split-long-bodies` pass, which passes.h describes. A *piece* gives back the outer variables
// that it assigns, and those of its own that later statements use.

#include <algorithm>

#include "loops/passes/passes.h"
#include "loops/traverse.h"

namespace raido::loops {
namespace {

constexpr std::size_t long_body = 1500;
constexpr std::size_t piece_length = 300;
// In statements at any depth.
constexpr int large_task = 600;
constexpr int large_loop = 50;

bool is_scalar_code(const Statement& statement) {
  if (const auto* bind = statement.as<Bind>()) {
    return bind->variable->type.is_number() && !has_effect(statement);
  }
  const bool is_control = statement.is<If>() || statement.is<For>() || statement.is<While>();
  const auto holds_scalar_code = [](const Body* body) {
    return std::ranges::all_of(*body, is_scalar_code);
  };
  return statement.is<Assign>() || statement.is<Store>() || statement.is<Fail>() ||
         (is_control && std::ranges::all_of(parts_of(statement).bodies, holds_scalar_code));
}

/// A *run* is scalar code of at most a piece's length, or any one other statement.
std::size_t end_of_run(const Body& body, std::size_t begin) {
  std::size_t end = begin;
  while (end < body.size() && end - begin < piece_length && is_scalar_code(body[end])) {
    ++end;
  }
  return std::max(end, begin + 1);
}

class BodySplitter {
 public:
  std::vector<Function> pieces;

  void split(Body& body) {
    for (Statement& statement : body) {
      if (auto* task = statement.as<Parallel>();
          task != nullptr && size_of(task->body) >= large_task) {
        take_out_loops(task->body);
      }
      // What the head of a `While` binds is used outside it, so that stays whole too.
      if (auto* loop = statement.as<While>()) {
        split(loop->body);
      } else if (!statement.is<Independent>() && !statement.is<Launch>()) {
        for (Body* inner : parts_of(statement).bodies) {
          split(*inner);
        }
      }
    }
    if (body.size() >= long_body) {
      cut(body);
    }
  }

 private:
  /// Makes a piece of each large loop that will be vectorised, unless it is most of the task.
  void take_out_loops(Body& task) {
    const int most = size_of(task) / 2;
    rewrite_statements(task, [&](Builder& builder, Statement& statement) {
      if (!statement.is<Independent>() || !statement.as<Independent>()->reductions.empty()) {
        return false;
      }
      Body loop = {statement};
      const ExpressionSet assigned = assigned_variables(loop);
      const bool keeps_to_itself = std::ranges::none_of(
          free_variables(loop), [&](Expression outer) { return assigned.contains(outer); });
      if (!keeps_to_itself || size_of(loop) < large_loop || size_of(loop) > most) {
        return false;
      }
      call_piece(builder, std::move(loop), 0);
      return true;
    });
  }

  void cut(Body& body) {
    last_uses_.clear();
    for (std::size_t position = 0; position < body.size(); ++position) {
      for (const Expression used : free_variables({body[position]})) {
        last_uses_[used] = position;
      }
    }
    Builder builder;
    Body shorter = builder.body([&] {
      for (std::size_t begin = 0, end = 0; begin < body.size(); begin = end) {
        end = end_of_run(body, begin);
        // A short run is not worth a call.
        const bool is_piece = end - begin > piece_length / 4;
        Body run(std::make_move_iterator(body.data() + begin),
                 std::make_move_iterator(body.data() + end));
        replace_nodes(run, [&](Expression node) {
          return passed_out_.contains(node) ? passed_out_.at(node) : node;
        });
        if (is_piece) {
          call_piece(builder, std::move(run), end);
        } else {
          builder.splice(std::move(run));
        }
      }
    });
    body = std::move(shorter);
  }

  /// `next` is the position of the statement after the run.
  void call_piece(Builder& builder, Body run, std::size_t next) {
    builder.location = run[0].location;
    Function piece{.role = Function::Role::Piece,
                   .name = new_symbol({Sort::Function}, "piece"),
                   .location = builder.location};
    const ExpressionSet assigned = assigned_variables(run);
    for (const Expression free : free_variables(run)) {
      (assigned.contains(free) ? piece.results : piece.parameters).push_back(free);
    }
    Body giving;
    for (const Statement& statement : run) {
      const auto* bind = statement.as<Bind>();
      if (bind != nullptr && last_uses_[bind->variable] >= next) {
        const Expression outer = builder.declare(bind->variable->text, bind->variable->type);
        passed_out_[bind->variable] = piece.results.emplace_back(outer);
        giving.push_back({Assign{outer, bind->variable}, statement.location});
      }
    }
    builder.add(Call{piece.name, piece.results, piece.parameters});
    piece.body = std::move(run);
    piece.body.insert(piece.body.end(), giving.begin(), giving.end());
    pieces.push_back(std::move(piece));
  }

  ExpressionMap<std::size_t> last_uses_;
  ExpressionMap<Expression> passed_out_;  ///< What stands for a piece's variables after it.
};

}  // namespace

void split_long_bodies(Program& program) {
  BodySplitter splitter;
  for (Function& function : program.functions) {
    // The initialiser must keep the variables that it exports.
    if (function.role != Function::Role::Initialiser) {
      splitter.split(function.body);
    }
  }
  std::ranges::move(splitter.pieces, std::back_inserter(program.functions));
}

}  // namespace raido::loops
