"""A case of the corpus, its markers, and what the linter's fixes make of it."""

import re
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from linter import diagnostics

LEAKS = {"leak", "leak-on-path", "leak-on-overwrite", "leak-on-exception"}
MARKER = re.compile(r"// want ([a-z|-]+)")
ORIGINAL, FIXED, UNSAFE = "original", "fixed", "unsafe"


class Case(NamedTuple):
    name: str
    text: str

    @property
    def markers(self) -> list[tuple[int, set[str]]]:
        """Each marker's line, and the rules of which it wants one. The rule `none` stands for silence."""
        lines = enumerate(self.text.split("\n"), 1)
        return [(number, set(rules.split("|"))) for number, line in lines for rules in MARKER.findall(line)]

    @property
    def rules(self) -> set[str]:
        return {rule for _, rules in self.markers for rule in rules}

    @property
    def forbids_fix(self) -> bool:
        return self.text.startswith("// no fix")

    @property
    def needs_fix(self) -> bool:
        return any(rules <= LEAKS for _, rules in self.markers) and not self.forbids_fix


def read_cases(paths: list[Path]) -> list[Case]:
    files = [file for path in paths for file in (sorted(path.glob("*.scala")) if path.is_dir() else [path])]
    if not files:
        sys.exit("no cases found")
    return [Case(file.stem, file.read_bytes().decode()) for file in files]


def edited(text: str, edits: list[dict[str, Any]]) -> str:
    starts = [0, *(newline.end() for newline in re.finditer("\n", text))]

    def offset(edit: dict[str, Any], side: str) -> int:
        place = edit["span"][side]
        return int(starts[place["line"] - 1] + place["column"] - 1)

    for edit in sorted(edits, key=lambda edit: (offset(edit, "start"), offset(edit, "end")))[::-1]:
        text = text[: offset(edit, "start")] + edit["replacement"] + text[offset(edit, "end") :]
    return text


def versions(case: Case, linter: str | None) -> dict[str, str]:
    """The case's distinct texts: as written, after `--fix`, with unsafe fixes, and with each safe fix alone."""
    found = {case.text: ORIGINAL}
    if linter:
        with tempfile.TemporaryDirectory() as scratch:
            file = Path(scratch) / f"{case.name}.scala"
            for label, options in (FIXED, ["--fix"]), (UNSAFE, ["--fix", "--unsafe-fixes"]):
                file.write_bytes(case.text.encode())
                diagnostics(linter, file.parent, [*options, file.name])
                found.setdefault(file.read_bytes().decode(), label)
            file.write_bytes(case.text.encode())
            for number, finding in enumerate(diagnostics(linter, file.parent, [file.name]), 1):
                if finding["fix"] and finding["fix"]["safety"] == "safe":
                    found.setdefault(edited(case.text, finding["fix"]["edits"]), f"alone{number}")
    return {label: text for text, label in found.items()}


def fixed_texts(linter: str, texts: dict[str, str], options: Iterable[str] = ()) -> dict[str, str]:
    """What `--fix` makes of each program. Each is a project of its own, because they use the same names."""
    with tempfile.TemporaryDirectory() as scratch:
        files = {name: Path(scratch, name, f"{name}.scala") for name in texts}
        for name, file in files.items():
            file.with_name(".git").mkdir(parents=True)
            file.write_bytes(texts[name].encode())
        diagnostics(linter, Path(scratch), ["--fix", *options, *files])
        return {name: file.read_bytes().decode() for name, file in files.items()}


def write_versions(folder: Path, texts: dict[str, dict[str, str]]) -> dict[str, Path]:
    """Writes each version of each case into a package named after it, so that one compiler run takes them all."""
    files = {}
    for name, labelled in texts.items():
        for label, text in labelled.items():
            file = files[f"{label}.{name}"] = folder / label / f"{name}.scala"
            file.parent.mkdir(exist_ok=True)
            file.write_bytes(f"package {label}; {text}".encode())  # on the first line: the others keep their numbers
    return files
