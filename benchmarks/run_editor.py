"""Times the language server on a program as it is edited, and watches the server's memory.

Each edit types or deletes one letter of a name at a random place in the program, or in the file
that `--edit` names, which the program should import. A time runs from sending a message to having
parsed the answer.
"""

import argparse
import json
import random
import re
import statistics
import subprocess
import time
from pathlib import Path
from typing import Any

Message = dict[str, Any]


class Server:
    def __init__(self, raido: str) -> None:
        pipe = subprocess.PIPE
        self.process = subprocess.Popen([raido, "lsp"], stdin=pipe, stdout=pipe)
        self.requests = 0
        hover = {"hover": {"contentFormat": ["markdown"]}}
        self.request("initialize", {"capabilities": {"textDocument": hover}})

    def send(self, message: Message) -> None:
        assert self.process.stdin is not None
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def receive(self) -> Message:
        assert self.process.stdout is not None
        length = int(self.process.stdout.readline().split()[1])
        message: Message = json.loads(self.process.stdout.read(length + 2))
        return message

    def request(self, method: str, parameters: Message) -> Any:
        self.requests += 1
        self.send({"id": self.requests, "method": method, "params": parameters})
        while (answer := self.receive()).get("id") != self.requests or "method" in answer:
            pass
        return answer["result"]

    def change(self, method: str, parameters: Message) -> None:
        """Waits until every open file has its diagnostics."""
        self.send({"method": method, "params": parameters})
        while self.receive().get("method") != "textDocument/publishDiagnostics":
            pass
        # The server answers only once it has published the rest.
        self.request("textDocument/codeLens", {"textDocument": parameters["textDocument"]})

    def megabytes(self) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.split("VmRSS:")[1].split()[0]) / 1024


def ends_of_words(text: str) -> list[Message]:
    return [
        {"line": number, "character": word.end()}
        for number, line in enumerate(text.split("\n"))
        if line.isascii()
        for word in re.finditer(r"\b[a-z]\w*", line.split("--")[0])
    ]


def edit(server: Server, uri: str, place: Message, count: int) -> None:
    """Types a letter if `count` is even, and otherwise deletes it again."""
    end = {**place, "character": place["character"] + count % 2}
    change = {"range": {"start": place, "end": end}, "text": "" if count % 2 else "q"}
    document = {"uri": uri, "version": count + 1}
    server.change("textDocument/didChange", {"textDocument": document, "contentChanges": [change]})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("--edit", type=Path)
    parser.add_argument("--edits", type=int, default=10_000)
    parser.add_argument("--raido", default="build/raido")
    options = parser.parse_args()
    target = (options.edit or options.program).resolve()

    server = Server(options.raido)
    for path in {options.program.resolve(), target}:
        item = {"uri": path.as_uri(), "version": 0, "text": path.read_text()}
        server.change("textDocument/didOpen", {"textDocument": item})
    places = ends_of_words(target.read_text())
    generator = random.Random(0)
    times: dict[str, list[float]] = {"diagnostics": [], "hover": [], "completion": []}
    for count in range(options.edits):
        if count % 2 == 0:
            place = generator.choice(places)
        start = time.perf_counter()
        edit(server, target.as_uri(), place, count)
        times["diagnostics"].append(time.perf_counter() - start)
        for method in ("hover", "completion"):
            cursor = {
                "textDocument": {"uri": target.as_uri()},
                "position": generator.choice(places),
            }
            start = time.perf_counter()
            server.request("textDocument/" + method, cursor)
            times[method].append(time.perf_counter() - start)
        if count + 1 in (100, 1000, options.edits):
            print(f"{server.megabytes():.1f} MB after {count + 1} edits")
    for name, seconds in times.items():
        median, slow = statistics.median(seconds), statistics.quantiles(seconds, n=100)[98]
        print(f"{name}: median {median * 1000:.2f} ms, 99th percentile {slow * 1000:.2f} ms")
    server.process.kill()


if __name__ == "__main__":
    main()
