// Obeys the user's lines. Each expression is evaluated in a copy of the process, so that neither
// Ctrl-C nor a crash ends the session. If the program stops, the conversation goes on in that copy,
// which hands back the settings when it ends. An expression at a stop gets a further copy.

#include "debug/console.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <set>
#include <sstream>

#include "debug/debugger.h"
#include "debug/module_types.h"
#include "debug/templates.h"
#include "debug/terminal.h"
#include "tools/session.h"
#include "tools/show_value.h"

namespace raido::debug {
namespace {

/// Thrown through the interpreter when the user gives up an evaluation.
struct Abandoned {};

/// What lasts from one evaluation to the next, and can be changed at a stop.
struct Settings {
  int line_count = 0;
  bool stops_at_nans = false;
  std::set<std::size_t> skipped;  ///< The `identity_of` each place that is not to stop again.
  std::string deferred;           ///< A command that waits until the evaluation has ended.

  std::string text() const {
    return fmt::format("{}\n{} {:d} {}", deferred, line_count, stops_at_nans,
                       fmt::join(skipped, " "));
  }

  static Settings of(const std::string& text) {
    Settings settings;
    std::istringstream stream(text);
    std::getline(stream, settings.deferred);
    stream >> settings.line_count >> settings.stops_at_nans;
    for (std::size_t place = 0; stream >> place;) {
      settings.skipped.insert(place);
    }
    return settings;
  }
};

/// The same for a place each time that its file is checked. Typed expressions all start at the same
/// offset, so their text counts too.
std::size_t identity_of(Span place) {
  return std::hash<std::string>()(place.describe().append(place.text()));
}

void show_failure(const std::exception& error) {
  fmt::print("{}\n", trimmed(error.what()));
}

class Console {
 public:
  Console(tools::Session session, std::string path, const ConsoleOptions& options)
      : session_(std::move(session)),
        path_(std::move(path)),
        settings_{.stops_at_nans = options.stops_at_nans},
        stops_at_failures_(options.stops_at_failures) {}

  void run_repl() {
    start_editing();
    const CaughtInterrupts interrupts;
    while (!is_leaving_) {
      const std::optional<std::string> line =
          settings_.deferred.empty() ? prompt() : std::exchange(settings_.deferred, "");
      if (!line) {
        break;
      }
      obey(*line);
    }
    fmt::print("\n");
  }

  Data run_at_terminal(const check::Program& source, Name name, const Data& arguments) {
    is_repl_ = false;
    Debuggee debuggee(source, session_.options(), session_.file_size());
    const auto entry =
        std::ranges::find(debuggee.program.entry_points, name, &ir::EntryPoint::name);
    try {
      return run(debuggee, *entry, arguments, [&](Stop& stop) {
        const BorrowedTerminal terminal;
        start_editing();
        converse(stop);
      });
    } catch (const Abandoned&) {
      throw RunError("Error: the run was abandoned.");
    }
  }

 private:
  /// When a command can be given.
  enum class Use : std::uint8_t {
    Always,
    AtStop,
    /// Only in the REPL. At a stop, it first abandons the evaluation.
    AtTop,
  };

  struct Command {
    std::string_view name;
    std::string_view argument;  ///< In brackets, if it may be left out.
    Use use;
    void (Console::*obey)(const std::string& argument);
    std::string_view help;
  };

  /// What the user has chosen to do about a stop.
  enum class Choice : std::uint8_t { Undecided, Resume, Abandon };

