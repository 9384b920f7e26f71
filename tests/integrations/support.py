"""What the integration tests share: a leak, the manual's recipes, and running programs."""

import os
import pty
import re
import select
import shutil
import subprocess
import termios
import time
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

# The emoji makes a column differ in bytes, in UTF-16 units and in characters.
LEAK = """\
import org.apache.spark.SparkContext

object Job {
  def run(sc: SparkContext): Long = {
    /* 🎉 */ val table = sc.broadcast(Set(1, 2))
    /* 🎉 */ sc.parallelize(1 to 9).filter(n => table.value(n)).count() // 🎉
  }
}
"""
LINE = 5
BEFORE_CALL = "    /* 🎉 */ val table = "

# Only keep a broken program from hanging the tests.
PATIENCE = 120
BUILD_PATIENCE = 1800

# Builds share their dependencies and skip the optimiser, since it is the packaging that is tested.
BUILD = ROOT / "target" / "integrations" / "cargo"
QUICK_BUILD = {
    "CARGO_TARGET_DIR": str(BUILD),
    "CARGO_PROFILE_RELEASE_OPT_LEVEL": "0",
    "CARGO_PROFILE_RELEASE_LTO": "off",
}


def path_without_the_linter():
    return os.pathsep.join(folder for folder in os.get_exec_path() if not shutil.which("broadcast-lint", path=folder))


def run(*command, status=0, timeout=PATIENCE, **options):
    """Runs a program, checks its exit status, and returns its standard output."""
    if "input" not in options:
        options["stdin"] = subprocess.DEVNULL
    done = subprocess.run(command, capture_output=True, timeout=timeout, **options)
    out, err = (stream.decode(errors="replace") for stream in (done.stdout, done.stderr))
    assert done.returncode == status, f"{command}\n{out}\n{err}"
    return out


def fixed(source):
    result = run("broadcast-lint", "--fix", "-", input=source.encode())
    assert "table.destroy()" in result
    return result


def recipe(page, heading, index=0):
    """A code block under a heading of the manual, so that the tests run what the manual says."""
    section = re.split(r"(?m)^## ", (ROOT / "docs" / page).read_text())
    [text] = [part for part in section if part.startswith(f"{heading}\n")]
    return re.findall(r"(?ms)^```\w*\n(.*?)^```", text)[index]


def commit():
    """Tries to commit everything, and returns git's status and what it said."""
    run("git", "add", "--all")
    done = subprocess.run(["git", "commit", "-m", "Work"], capture_output=True, text=True)
    return done.returncode, done.stdout + done.stderr


class Terminal:
    """A pseudo-terminal with a program in it."""

    def __init__(self, descriptor):
        self.descriptor = descriptor
        self.seen = b""

    def type(self, keys):
        os.write(self.descriptor, keys.encode())

    def wait_until(self, is_done):
        deadline = time.monotonic() + PATIENCE
        while not is_done():
            assert time.monotonic() < deadline, self.seen[-3000:]
            if select.select([self.descriptor], [], [], 0.1)[0]:
                self.seen += os.read(self.descriptor, 65536)

    def wait_for(self, text):
        self.wait_until(lambda: text.encode() in self.seen)


@contextmanager
def terminal(*command):
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (40, 160))
    process = subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, start_new_session=True)
    try:
        yield Terminal(ours)
    finally:
        process.kill()
        process.wait()
        os.close(ours)
        os.close(theirs)
