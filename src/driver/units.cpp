#include "driver/units.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <unordered_map>

#include "support/file.h"

namespace raido::driver {
namespace {

using print::Definition;
using Definitions = std::vector<const Definition*>;
/// By name. It is empty for a definition that cannot be cached.
using Fingerprints = std::unordered_map<std::string_view, std::string>;

/// The bytes of C that take about as long to compile as a compiler takes to start.
constexpr std::size_t least_unit = 3000;
/// With fewer bytes of tasks, a program compiles in a fraction of a second anyway.
constexpr std::size_t least_cached = 40000;

/// Each task has an entry that names the entry with its object.
CacheEntry task_entry(const std::string& task) {
  return {"task", "txt", task};
}

CacheEntry object_entry(const std::string& name) {
  return {"tasks", "o", name};
}

/// Stands for the code, whatever it and the definitions that it uses are called. It is empty if one
/// of those cannot be cached.
std::string fingerprint_of(const Definition& definition, const Fingerprints& known,
                           const std::string& seed) {
  const std::string text = definition.declaration + definition.body;
  const auto is_in_word = [](unsigned char each) { return std::isalnum(each) != 0 || each == '_'; };
  std::string nameless = seed;
  for (auto start = text.begin(); start != text.end();) {
    const auto end = std::max(start + 1, std::find_if_not(start, text.end(), is_in_word));
    const std::string_view word(start, end);
    start = end;
    if (word == definition.name) {
      nameless += '@';
    } else if (const auto used = known.find(word); used == known.end()) {
      nameless += word;
    } else if (used->second.empty()) {
      return "";
    } else {
      nameless += used->second;
    }
  }
  return fingerprint(nameless);
}

std::size_t size_of(const Definitions& functions) {
  std::size_t size = 0;
  for (const Definition* each : functions) {
    size += each->body.size();
  }
  return size;
}

/// Deals the functions into at most `most` shares of about equal size.
std::vector<Definitions> deal(Definitions functions, std::size_t most) {
  std::ranges::stable_sort(functions, std::greater(),
                           [](const Definition* each) { return each->body.size(); });
  std::vector<Definitions> shares(
      std::clamp<std::size_t>(size_of(functions) / least_unit, 1, most));
  std::vector<std::size_t> loads(shares.size());
  for (const Definition* each : functions) {
    const auto idlest = std::ranges::min_element(loads);
    *idlest += each->body.size();
    shares[idlest - loads.begin()].push_back(each);
  }
  std::erase_if(shares, [](const Definitions& share) { return share.empty(); });
  return shares;
}

class Divider {
 public:
  explicit Divider(const api::Generated& generated) : generated_(generated) {
    for (const Definition& each : generated.definitions) {
      fingerprints_[each.name] = "";
    }
  }

  /// Finds the tasks that can be cached, if they are worth it.
  void take_fingerprints(const std::string& identity) {
    std::size_t size = 0;
    for (const Definition& each : generated_.definitions) {
      size += each.stands_alone ? each.body.size() : 0;
    }
    // An object is linked whole, so it serves only programs with all the run-time code that its
    // other tasks may call.
    const std::string seed = fingerprint(identity + generated_.settings + generated_.interface +
                                         generated_.prologue + generated_.sorting);
    std::map<std::string, int> seen;
    for (const Definition& each : generated_.definitions) {
      if (each.stands_alone && size >= least_cached) {
        // Tasks that differ in the loop IR may have the same C, and each needs a symbol of its own.
        const std::string own = fingerprint_of(each, fingerprints_, seed);
        fingerprints_[each.name] = own.empty() ? own : fmt::format("{}_{}", own, seen[own]++);
      }
    }
  }

  Division divide(std::size_t compilers) {
    Definitions tasks;
    Definitions others;
    for (const Definition& each : generated_.definitions) {
      const std::string& task = fingerprints_.at(each.name);
      if (!each.body.empty() && (task.empty() || !take_from_cache(task))) {
        (task.empty() ? others : tasks).push_back(&each);
      }
    }
    const std::vector<Definitions> shares = deal(others, compilers);
    if (shares.size() == 1 && tasks.empty() && made_.cached_objects.empty()) {
      return {};
    }
    const std::string head = shared_text();
    for (const std::vector<Definitions>& group : {shares, deal(tasks, compilers)}) {
      for (const Definitions& share : group) {
        add_unit(head, share);
      }
    }
    made_.units[0].text += generated_.data;
    return std::move(made_);
  }

 private:
  /// Says whether an object has the task.
  bool take_from_cache(const std::string& task) {
    const std::optional<std::string> name = task_entry(task).read();
    if (!name) {
      return false;
    }
    const auto [object, is_new] = objects_.try_emplace(*name);
    if (is_new) {
      const CacheEntry entry = object_entry(*name);
      if (const std::optional<std::string> path = entry.find()) {
        made_.cached_objects.emplace(*path, entry);
        object->second = true;
      }
    }
    return object->second;
  }

  /// A cached task's symbol is named after its fingerprint. It is weak, because an old object may
  /// hold a task that another has too, or one that calls a task that the program no longer has.
  std::string shared_text() const {
    std::string text = generated_.settings + "#include RD_INTERFACE\n#define RD_FUNCTION extern\n" +
                       generated_.prologue;
    for (const Definition& each : generated_.definitions) {
      if (const std::string& task = fingerprints_.at(each.name);
          !task.empty() && !each.body.empty()) {
        text += fmt::format("#define {0} task_{1}\n#pragma weak task_{1}\n", each.name, task);
      }
      text += each.declaration;
    }
    return text;
  }

  void add_unit(const std::string& head, const Definitions& functions) {
    Unit& unit = made_.units.emplace_back(head);
    for (const Definition* each : functions) {
      unit.text += each->body;
      if (const std::string& task = fingerprints_.at(each->name); !task.empty()) {
        unit.tasks.push_back(task);
      }
    }
  }

  const api::Generated& generated_;
  Fingerprints fingerprints_;
  std::map<std::string, bool> objects_;  ///< Whether each that was looked for is there.
  Division made_;
};

}  // namespace

Division divide(const api::Generated& generated, const std::string& identity, int compilers) {
  Divider divider(generated);
  divider.take_fingerprints(identity);
  return divider.divide(compilers);
}

void remember(const Unit& unit, const std::string& object) {
  if (unit.tasks.empty()) {
    return;
  }
  const std::string name = fingerprint(fmt::format("{}", fmt::join(unit.tasks, "")));
  object_entry(name).fetch([&](const std::string& path) { write_file(path, read_file(object)); });
  for (const std::string& task : unit.tasks) {
    task_entry(task).fetch([&](const std::string& path) { write_file(path, name); },
                           [&](std::string_view old) { return old == name; });
  }
}

}  // namespace raido::driver
