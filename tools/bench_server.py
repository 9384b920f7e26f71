"""Times the language server from an edit, an open or a save to the diagnostics that follow it."""

import json
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

TIMEOUT_SECONDS = 120
# It is just longer than the pause after which the server does the work that it has put off.
PAUSE_SECONDS = 0.31


def send(pipe: IO[bytes], **message: Any) -> None:
    body = json.dumps({"jsonrpc": "2.0", **message}).encode()
    pipe.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
    pipe.flush()


def receive(pipe: IO[bytes]) -> dict[str, Any]:
    length = 0
    while (line := pipe.readline()).strip():
        name, _, value = line.partition(b":")
        if name.lower() == b"content-length":
            length = int(value)
    if not length:
        sys.exit("the language server ended, or did not answer in time")
    message: dict[str, Any] = json.loads(pipe.read(length))
    return message


def await_diagnostics(pipe: IO[bytes], uri: str, version: int) -> None:
    while True:
        message = receive(pipe)
        if message.get("method") == "textDocument/publishDiagnostics":
            published = message["params"]
            if published["uri"] == uri and published.get("version") in (version, None):
                return


class Client:
    def __init__(self, requests: IO[bytes], answers: IO[bytes]) -> None:
        self.requests, self.answers = requests, answers

    def timed(self, method: str, file: Path, version: int, text: str) -> float:
        """Sends one notification about `file`, and waits for its diagnostics."""
        document = {"uri": file.as_uri(), "languageId": "scala", "version": version, "text": text}
        began = time.perf_counter()
        params = {"textDocument": document, "contentChanges": [{"text": text}]}
        send(self.requests, method=f"textDocument/{method}", params=params)
        await_diagnostics(self.answers, file.as_uri(), version)
        return time.perf_counter() - began

    def ping_after(self, pause: float) -> float:
        time.sleep(pause)
        began = time.perf_counter()
        send(self.requests, id=2, method="$/ping")
        while receive(self.answers).get("id") != 2:
            pass
        return time.perf_counter() - began

    def settle(self) -> float:
        """Returns how long the work that the server has put off makes a request wait.

        Then it waits until the server has sent all that it has to say, so that none of it passes for the next answer.
        """
        waited = self.ping_after(PAUSE_SECONDS)
        self.ping_after(2 * PAUSE_SECONDS)
        return waited


@contextmanager
def started(linter: str, tree: Path) -> Iterator[Client]:
    """A client that does not watch files, which leaves the server the most to do."""
    with subprocess.Popen([linter, "server"], cwd=tree, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        assert server.stdin and server.stdout
        watchdog = threading.Timer(TIMEOUT_SECONDS, server.kill)
        watchdog.daemon = True
        watchdog.start()
        send(server.stdin, id=1, method="initialize", params={"rootUri": tree.as_uri(), "capabilities": {}})
        receive(server.stdout)
        send(server.stdin, method="initialized", params={})
        yield Client(server.stdin, server.stdout)
        send(server.stdin, id=3, method="shutdown")
        send(server.stdin, method="exit")
        server.communicate()
        watchdog.cancel()


def edit_seconds(linter: str, tree: Path, file: Path, edits: int) -> list[float]:
    """Opens `file` and sends its whole text again and again, with one more blank line above it each time."""
    text = file.read_text("utf-8", errors="replace")
    with started(linter, tree) as client:
        client.timed("didOpen", file, 0, text)
        return [client.timed("didChange", file, version, "\n" * version + text) for version in range(1, edits + 1)]


def open_and_save_seconds(linter: str, tree: Path, files: list[Path]) -> dict[str, list[float]]:
    """Opens, edits and saves each of `files`, and returns the times of each step, by its name."""
    opens, saves, waits = [], [], []
    with started(linter, tree) as client:
        for file in files:
            text = file.read_text("utf-8")
            opens.append(client.timed("didOpen", file, 0, text))
            client.timed("didChange", file, 1, "\n" + text)
            client.settle()
            file.write_text("\n" + text, "utf-8")
            saves.append(client.timed("didSave", file, 1, "\n" + text))
            waits.append(client.settle())
    return {"first scan": opens[:1], "open": opens[1:], "save": saves, "busy in the pause after a save": waits}
