// The server has one thread. It handles all the messages that have arrived, and only then checks
// what they changed, so a burst of keystrokes costs one check.

#include "lsp/server.h"

#include "lsp/background.h"
#include "lsp/capabilities.h"
#include "lsp/diagnostics.h"
#include "lsp/requests.h"
#include "lsp/uri.h"

namespace raido::lsp {
namespace {

using Handler = Json (*)(Project&, const Json&);

Handler handler_of(const std::string& method) {
  static const std::map<std::string_view, Handler> handlers = {
      {"textDocument/codeAction", code_actions},
      {"textDocument/codeLens", code_lenses},
      {"textDocument/completion", completion},
      {"textDocument/definition", definition},
      {"textDocument/documentHighlight", document_highlight},
      {"textDocument/documentSymbol", document_symbols},
      {"textDocument/formatting", formatting},
      {"textDocument/hover", hover},
      {"textDocument/implementation", implementation},
      {"textDocument/inlayHint", inlay_hints},
      {"textDocument/prepareRename", prepare_rename},
      {"textDocument/references", references},
      {"textDocument/rename", rename},
      {"textDocument/semanticTokens/full", semantic_tokens},
      {"textDocument/signatureHelp", signature_help},
      {"workspace/symbol", workspace_symbols}};
  const auto found = handlers.find(method);
  if (found == handlers.end()) {
    throw RequestError(ErrorCode::MethodNotFound, fmt::format("there is no method `{}`", method));
  }
  return found->second;
}

class Server {
 public:
  explicit Server(std::string_view version) : version_(version) {}

  int run() {
    while (!wants_exit_) {
      if ((background_ == nullptr || background_->wait_for_input()) && !channel_.receive()) {
        break;
      }
      for (std::optional<std::string> text; !wants_exit_ && (text = channel_.take());) {
        handle(*text);
      }
      if (background_ != nullptr) {
        guarded(nullptr, [&] { background_->advance(); });
        guarded(nullptr, [&] { publish_diagnostics(); });
      }
    }
    return is_shut_down_ ? 0 : 1;
  }

 private:
  /// Runs `work`, and tells the client if it fails: in the answer to the request `id`, or in its
  /// log if that is null.
  void guarded(const Json& id, const std::function<void()>& work) {
    const auto fail = [&](ErrorCode code, const std::string& message) {
      constexpr int error = 1;
      if (id.is_null()) {
        channel_.notify("window/logMessage", {{"type", error}, {"message", message}});
      } else {
        channel_.refuse(id, code, message);
      }
    };
    try {
      work();
    } catch (const RequestError& error) {
      fail(error.code, error.what());
    } catch (const Json::exception& error) {
      fail(ErrorCode::InvalidParams, error.what());
    } catch (const std::runtime_error& error) {
      fail(ErrorCode::RequestFailed, error.what());
    } catch (const std::exception& error) {
      fail(ErrorCode::InternalError, fmt::format("internal error: {}", error.what()));
    }
  }

  void handle(const std::string& text) {
    Json message = Json::parse(text, nullptr, false);
    if (message.is_discarded()) {
      return channel_.refuse(nullptr, ErrorCode::ParseError, "the message is not JSON");
    }
    if (!message.is_object()) {
      return channel_.refuse(nullptr, ErrorCode::InvalidRequest, "the message is not an object");
    }
    // One without a method is the client's answer to a request, and nothing waits for those.
    if (!message.contains("method")) {
      return;
    }
    const Json id = optional_member(message, "/id");
    guarded(id, [&] {
      const std::string method = message["method"];
      if (id.is_null()) {
        notification(method, message["params"]);
      } else {
        request(id, method, message["params"]);
      }
    });
  }

