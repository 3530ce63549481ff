#pragma once

// What the server does beside answering: it compiles the open programs once typing has paused, for
// what `--explain` would say, and it evaluates examples.

#include "lsp/channel.h"
#include "lsp/job.h"
#include "lsp/project.h"

namespace raido::lsp {

class Background {
 public:
  Background(Project& project, Channel& channel) : project_(project), channel_(channel) {}

  /// Gives up the compilation, and puts off the next.
  void note_edit();

  /// Starts on an example. The request `id` is answered when it ends, after its result has been
  /// written below it.
  void evaluate(const Json& id, const Json& arguments);

  /// Collects what the jobs have done, and starts a compilation if one is due. It never waits.
  void advance();
  /// Waits until `advance` has something to do or standard input has, and says whether that has.
  bool wait_for_input() const;

 private:
  struct Compilation {
    std::string path;
    std::weak_ptr<const check::Unit> unit;
    Job job;
  };

  struct Evaluation {
    Json id;
    std::string path;
    std::size_t number;
    std::string expression;
    Job job;
  };

  void start_compilation();
  void finish(const Compilation& compilation, Job::State state);
  void finish(const Evaluation& evaluation, Job::State state);

  Project& project_;
  Channel& channel_;
  std::optional<Job::Clock::time_point> next_compilation_;
  std::unique_ptr<Compilation> compilation_;
  std::vector<std::unique_ptr<Evaluation>> evaluations_;
};

}  // namespace raido::lsp