  /// An abbreviation stands for the first command that it fits and that can be given.
  static std::span<const Command> commands() {
    using enum Use;
    static constexpr Command all[] = {
        {":continue", "[COUNT]", AtStop, &Console::resume,
         "Go on to the next stop, or to stop COUNT from here. So does Enter."},
        {":locals", "", AtStop, &Console::show_locals, "List the frame's variables."},
        {":backtrace", "", AtStop, &Console::show_backtrace, "List the frames."},
        {":frame", "NUMBER", AtStop, &Console::go_to_frame, "Look at another frame."},
        {":up", "", AtStop, &Console::go_up, "Look at the frame's caller."},
        {":down", "", AtStop, &Console::go_down, "Look at what the frame called."},
        {":unbreak", "[all]", AtStop, &Console::unbreak,
         "Go on, and never stop here again; or nowhere, until a failure."},
        {":abandon", "", AtStop, &Console::abandon, "End the evaluation."},
        {":load", "[FILE]", AtTop, &Console::load,
         "Start again from what the file defines. Without a file, reload."},
        {":type", "EXPRESSION", Always, &Console::show_type, "Show its type."},
        {":mtype", "MODULE", Always, &Console::show_module_type, "Show its module type."},
        {":browse", "[MODULE]", Always, &Console::browse,
         "List what it has. Without a module, list all that is in scope."},
        {":format", "TEXT", Always, &Console::format,
         "Print the text, with a value in place of each {EXPRESSION}."},
        {":nanbreak", "", Always, &Console::toggle_nans,
         "Start or cease to stop where an operation makes a NaN."},
        {":cd", "FOLDER", AtTop, &Console::change_folder, "Change the working folder."},
        {":pwd", "", Always, &Console::show_folder, "Show the working folder."},
        {":help", "[COMMAND]", Always, &Console::help, "Show this, or the line for one command."},
        {":quit", "", Always, &Console::quit, "Leave."},
    };
    return all;
  }

  bool can_give(const Command& command) const {
    return command.use == Use::AtStop ? stop_ != nullptr : command.use == Use::Always || is_repl_;
  }

  const Command& find_command(const std::string& word) const {
    const Command* unavailable = nullptr;
    for (const Command& command : commands()) {
      if (word.size() > 1 && command.name.starts_with(word)) {
        if (can_give(command)) {
          return command;
        }
        unavailable = &command;
      }
    }
    if (unavailable == nullptr) {
      throw UserError(fmt::format("there is no command `{}`; `:help` lists them", word));
    }
    return *unavailable;
  }

  void start_editing() {
    start_line_editor([this](const std::string& start) { return completions(start); });
  }

  Words completions(const std::string& start) {
    const std::size_t dot = start.rfind('.');
    try {
      Words names =
          dot == std::string::npos ? names_in_scope() : session_.members_of(start.substr(0, dot));
      std::erase_if(names, [&](const std::string& name) { return !name.starts_with(start); });
      return names;
    } catch (const UserError&) {
      return {};
    }
  }

  Words names_in_scope() {
    return stop_ != nullptr ? stop_->inspector().names() + session_.names() : session_.names();
  }

  std::optional<std::string> prompt() {
    const std::string frame = stop_ != nullptr ? fmt::format(" #{}", stop_->selected()) : "";
    return read_line(fmt::format("[{}{}]> ", settings_.line_count++, frame));
  }

  void obey(const std::string& line) {
    try {
      if (line.starts_with(':')) {
        obey_command(line);
      } else if (!tools::Session::is_declaration(line)) {
        print_apart([&] { return value_of(line) + "\n"; });
      } else if (stop_ != nullptr) {
        stop_->inspector().declare(line);
      } else {
        session_.declare(line);
      }
    } catch (const std::runtime_error& error) {
      show_failure(error);
    }
  }

  void obey_command(const std::string& line) {
    const std::string word = words_of(line).front();
    const std::string argument(trimmed(line.substr(word.size())));
    const Command& command = find_command(word);
    if (!can_give(command)) {
      throw UserError(fmt::format("`{}` works only {}", command.name,
                                  is_repl_ ? "while a program is stopped" : "in the REPL"));
    }
    const bool is_needed = !command.argument.empty() && !command.argument.starts_with('[');
    if (argument.empty() ? is_needed : command.argument.empty()) {
      throw UserError(fmt::format("the command is `{}`", usage_of(command)));
    }
    if (command.use == Use::AtTop && stop_ != nullptr) {
      abandon_for(fmt::format("{} {}", command.name, argument));
    } else {
      (this->*command.obey)(argument);
    }
  }

  static std::string usage_of(const Command& command) {
    return std::string(trimmed(fmt::format("{} {}", command.name, command.argument)));
  }

