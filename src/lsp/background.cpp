#include "lsp/background.h"

#include <poll.h>
#include <unistd.h>

#include "editor/examples.h"
#include "lsp/compiling.h"
#include "lsp/uri.h"
#include "support/text.h"

namespace raido::lsp {
namespace {

constexpr std::chrono::milliseconds pause_in_typing{400};
constexpr std::size_t most_evaluations = 8;
/// Room for the value and for the last of the traces before it.
constexpr std::size_t room_for_example = std::size_t{32} << 10;
constexpr std::size_t most_example_lines = 101;

std::string outcome_of(const Job& job, Job::State state) {
  std::vector<std::string_view> lines = lines_of(job.printed());
  const std::string too_slow = fmt::format("Stopped after {} seconds.", Job::time_limit.count());
  if (state != Job::State::Finished) {
    lines.emplace_back(state == Job::State::OutOfTime ? std::string_view(too_slow)
                                                      : "The evaluation crashed.");
  }
  const auto kept = static_cast<std::ptrdiff_t>(std::min(lines.size(), most_example_lines));
  return fmt::format("{}", fmt::join(lines.end() - kept, lines.end(), "\n"));
}

}  // namespace

void Background::note_edit() {
  compilation_.reset();
  next_compilation_ = Job::Clock::now() + pause_in_typing;
}

void Background::evaluate(const Json& id, const Json& arguments) {
  const std::string path = path_of(arguments.at(0).get<std::string>());
  const auto number = arguments.at(1).get<std::size_t>();
  const std::vector<editor::Example> examples = editor::examples(*project_.unit(path));
  if (!project_.documents.contains(path) || number >= examples.size()) {
    throw UserError("that example is not in an open document");
  }
  if (evaluations_.size() == most_evaluations) {
    throw UserError(fmt::format("{} examples are being evaluated already", most_evaluations));
  }
  const std::string& expression = examples[number].expression;
  const auto work = [&] { print_value(project_, path, expression); };
  evaluations_.emplace_back(new Evaluation{id, path, number, expression, {work, room_for_example}});
}

void Background::advance() {
  std::erase_if(evaluations_, [&](const std::unique_ptr<Evaluation>& each) {
    const Job::State state = each->job.advance();
    if (state != Job::State::Running) {
      finish(*each, state);
    }
    return state != Job::State::Running;
  });
  if (compilation_ != nullptr) {
    if (const Job::State state = compilation_->job.advance(); state != Job::State::Running) {
      finish(*std::exchange(compilation_, nullptr), state);
      next_compilation_ = Job::Clock::now();
    }
  } else if (next_compilation_ && Job::Clock::now() >= *next_compilation_) {
    next_compilation_.reset();
    start_compilation();
  }
}

bool Background::wait_for_input() const {
  std::vector<pollfd> sources = {{STDIN_FILENO, POLLIN, 0}};
  std::optional<Job::Clock::time_point> wake = next_compilation_;
  const auto watch = [&](const Job& job) {
    sources.push_back({job.descriptor(), POLLIN, 0});
    wake = std::min(wake.value_or(job.deadline()), job.deadline());
  };
  if (compilation_ != nullptr) {
    watch(compilation_->job);
  }
  for (const auto& each : evaluations_) {
    watch(each->job);
  }
  int timeout = -1;
  if (wake) {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(*wake - Job::Clock::now());
    timeout = std::max(0, static_cast<int>(left.count()));
  }
  poll(sources.data(), sources.size(), timeout);
  return sources.front().revents != 0;
}

/// Starts on the first open program that has no findings yet.
void Background::start_compilation() {
  for (auto& [path, document] : project_.documents) {
    const std::shared_ptr<const check::Unit> unit = project_.unit(path);
    if (document.compiled.lock() == unit || !unit->is_sound) {
      continue;
    }
    std::vector<Diagnostic> errors;
    std::vector<Diagnostic> warnings;
    if (!check::entry_points_of(*unit, {}, errors, warnings).empty() && errors.empty()) {
      const target::Target* target = target::target_named(project_.client.explained_back_end);
      const auto work = [&] { print_findings(unit, target); };
      compilation_.reset(new Compilation{path, unit, {work, SIZE_MAX}});
      return;
    }
  }
}

void Background::finish(const Compilation& compilation, Job::State state) {
  Document& document = project_.documents.at(compilation.path);
  document.compiled = compilation.unit;
  document.findings.clear();
  if (state == Job::State::Finished) {
    document.findings = read_findings(compilation.job.printed());
  }
  for (const Finding& each : document.findings) {
    if (const auto open = project_.documents.find(each.path);
        !each.warning.empty() && open != project_.documents.end()) {
      open->second.published.reset();
    }
  }
  if (project_.client.refreshes_hints && !document.findings.empty()) {
    channel_.request("workspace/inlayHint/refresh", nullptr);
  }
}

void Background::finish(const Evaluation& evaluation, Job::State state) {
  // The document may have been edited or closed meanwhile.
  if (project_.documents.contains(evaluation.path)) {
    const auto unit = project_.unit(evaluation.path);
    const std::vector<editor::Example> examples = editor::examples(*unit);
    const std::size_t number = evaluation.number;
    if (number < examples.size() && examples[number].expression == evaluation.expression) {
      const Edit edit = editor::with_result(examples[number], outcome_of(evaluation.job, state));
      channel_.request("workspace/applyEdit",
                       {{"label", "Evaluate"}, {"edit", project_.workspace_edit({edit})}});
      return channel_.answer(evaluation.id, nullptr);
    }
  }
  channel_.refuse(evaluation.id, ErrorCode::RequestFailed,
                  "the example changed while it was being evaluated");
}

}  // namespace raido::lsp