  void request(const Json& id, const std::string& method, const Json& parameters) {
    if (is_shut_down_ || (method == "initialize" && project_ != nullptr)) {
      throw RequestError(ErrorCode::InvalidRequest, fmt::format("it is too late for `{}`", method));
    }
    if (method == "initialize") {
      return channel_.answer(id, initialise(parameters));
    }
    if (project_ == nullptr) {
      throw RequestError(ErrorCode::ServerNotInitialized, "`initialize` must come first");
    }
    if (method == "shutdown") {
      is_shut_down_ = true;
      background_.reset();
      return channel_.answer(id, nullptr);
    }
    if (method == "workspace/executeCommand") {
      if (parameters.at("command") != evaluate_command) {
        throw RequestError(ErrorCode::InvalidParams, "there is no such command");
      }
      return background_->evaluate(id, parameters.at("arguments"));
    }
    channel_.answer(id, handler_of(method)(*project_, parameters));
  }

  Json initialise(const Json& parameters) {
    const Client client = client_from(parameters);
    std::vector<std::string> roots = roots_from(parameters);
    project_ = std::make_unique<Project>(client);
    project_->roots = std::move(roots);
    background_ = std::make_unique<Background>(*project_, channel_);
    return {{"capabilities", server_capabilities(client)},
            {"serverInfo", {{"name", "raido"}, {"version", version_}}}};
  }

  void notification(const std::string& method, const Json& parameters) {
    wants_exit_ = method == "exit";
    if (background_ == nullptr) {
      return;
    }
    if (method == "initialized" && project_->client.watches_files) {
      watch_files();
    } else if (method == "workspace/didChangeWorkspaceFolders") {
      change_roots(parameters.at("event"));
    } else if (method.starts_with("textDocument/did") ||
               method == "workspace/didChangeWatchedFiles") {
      background_->note_edit();
      change_files(method, parameters);
    }
  }

  void change_files(const std::string& method, const Json& parameters) {
    if (method == "textDocument/didOpen") {
      project_->open(parameters);
    } else if (method == "textDocument/didChange") {
      project_->change(parameters);
    } else if (method == "textDocument/didClose") {
      project_->close(parameters);
      channel_.notify(
          "textDocument/publishDiagnostics",
          {{"uri", parameters.at("textDocument").at("uri")}, {"diagnostics", Json::array()}});
    } else {
      project_->workspace.refresh();
    }
  }

  void watch_files() {
    const Json watcher = {{"globPattern", "**/*.fut"}};
    const Json registration = {{"id", "programs"},
                               {"method", "workspace/didChangeWatchedFiles"},
                               {"registerOptions", {{"watchers", Json::array({watcher})}}}};
    channel_.request("client/registerCapability", {{"registrations", Json::array({registration})}});
  }

  void change_roots(const Json& event) {
    for (const Json& folder : event.at("removed")) {
      std::erase(project_->roots, path_of(folder.at("uri").get<std::string>()));
    }
    for (const Json& folder : event.at("added")) {
      project_->roots.push_back(path_of(folder.at("uri").get<std::string>()));
    }
  }

  /// A document that was edited goes before those that only import one.
  void publish_diagnostics() {
    std::vector<std::string> paths;
    for (const auto& [path, document] : project_->documents) {
      paths.insert(document.published.expired() ? paths.begin() : paths.end(), path);
    }
    for (const std::string& path : paths) {
      Document& document = project_->documents.at(path);
      if (document.published.lock() == project_->unit(path)) {
        continue;
      }
      const View view = project_->view(path);
      document.published = view.unit;
      Json diagnostics = Json::array();
      for (const Problem& problem : problems_in(*project_, view)) {
        diagnostics.push_back(describe(*project_, view, problem));
      }
      channel_.notify("textDocument/publishDiagnostics", {{"uri", document.uri},
                                                          {"version", document.version},
                                                          {"diagnostics", std::move(diagnostics)}});
    }
  }

  std::string_view version_;
  Channel channel_;
  std::unique_ptr<Project> project_;        ///< Null until the client has initialised.
  std::unique_ptr<Background> background_;  ///< Likewise, and after it has asked to shut down.
  bool is_shut_down_ = false;
  bool wants_exit_ = false;
};

}  // namespace

int serve(std::string_view version) {
  return Server(version).run();
}

}  // namespace raido::lsp
