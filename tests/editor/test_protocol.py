"""Messages that no sound client would send."""

import json
import re
import subprocess

from conftest import RAIDO

START = {"id": 0, "method": "initialize", "params": {"capabilities": {}}}
END = [{"id": 99, "method": "shutdown"}, {"method": "exit"}]


def framed(message):
    body = message if isinstance(message, bytes) else json.dumps(message).encode()
    return b"Content-Length: %d\r\n\r\n%s" % (len(body), body)


def converse(*messages, raw=b""):
    sent = b"".join(map(framed, messages)) + raw
    result = subprocess.run([RAIDO, "lsp"], input=sent, capture_output=True, timeout=60)
    bodies = re.split(rb"Content-Length: \d+\r\n\r\n", result.stdout)[1:]
    return result.returncode, [json.loads(each) for each in bodies], result.stderr.decode()


def opening(uri, text):
    document = {"uri": uri, "languageId": "futhark", "version": 1, "text": text}
    return {"method": "textDocument/didOpen", "params": {"textDocument": document}}


def hover(number, uri, line, character):
    position = {"line": line, "character": character}
    parameters = {"textDocument": {"uri": uri}, "position": position}
    return {"id": number, "method": "textDocument/hover", "params": parameters}


def test_each_bad_message_gets_its_error_and_the_server_goes_on():
    status, answers, _ = converse(
        hover(1, "file:///early.fut", 0, 0),
        START,
        b"{not json",
        [1, 2],
        {"id": 2, "method": "no/such"},
        {"id": 3, "method": "textDocument/hover", "params": {}},
        hover(4, "file:///no/such/file.fut", 0, 0),
        {"method": "$/unknown"},
        START,
        *END,
    )
    codes = [each.get("error", {}).get("code") for each in answers]
    assert codes == [-32002, None, -32700, -32600, -32601, -32602, -32803, -32600, None]
    assert status == 0


def test_a_wrong_option_is_named():
    start = {**START, "params": {"capabilities": {}, "initializationOptions": {"explain": "gpu"}}}
    assert "`explain` must be" in converse(start)[1][0]["error"]["message"]


def test_ending_without_a_shutdown_is_a_failure():
    assert converse(START, {"method": "exit"})[0] == 1
    assert converse(START)[0] == 1


def test_broken_framing_ends_the_server_with_a_reason():
    for raw, reason in [
        (b"hello\r\n\r\n", "no Content-Length"),
        (b"Content-Length: 99999999999\r\n\r\n", "at most 256 MiB"),
        (b"x" * 5000, "does not end"),
    ]:
        status, _, errors = converse(raw=raw)
        assert (status, reason in errors) == (2, True)


def test_utf8_positions_and_a_buffer_that_has_no_file():
    capabilities = {"general": {"positionEncodings": ["utf-8", "utf-16"]}}
    uri = "untitled:Untitled-1"
    _, answers, _ = converse(
        {**START, "params": {"capabilities": capabilities}},
        opening(uri, 'def a = 1\rdef b = ("😀", a)'),
        hover(1, uri, 1, 17),
        hover(2, uri, 2**31 - 1, 2**31 - 1),
        *END,
    )
    results = {each["id"]: each["result"] for each in answers if "id" in each}
    assert results[0]["capabilities"]["positionEncoding"] == "utf-8"
    assert results[1]["contents"] == {"kind": "plaintext", "value": "val a : i32"}
    assert results[1]["range"]["start"] == {"line": 1, "character": 17}
    assert results[2] is None
