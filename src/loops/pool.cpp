// Keeps one node for each distinct expression.

#include <deque>
#include <unordered_set>

#include "loops/nodes.h"

namespace raido::loops {
namespace {

thread_local Pool* current_pool = nullptr;

}  // namespace

struct NodeHash {
  std::size_t operator()(const Node& node) const {
    std::size_t hash = std::hash<std::string>()(node.text);
    const auto mix = [&](std::size_t more) { hash = (hash ^ more) * 0x9E3779B97F4A7C15U + 1; };
    mix(static_cast<std::size_t>(node.form) << 16 | static_cast<std::size_t>(node.op) << 8 |
        static_cast<std::size_t>(node.element()));
    mix(node.constant.bits);
    mix(std::hash<const void*>()(node.intrinsic));
    for (const Expression operand : node.operands) {
      mix(std::hash<Expression>()(operand));
    }
    return hash ^ hash >> 32;
  }
};

struct Pool::Nodes {
  std::unordered_set<Node, NodeHash> shared;
  std::deque<Node> named;  ///< Variables and symbols, of which no two are the same.
};

Pool::Pool() : nodes_(std::make_unique<Nodes>()), outer_(current_pool) {
  current_pool = this;
}

Pool::~Pool() {
  current_pool = outer_;
}

std::uint32_t Pool::next_serial() {
  return static_cast<std::uint32_t>(current_pool->nodes_->named.size()) + 1;
}

Expression make(Node node) {
  Pool::Nodes& nodes = *current_pool->nodes_;
  if (node.form != Form::Variable && node.form != Form::Symbol) {
    return Expression(&*nodes.shared.insert(std::move(node)).first);
  }
  node.serial = Pool::next_serial();
  return Expression(&nodes.named.emplace_back(std::move(node)));
}

}  // namespace raido::loops
