"""Runs the linter and reads its JSON output."""

import json
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any


def output(linter: str, root: Path, arguments: Iterable[str]) -> Any:
    program = str(Path(linter).resolve()) if "/" in linter else linter
    command = [program, *arguments]
    done = subprocess.run(command, cwd=root, check=False, capture_output=True, encoding="utf-8")
    if done.returncode not in (0, 1):
        sys.exit(f"the linter ended with status {done.returncode} in {root.name}: {done.stderr[-300:].strip()}")
    return json.loads(done.stdout)


def diagnostics(linter: str, root: Path, arguments: Iterable[str]) -> list[dict[str, Any]]:
    found: list[dict[str, Any]] = output(linter, root, ["--format", "json", *arguments])["diagnostics"]
    return found


def broadcasts(linter: str, root: Path, arguments: Iterable[str]) -> list[dict[str, Any]]:
    listed: list[dict[str, Any]] = output(linter, root, ["list", "--format", "json", *arguments])["broadcasts"]
    return listed