  /// Prints what `work` gives or throws, in a copy of the process.
  void print_apart(const std::function<std::string()>& work) {
    const std::string reply = in_copy_of_process([&] {
      try {
        fmt::print("{}", work());
      } catch (const Abandoned&) {
        // The user knows why there is no value.
      } catch (const std::exception& error) {
        show_failure(error);
      }
      return settings_.text();
    });
    if (!reply.empty()) {
      settings_ = Settings::of(reply);
    }
    reload_history();
  }

  std::string value_of(const std::string& expression) {
    if (stop_ != nullptr) {
      return stop_->inspector().value_of(expression);
    }
    return session_.value_by(expression, [&](const check::Program& program) {
      Debuggee debuggee(program, session_.options(), session_.file_size());
      const ir::EntryPoint& entry = debuggee.program.entry_points.front();
      const Data result = run(debuggee, entry, {}, [&](Stop& stop) { converse_in_repl(stop); });
      return tools::show_value(entry.result.type, result);
    });
  }

  Data run(Debuggee& debuggee, const ir::EntryPoint& entry, const Data& arguments,
           const std::function<void(Stop&)>& at_stop) {
    const auto wants = [this](Stop::Reason reason, Span place) {
      return wants_stop(reason, place);
    };
    return run_debugged(debuggee, entry, arguments, wants, at_stop);
  }

  bool wants_stop(Stop::Reason reason, Span place) {
    if (reason == Stop::Reason::Failure) {
      return stops_at_failures_;
    }
    if ((reason == Stop::Reason::Nan && !settings_.stops_at_nans) ||
        settings_.skipped.contains(identity_of(place))) {
      return false;
    }
    if (stops_to_skip_ > 0) {
      --stops_to_skip_;
      return false;
    }
    return true;
  }

  void converse_in_repl(Stop& stop) {
    const bool has_failed = stop.reason == Stop::Reason::Failure;
    if (has_failed && stop.is_in_typed_expression() && stop.inspector().names().empty()) {
      return;  // There is nothing to look at.
    }
    converse(stop);
    if (has_failed) {
      throw Abandoned();  // The failure has been shown.
    }
  }

  /// Obeys lines until the user has chosen what to do.
  void converse(Stop& stop) {
    const Temporarily stopped(stop_, &stop);
    const CaughtInterrupts interrupts;
    const bool has_failed = stop.reason == Stop::Reason::Failure;
    fmt::print("{}\n", trimmed(stop.message));
    show_backtrace("");
    if (!std::exchange(has_advised_, true)) {
      fmt::print("Enter an expression, :locals or :help. An empty line {}.\n",
                 has_failed ? "ends the evaluation" : "continues");
    }
    for (choice_ = Choice::Undecided; choice_ == Choice::Undecided;) {
      const std::optional<std::string> line = prompt();
      if (!line) {
        fmt::print("\n");
        stops_at_failures_ = false;
        unbreak("all");
      } else {
        obey(line->empty() ? ":continue" : *line);
      }
    }
    if (choice_ == Choice::Abandon && !has_failed) {
      throw Abandoned();
    }
  }

  // The commands for a stop.

  void resume(const std::string& count) {
    stops_to_skip_ = count.empty() ? 0 : whole_number(count, "the count", 1) - 1;
    choice_ = Choice::Resume;
  }

  void unbreak(const std::string& which) {
    if (which == "all") {
      stops_to_skip_ = INT64_MAX;
    } else if (which.empty()) {
      settings_.skipped.insert(identity_of(stop_->place));
    } else {
      throw UserError("the command is `:unbreak` or `:unbreak all`");
    }
    choice_ = Choice::Resume;
  }

  void abandon(const std::string& /*argument*/) { choice_ = Choice::Abandon; }

  void abandon_for(const std::string& command) {
    settings_.deferred = command;
    choice_ = Choice::Abandon;
  }

  void show_locals(const std::string& /*argument*/) {
    print_apart([&] {
      const std::string variables = stop_->inspector().variables();
      return variables.empty() ? "This frame has no variables.\n" : variables;
    });
  }

  void show_backtrace(const std::string& /*argument*/) {
    fmt::print("{}{}", stop_->backtrace(), stop_->excerpt());
  }

