// `raido dev`: shows the IR of a program after any pass, and runs passes on IR that it has printed.

#include <fmt/format.h>

#include <algorithm>

#include "cli/command.h"
#include "cli/options.h"
#include "driver/generate.h"
#include "driver/passes.h"
#include "format/dump.h"
#include "interpret/streams.h"
#include "ir/counts.h"
#include "ir/text/print.h"
#include "ir/traverse.h"
#include "loops/text.h"
#include "loops/traverse.h"
#include "support/file.h"
#include "syntax/parse.h"

namespace raido::cli {
namespace {

const target::Target& target_named(const std::string& name) {
  const target::Target* found = target::target_named(name);
  if (found == nullptr) {
    throw UserError(
        fmt::format("there is no pipeline `{}`; choose a back end, such as multicore", name));
  }
  return *found;
}

void print_timing(std::string_view pass, double milliseconds, int statements) {
  fmt::print("{:<24}{:>10.2f} ms{:>10} statements\n", pass, milliseconds, statements);
  std::fflush(stdout);
}

int count_statements(const ir::Program& program) {
  int statements = 0;
  ir::for_each_statement(program, [&](const ir::Statement&) { ++statements; });
  return statements;
}

int count_statements(const loops::Program& program) {
  int statements = 0;
  for (const loops::Function& function : program.functions) {
    statements += loops::size_of(function.body);
  }
  return statements;
}

void print_counts(const auto& counts) {
  for (const auto& [name, count] : counts) {
    fmt::print("{} {}\n", name, count);
  }
}

struct Request {
  std::string path;
  std::string backend = "multicore";
  std::string first_pass;
  std::string last_pass;
  std::vector<std::string> single_passes;
  std::string entry;
  bool lists = false;
  bool shows_syntax = false;
  bool timings = false;
  bool counts = false;
  bool rules = false;
  bool round_trip = false;
  bool hides_locations = false;
  bool is_strict = false;
  bool is_library = false;

  bool reads_ir() const { return path.ends_with(".ir"); }
  bool runs_whole_pipeline() const {
    return !reads_ir() && first_pass.empty() && last_pass.empty() && single_passes.empty();
  }
};

Request parse_request(int argc, char** argv) {
  Request request;
  const std::vector<std::string> arguments = parse_options(
      argc, argv, "[options] PROGRAM.fut|PROGRAM.ir",
      {text(0, "backend", "NAME", "Use this back end's pipeline (default: multicore).",
            request.backend),
       flag(0, "library", "Make the loops of a library, not of an executable.", request.is_library),
       text('a', "after", "PASS", "Stop after this pass.", request.last_pass),
       text(0, "from", "PASS", "Start the pipeline at this pass.", request.first_pass),
       {0, "only", "PASS", "Run this pass alone; repeat the option for more.",
        [&](const std::string& name) { request.single_passes.push_back(name); }},
       flag(0, "passes", "List the passes.", request.lists),
       flag(0, "syntax", "Print the syntax tree instead of the IR.", request.shows_syntax),
       flag('t', "timings", "Print each pass's time and size instead of the IR.", request.timings),
       flag('c', "counts", "Print the counts of operations instead of the IR.", request.counts),
       flag('r', "rules", "Print how often each rule fired instead of the IR.", request.rules),
       text('e', "run", "ENTRY", "Interpret the IR on standard input instead.", request.entry),
       flag(0, "no-locations", "Leave source locations out of the IR.", request.hides_locations),
       strict_option(request.is_strict),
       flag(0, "reread", "Print the IR and read it back after each pass.", request.round_trip)});
  if (!request.lists) {
    request.path = only_program(arguments);
  }
  return request;
}

/// The loop IR cannot be read from text, so its passes come only after the lowering to it.
void require_loops(const std::vector<std::string>& chosen, const std::vector<std::string>& all) {
  const auto loops = std::ranges::find(all, driver::lowering_to_loops);
  bool is_lowered = false;
  for (const std::string& name : chosen) {
    const auto found = std::ranges::find(all, name);
    if (is_lowered != (found > loops)) {
      throw UserError(fmt::format("the pass `{}` must come {} `{}`", name,
                                  is_lowered ? "before" : "after", *loops));
    }
    is_lowered = found >= loops;
  }
}

/// The passes to run once the program is lowered or read. By default, that is none for IR, and for
/// a source program all those over core IR, with those over loops if they are to be timed or
/// counted.
std::vector<std::string> chosen_passes(const Request& request, const target::Target& target) {
  const std::vector<std::string> all = driver::pass_names(target);
  const auto find = [&](const std::string& name) {
    const auto found = std::ranges::find(all, name);
    if (found == all.end()) {
      throw UserError(
          fmt::format("there is no pass `{}` for `--backend {}`; after `lower` come: {}", name,
                      request.backend, fmt::join(all, ", ")));
    }
    return found;
  };
  const bool has_range = !request.first_pass.empty() || !request.last_pass.empty();
  if (!request.single_passes.empty()) {
    if (has_range) {
      throw UserError("`--only` goes with neither `--from` nor `--after`");
    }
    std::ranges::for_each(request.single_passes, find);
    require_loops(request.single_passes, all);
    return request.single_passes;
  }
  if (request.reads_ir() && request.first_pass.empty()) {
    if (has_range) {
      throw UserError("for IR, `--after` needs `--from` to say where to start");
    }
    return {};
  }
  const bool starts_at_source = request.first_pass.empty() || request.first_pass == "lower";
  if (starts_at_source && request.last_pass == "lower") {
    return {};
  }
  const auto first = starts_at_source ? all.begin() : find(request.first_pass);
  const auto loops = std::ranges::find(all, driver::lowering_to_loops);
  auto end = request.timings || request.counts || first >= loops ? all.end() : loops;
  if (!request.last_pass.empty()) {
    end = request.last_pass == "lower" ? all.begin() : find(request.last_pass) + 1;
  }
  if (end <= first) {
    throw UserError(fmt::format("the pass `{}` comes before `{}`", request.last_pass, *first));
  }
  require_loops({first, end}, all);
  return {first, end};
}

class Inspection {
 public:
  explicit Inspection(const Request& request)
      : request_(request),
        options_{.target = &target_named(request.backend),
                 .is_strict = request.is_strict,
                 .verify = true,
                 .round_trip = request.round_trip} {
    options_.passes = chosen_passes(request, *options_.target);
    options_.after_pass = [this](const driver::PassReport& pass) { note(pass); };
    if (request.timings) {
      options_.after_loop_pass = [](std::string_view name, double milliseconds,
                                    const loops::Program& program) {
        print_timing(name, milliseconds, count_statements(program));
      };
    }
  }

