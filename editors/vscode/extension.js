// Starts Raido's language server for Futhark files.

const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

exports.activate = () => {
  const settings = vscode.workspace.getConfiguration("raido");
  const server = { command: settings.get("path"), args: ["lsp"] };
  client = new LanguageClient("raido", "Raido", server, {
    documentSelector: [{ language: "futhark" }],
    initializationOptions: settings.get("options"),
  });
  return client.start();
};

exports.deactivate = () => client?.stop();
