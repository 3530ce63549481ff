#include "lsp/compiling.h"

#include "check/check.h"
#include "driver/generate.h"
#include "support/text.h"
#include "tools/session.h"

namespace raido::lsp {
namespace {

constexpr std::size_t longest_value = 4000;

std::string cut_short(const std::string& value) {
  const std::size_t comma = value.find(',', longest_value);
  return comma != std::string::npos ? value.substr(0, comma) + ", ..." : value;
}

/// A message goes into the user's file, which should not depend on where it is kept.
std::string without_folder(std::string message, const std::string& folder) {
  for (std::size_t at = 0; folder != "/" && (at = message.find(folder, at)) != std::string::npos;) {
    message.erase(at, folder.size());
  }
  return message;
}

}  // namespace

void print_findings(const std::shared_ptr<const check::Unit>& unit, const target::Target* target) {
  check::Program program = check::program_of(unit);
  program.warnings.clear();
  driver::PipelineOptions options{.target = target, .explains = true};
  if (target == nullptr) {
    options.passes.emplace();
  }
  const driver::Compilation compilation = driver::compile(program, options);
  Json findings = Json::array();
  const auto add = [&](Span span, const std::string& message, std::string_view warning) {
    if (span.file != nullptr && !message.empty()) {
      findings.push_back(Json::array({span.file->path(), span.begin, span.end, message, warning}));
    }
  };
  for (const Diagnostic& each : compilation.warnings) {
    add(each.span, each.message, each.name);
  }
  if (target != nullptr) {
    const api::Generated generated = driver::generate(compilation, options, {});
    for (const Remark& each : driver::placed_remarks(compilation, generated)) {
      add(each.location, each.message, "");
    }
  }
  fmt::print("{}", findings.dump(-1, ' ', false, Json::error_handler_t::replace));
}

std::vector<Finding> read_findings(const std::string& printed) {
  std::vector<Finding> findings;
  for (const Json& each : Json::parse(printed)) {
    findings.push_back({each.at(0), each.at(1), each.at(2), each.at(3), each.at(4)});
  }
  return findings;
}

void print_value(const Project& project, const std::string& path, const std::string& expression) {
  check::Options options{.is_strict = project.client.is_strict};
  for (const auto& [other, document] : project.documents) {
    options.imports[other] = document.text;
  }
  try {
    const auto session = tools::Session::of_text(path, project.documents.at(path).text, options);
    fmt::print("{}\n", cut_short(session.value_of(expression)));
  } catch (const std::bad_alloc&) {
    fmt::print("Out of memory.\n");
  } catch (const std::exception& error) {
    const std::string folder = path.substr(0, path.rfind('/') + 1);
    fmt::print("{}\n", trimmed(without_folder(error.what(), folder)));
  }
}

}  // namespace raido::lsp