  void run() {
    const driver::Compilation compilation =
        request_.reads_ir()
            ? driver::resume(*keep_for_good({request_.path, read_file(request_.path)}), options_)
            : driver::compile(request_.path, options_);
    count(compilation.remarks);
    std::string text;
    if (std::ranges::count(*options_.passes, driver::lowering_to_loops) != 0) {
      const auto show = [&](const loops::Program& program) {
        count(program.remarks);
        text = shows_ir() ? loops::to_text(program) : "";
      };
      driver::with_loops(compilation, options_, show,
                         request_.is_library ? api::Product::Library : api::Product::Executable);
    } else if (shows_ir()) {
      text = ir::print(compilation.program, !request_.hides_locations);
    }
    if (request_.counts) {
      print_counts(counts_);
    }
    if (request_.rules) {
      print_counts(fired_);
    }
    if (!request_.entry.empty()) {
      interpret::run_on_streams(compilation.program, request_.entry, stdin, stdout);
    }
    fmt::print("{}", text);
  }

 private:
  bool shows_ir() const {
    return request_.entry.empty() && !request_.timings && !request_.counts && !request_.rules;
  }

  /// Unless it is told where to stop, it counts operations before they are repeated in versions.
  void note(const driver::PassReport& pass) {
    fired_ = pass.rules_fired;
    if (request_.timings) {
      print_timing(pass.name, pass.milliseconds, count_statements(pass.program));
    }
    if (request_.counts &&
        (!request_.runs_whole_pipeline() || pass.program.stage == ir::Stage::Settled)) {
      counts_ = ir::count_operations(pass.program);
    }
  }

  void count(const std::vector<Remark>& remarks) {
    for (const Remark& remark : remarks) {
      if (request_.runs_whole_pipeline() && !remark.counted_as.empty()) {
        ++counts_[std::string(remark.counted_as)];
      }
    }
  }

  const Request& request_;
  driver::PipelineOptions options_;
  std::map<std::string, int> counts_;
  std::map<std::string_view, int> fired_;
};

void print_syntax_tree(const std::string& path) {
  Arena arena;
  syntax::ParseResult parsed = syntax::parse(*keep_for_good({path, read_file(path)}), arena);
  if (!parsed.errors.empty()) {
    throw CompileError(std::move(parsed.errors));
  }
  fmt::print("{}", format::dumped(parsed.file));
}

int dev(int argc, char** argv) {
  const Request request = parse_request(argc, argv);
  if (request.lists) {
    fmt::print("lower\n{}\n", fmt::join(driver::pass_names(target_named(request.backend)), "\n"));
  } else if (request.shows_syntax) {
    print_syntax_tree(request.path);
  } else {
    Inspection(request).run();
  }
  return 0;
}

const Command dev_command("dev", "Show the IR after a pass, or run passes on IR.", dev);

}  // namespace
}  // namespace raido::cli
