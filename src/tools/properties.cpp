#include "tools/properties.h"

#include <fmt/format.h>

#include <algorithm>

#include "tools/samples.h"
#include "tools/text.h"

namespace raido::tools {
namespace {

constexpr int candidates = 100;

/// What is between the parentheses of `name(...)` in an attribute, or nothing.
std::string argument_of(std::string attribute, const std::string& name) {
  std::erase(attribute, ' ');
  for (const std::string& opening : {"(" + name + "(", "," + name + "("}) {
    if (const std::size_t found = attribute.find(opening); found != std::string::npos) {
      const std::size_t start = found + opening.size();
      return attribute.substr(start, attribute.find(')', start) - start);
    }
  }
  return "";
}

class Property {
 public:
  Property(Server& server, const std::string& entry, std::uint64_t seed)
      : server_(server), entry_(entry), seed_(seed), random_(seed) {
    const Words signature = signature_of(entry, "property");
    if (signature.size() != 2 || signature[1] != "bool") {
      throw UserError(fmt::format("a property takes one argument and gives bool, but this is {}",
                                  fmt::join(signature, " -> ")));
    }
    type_ = signature[0];
    const Words attributes = server.ask({"attributes", entry});
    const auto attribute = std::find_if(
        attributes.begin(), attributes.end(),
        [](const std::string& text) { return text == "prop" || text.starts_with("prop("); });
    if (attribute == attributes.end()) {
      throw UserError("a property needs the attribute #[prop]");
    }
    const std::string size = argument_of(*attribute, "size");
    size_ = size.empty() ? size_ : whole_number(size, "the size", 0);
    generator_ = helper(argument_of(*attribute, "gen"), "generator", {"i64", "u64", type_});
    shrinker_ = helper(argument_of(*attribute, "shrink"), "shrinker", {type_, "u64", type_});
  }

  void check() {
    for (int count = 1; count <= candidates; ++count) {
      server_.free_since(0);
      const Server::Variable candidate =
          generator_.empty()
              ? upload(server_, random_sample(server_, type_, size_, random_))
              : call(generator_,
                     {server_.load(Value::of_integer(Scalar::I64, size_)), random_number()});
      if (!holds(candidate)) {
        const Server::Variable smallest =
            shrinker_.empty() ? shrunk(candidate) : shrunk_by_user(candidate);
        throw UserError(fmt::format(
            "Property {} (size={}, seed={}) failed after {} tests:\nCounterexample: {}", entry_,
            size_, static_cast<std::int64_t>(seed_), count, server_.text_of(smallest)));
      }
    }
  }

 private:
  Words signature_of(const std::string& name, std::string_view role) {
    const Words entries = server_.ask({"entry_points"});
    if (std::find(entries.begin(), entries.end(), name) == entries.end()) {
      throw UserError(fmt::format("the {} `{}` is not an entry point", role, name));
    }
    const std::string result = server_.ask({"output", name}).at(0);
    return server_.input_types(name) + Words{result.substr(result.starts_with('*') ? 1 : 0)};
  }

  std::string helper(const std::string& name, std::string_view role, const Words& wanted) {
    if (const Words found = name.empty() ? wanted : signature_of(name, role); found != wanted) {
      throw UserError(fmt::format("the {} `{}` should be {}, but it is {}", role, name,
                                  fmt::join(wanted, " -> "), fmt::join(found, " -> ")));
    }
    return name;
  }

  Server::Variable random_number() {
    return server_.load(Value::of_integer(Scalar::U64, random_.next()));
  }

  Server::Variable call(const std::string& name, const std::vector<Server::Variable>& arguments) {
    try {
      return server_.call(name, server_.arguments_for(name, arguments));
    } catch (const CommandFailure& failure) {
      Words texts;
      for (const Server::Variable& argument : arguments) {
        texts.push_back(server_.text_of(argument));
      }
      throw CommandFailure(fmt::format("`{} {}` failed (seed={}): {}", name, fmt::join(texts, " "),
                                       static_cast<std::int64_t>(seed_), failure.what()));
    }
  }

  bool holds(const Server::Variable& candidate) {
    return server_.values_of(call(entry_, {candidate})).front().integer() != 0;
  }

  Server::Variable shrunk(const Server::Variable& counterexample) {
    Sample sample;
    try {
      sample = download(server_, counterexample);
    } catch (const CommandFailure&) {
      return counterexample;
    }
    shrink(sample, [&](const Sample& smaller) {
      server_.free_since(0);
      try {
        return !holds(upload(server_, smaller));
      } catch (const CommandFailure&) {
        // It is irregular, or outside of what the property can be asked.
        return false;
      }
    });
    return upload(server_, sample);
  }

  Server::Variable shrunk_by_user(Server::Variable smallest) {
    constexpr int patience = 100;
    constexpr int most_steps = 20'000;
    for (int idle = 0, steps = 0; idle < patience && steps < most_steps; ++idle, ++steps) {
      const std::size_t before = server_.variable_count();
      const Server::Variable next = call(shrinker_, {smallest, random_number()});
      if (server_.store(next) != server_.store(smallest) && !holds(next)) {
        smallest = next;
        idle = 0;
      } else {
        server_.free_since(before);
      }
    }
    return smallest;
  }

  Server& server_;
  const std::string& entry_;
  std::uint64_t seed_;
  Generator random_;
  std::string type_;
  std::int64_t size_ = 50;
  std::string generator_;
  std::string shrinker_;
};

}  // namespace

void check_property(Server& server, const std::string& entry, std::uint64_t seed) {
  Property(server, entry, seed).check();
}

}  // namespace raido::tools