  void go_to_frame(const std::string& number) { select(whole_number(number, "the frame", 0)); }
  void go_up(const std::string& /*argument*/) { select(selected() + 1); }
  void go_down(const std::string& /*argument*/) { select(selected() - 1); }
  std::int64_t selected() const { return static_cast<std::int64_t>(stop_->selected()); }

  void select(std::int64_t frame) {
    stop_->select(frame);
    show_backtrace("");
  }

  // The other commands.

  void load(const std::string& path) {
    const std::string wanted = path.empty() ? path_ : path;
    session_ = tools::Session(wanted, true, session_.options().is_strict);
    path_ = wanted;
    settings_.skipped.clear();
  }

  void show_type(const std::string& expression) {
    if (stop_ == nullptr) {
      fmt::print("{} : {}\n", expression, session_.type_of(expression));
      return;
    }
    print_apart([&] {
      return fmt::format("{} : {}\n", expression, stop_->inspector().type_of(expression));
    });
  }

  void show_module_type(const std::string& module) {
    fmt::print("{}\n", module_type_of(session_, module));
  }

  void browse(const std::string& module) {
    fmt::print("{}\n",
               fmt::join(module.empty() ? names_in_scope() : session_.members_of(module), " "));
  }

  void format(const std::string& text) {
    print_apart([&] {
      return fill_template(text, [&](const std::string& part) { return value_of(part); }) + "\n";
    });
  }

  void toggle_nans(const std::string& /*argument*/) {
    settings_.stops_at_nans = !settings_.stops_at_nans;
    fmt::print("A new NaN {} stops the program.\n", settings_.stops_at_nans ? "now" : "no longer");
  }

  void change_folder(const std::string& folder) {
    const char* home = std::getenv("HOME");
    const bool is_under_home = home != nullptr && (folder == "~" || folder.starts_with("~/"));
    if (chdir((is_under_home ? home + folder.substr(1) : folder).c_str()) != 0) {
      throw UserError(fmt::format("cannot enter {}: {}", folder, std::strerror(errno)));
    }
  }

  void show_folder(const std::string& /*argument*/) {
    const std::unique_ptr<char, void (*)(void*)> folder(getcwd(nullptr, 0), std::free);
    fmt::print("{}\n", folder != nullptr ? folder.get() : std::strerror(errno));
  }

  void help(const std::string& name) {
    const auto describe = [](const Command& command) {
      fmt::print("  {:<19}{}\n", usage_of(command), command.help);
    };
    if (!name.empty()) {
      describe(find_command(name.starts_with(':') ? name : ":" + name));
      return;
    }
    fmt::print("Enter an expression or a declaration on one line, or a command:\n");
    for (const Command& command : commands()) {
      if (command.use != Use::AtStop && can_give(command)) {
        describe(command);
      }
    }
    fmt::print("While a program is stopped at a #[break], a NaN or a failed check:\n");
    for (const Command& command : commands()) {
      if (command.use == Use::AtStop) {
        describe(command);
      }
    }
  }

  void quit(const std::string& /*argument*/) {
    if (stop_ != nullptr) {
      abandon_for(":quit");
    } else {
      is_leaving_ = true;
    }
  }

  tools::Session session_;
  std::string path_;  ///< Of the file that is loaded, if any.
  Settings settings_;
  bool stops_at_failures_;
  bool is_repl_ = true;
  bool is_leaving_ = false;

  // The state of one evaluation.
  Stop* stop_ = nullptr;  ///< Null unless the program is stopped.
  Choice choice_ = Choice::Undecided;
  std::int64_t stops_to_skip_ = 0;
  bool has_advised_ = false;
};

}  // namespace

void run_repl(const std::string& path, const ConsoleOptions& options) {
  Console(tools::Session(path, true, options.is_strict), path, options).run_repl();
}

Data run_at_terminal(const check::Program& source, Name entry, const Data& arguments,
                     const ConsoleOptions& options) {
  const SourceFile& file = *source.files.back().source;
  Console console(tools::Session::of_text(file.path(), std::string(file.text()),
                                          {.is_strict = options.is_strict}),
                  file.path(), options);
  return console.run_at_terminal(source, entry, arguments);
}

}  // namespace raido::debug
