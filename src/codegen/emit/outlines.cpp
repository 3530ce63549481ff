// C compilers take more than linear time in the length of a function, so very long runs of scalar
// code are cut into functions of their own.

#include <algorithm>

#include "codegen/emit/emitter.h"

namespace raido::codegen {

using namespace ir;

namespace {

constexpr std::ptrdiff_t long_body = 1500;
constexpr std::ptrdiff_t piece_length = 300;

bool is_scalar_code(const Statement* statement) {
  return !contains({{statement}}, [](const Statement& each) {
    return has_array(each.results) || each.is<Soac>() || each.is<Prefix>() || each.is<Tuning>();
  });
}

}  // namespace

Emitter::Pieces Emitter::plan_pieces(const Body& body) const {
  Pieces pieces;
  if (std::ssize(body.statements) < long_body || gang_ != nullptr || function_ == nullptr) {
    return pieces;
  }
  OperandSet needed(body.results.begin(), body.results.end());
  for (auto end = body.statements.end(); end != body.statements.begin();) {
    auto begin = end;
    while (begin != body.statements.begin() && end - begin < piece_length &&
           is_scalar_code(begin[-1]) && !done_ahead_.contains(begin[-1])) {
      --begin;
    }
    Body piece{{begin == end ? --begin : begin, end}};
    for (const Statement* statement : piece.statements) {
      std::ranges::copy_if(statement->results, std::back_inserter(piece.results),
                           [&](Operand result) {
                             return needed.contains(result) && result->element() != Scalar::Unit;
                           });
    }
    std::ranges::copy(free_variables(piece), std::inserter(needed, needed.end()));
    if (end - begin > piece_length / 4) {
      pieces.emplace(*begin, std::move(piece));
    }
    end = begin;
  }
  return pieces;
}

void Emitter::emit_piece(const Body& piece) {
  Values results;
  for (const Operand result : piece.results) {
    results.push_back(declare(result, false));
  }
  const Writer::Outline outline = out_.outline([&] {
    const Values given = evaluate(piece);
    for (std::size_t position = 0; position < given.size(); ++position) {
      out_.line("*out{} = {};", position, given[position].text);
    }
  });
  Codes parameters = {"rd_worker* worker"};
  Codes arguments = {"worker"};
  for (const auto& [type, name] : outline.captured) {
    parameters.push_back(fmt::format("{} {}", type, name));
    arguments.push_back(name);
  }
  for (std::size_t position = 0; position < results.size(); ++position) {
    parameters.push_back(
        fmt::format("{}* out{}", scalar_type(results[position].element), position));
    arguments.push_back("&" + results[position].text);
  }
  const Code name = out_.global_name("piece");
  define_in_part(fmt::format("RD_TASK void {}({})", name, comma_separated(parameters)),
                 "  (void)worker;\n" + outline.text);
  out_.line("{}({});", name, comma_separated(arguments));
  bind(piece.results, results);
}

}  // namespace raido::codegen
