"""An editor for the tests to use: pytest-lsp's client, with the capabilities of a real one."""

import asyncio
import os
from pathlib import Path

import pytest
import pytest_lsp
from lsprotocol import types

RAIDO = os.environ.get("RAIDO", str(Path(__file__).parents[2] / "build" / "raido"))
CURSOR = "§"


def position_in(text, offset):
    """In UTF-16, which is what this client counts."""
    before = text[:offset].split("\n")
    return types.Position(len(before) - 1, len(before[-1].encode("utf-16-le")) // 2)


def offset_in(text, position):
    lines = text.split("\n")
    start = sum(len(line) + 1 for line in lines[: position.line])
    units = lines[position.line].encode("utf-16-le")[: 2 * position.character]
    return start + len(units.decode("utf-16-le"))


def edited(text, edits):
    places = [(offset_in(text, e.range.start), offset_in(text, e.range.end), e) for e in edits]
    for start, end, edit in sorted(places, key=lambda place: place[0])[::-1]:
        text = text[:start] + edit.new_text + text[end:]
    return text


class Buffer:
    """An open file. A `§` in its text is taken out, and marks the cursor."""

    def __init__(self, editor, path):
        self.editor, self.client, self.uri = editor, editor.client, path.as_uri()
        self.document = types.TextDocumentIdentifier(self.uri)
        self.version = 0

    async def set(self, marked):
        """Waits for the diagnostics."""
        self.text = marked.replace(CURSOR, "")
        self.cursor = position_in(self.text, max(marked.find(CURSOR), 0))
        if self.version > 0:
            return await self.change(types.TextDocumentContentChangeWholeDocument(self.text))
        self.version = 1
        item = types.TextDocumentItem(self.uri, "futhark", self.version, self.text)
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        await self.until(lambda: self.editor.versions.get(self.uri) == self.version)

    async def change(self, *changes):
        self.version += 1
        document = types.VersionedTextDocumentIdentifier(version=self.version, uri=self.uri)
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(document, changes))
        await self.until(lambda: self.editor.versions.get(self.uri) == self.version)

    def close(self):
        self.editor.versions.pop(self.uri)
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(self.document))

    async def until(self, condition):
        async with asyncio.timeout(30):
            while not condition():
                self.editor.news.clear()
                await self.editor.news.wait()

    @property
    def diagnostics(self):
        return self.editor.diagnostics[self.uri]

    @property
    def codes(self):
        return [each.code for each in self.diagnostics]

    @property
    def whole(self):
        return types.Range(types.Position(0, 0), position_in(self.text, len(self.text)))

    def at(self, span):
        return self.text[offset_in(self.text, span.start) : offset_in(self.text, span.end)]

    def after(self, workspace_edit):
        return edited(self.text, workspace_edit.changes.get(self.uri, []))

    def ask(self, method, kind, **more):
        parameters = kind(text_document=self.document, **more)
        return self.client.protocol.send_request_async("textDocument/" + method, parameters)

    def ask_at_cursor(self, method, kind, **more):
        return self.ask(method, kind, position=self.cursor, **more)

    async def hover(self):
        found = await self.ask_at_cursor("hover", types.HoverParams)
        return found and found.contents.value

    async def completions(self):
        found = await self.ask_at_cursor("completion", types.CompletionParams)
        return [each.label for each in found.items]

    def hints(self):
        return self.ask("inlayHint", types.InlayHintParams, range=self.whole)

    def actions(self):
        here = types.Range(self.cursor, self.cursor)
        context = types.CodeActionContext([])
        return self.ask("codeAction", types.CodeActionParams, range=here, context=context)

    def rename(self, name):
        return self.ask_at_cursor("rename", types.RenameParams, new_name=name)


class Editor:
    def __init__(self, folder):
        self.folder = folder
        self.client = pytest_lsp.LanguageClient()
        self.diagnostics, self.versions, self.edits, self.log = {}, {}, [], []
        self.refreshes = 0
        self.news = asyncio.Event()
        feature = self.client.feature

        @feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
        def publish(parameters):
            self.diagnostics[parameters.uri] = parameters.diagnostics
            self.versions[parameters.uri] = parameters.version
            self.news.set()

        @feature(types.WORKSPACE_APPLY_EDIT)
        def apply(parameters):
            self.edits.append(parameters.edit)
            return types.ApplyWorkspaceEditResult(applied=True)

        @feature(types.WORKSPACE_INLAY_HINT_REFRESH)
        def refresh(parameters):
            self.refreshes += 1
            self.news.set()

        @feature(types.WINDOW_LOG_MESSAGE)
        def log(parameters):
            self.log.append(parameters.message)

        @feature(types.CLIENT_REGISTER_CAPABILITY)
        def register(parameters):
            return None

    async def start(self, options):
        environment = {**os.environ, "XDG_CACHE_HOME": str(self.folder / ".cache")}
        await self.client.start_io(RAIDO, "lsp", env=environment)
        capabilities = pytest_lsp.client_capabilities("neovim@0.11")
        capabilities.general.position_encodings = ["utf-16"]
        await self.client.initialize_session(
            types.InitializeParams(
                capabilities, root_uri=self.folder.as_uri(), initialization_options=options
            )
        )

    def save(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    async def open(self, marked, name="main.fut"):
        buffer = Buffer(self, self.folder / name)
        await buffer.set(marked)
        return buffer


@pytest.fixture
def options():
    """A test overrides this to give the server other options."""
    return {"explain": False}


@pytest.fixture
async def editor(tmp_path, options):
    editor = Editor(tmp_path)
    await editor.start(options)
    yield editor
    await editor.client.shutdown_session()
    assert editor.client._server.returncode == 0
    await editor.client.stop()
    assert editor.log == []
