#!/usr/bin/env python3
"""Check that the survey changes no finding, and that every `broadcast` call is accounted for.

    check_reference.py LINTER TREE... [--copies N] [--seed S]

Each tree is checked as it is, and as N copies whose Scala 2 files are re-indented at random. The findings and the
list of broadcasts must be the same in a run on the folder, which is surveyed, as in a run that names its files,
which are checked whole. A copy must have its findings on the lines of the original. It may lack an
`unpersist-only`, which needs a proof that layout with two readings does not allow.
The calls are counted by a scanner that shares nothing with the linter's.

Give it clean checkouts: the run on a folder skips a file that git ignores, and that shows as a fault.
"""

import argparse
import json
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

OPENER = re.compile(r"""//|/\*|\"\"\"|"|'(?:\\.|[^\\\n])'|`[^`\n]*`|[{}]""")
CALL = re.compile(
    r"(?<![\w$])(?:(?P<definer>def|class|object|trait|package|case|new)\s+)?`?(?P<name>broadcast)`?[ \t]*[(\[{]"
    r"|(?<![\w$])(?:sc|sparkContext)[ \t]+(?P<infix>broadcast)[ \t]+[\w\"]"
)
# Any of these may mean that the file is Scala 3, in which indentation has a meaning.
SCALA_3 = re.compile(
    r"\b(?:class|object|trait|new)\b[^\n{=]*:[ \t\r]*$|\b(?:then|match|yield|with|do)[ \t\r]*$(?!\s*[{(])"
    r"|^\s*(?:end\s+\w+[ \t\r]*$|given\s|extension\s*[(\[]|enum\s|@main\b|import\s.*\.\*)"
    r"|(?:[^=>]=|\b(?:try|else|finally))[ \t\r]*\n\s*(?:val|var|def|import)\s",
    re.MULTILINE,
)


class Scanner:
    """Blanks the comments and the literal parts of strings, and notes where the strings are."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.blanked = list(text)
        self.strings: list[range] = []
        self.code(0, inside_string=False)

    def blank(self, start: int, end: int) -> None:
        self.blanked[start:end] = re.sub(r"[^\n]", " ", self.text[start:end])

    def code(self, at: int, *, inside_string: bool) -> int:
        depth = 0
        while found := OPENER.search(self.text, at):
            start, at, opener = found.start(), found.end(), found.group()
            if opener == "//":
                at = end if (end := self.text.find("\n", at)) >= 0 else len(self.text)
                self.blank(start, at)
            elif opener == "/*":
                at = self.comment(at)
                self.blank(start, at)
            elif opener[0] == '"':
                at = self.string(start, opener)
                self.strings.append(range(start + 1, at))
            elif opener in "{}":
                depth += 1 if opener == "{" else -1
                if inside_string and depth == 0:
                    return at
        return len(self.text)

    def comment(self, at: int) -> int:
        depth = 1
        for found in re.compile(r"/\*|\*/").finditer(self.text, at):
            depth += 1 if found.group() == "/*" else -1
            if depth == 0:
                return found.end()
        return len(self.text)

    def string(self, start: int, quotes: str) -> int:
        parts = ['"{3,}'] if len(quotes) == 3 else [r"\\.", '"', "\n"]
        if self.text[start - 1 : start].isalnum():
            parts += [r"\$\$", r"\$\{"]
        stops, at = re.compile("|".join(parts)), start + len(quotes)
        while found := stops.search(self.text, at):
            self.blank(at, found.start())
            at = found.end()
            if found.group() == "${":
                at = self.code(at - 1, inside_string=True)
            elif found.group()[0] in '"\n':
                return at
        return len(self.text)


def read(path: Path) -> str:
    return path.read_bytes().decode("utf-8", "surrogateescape")


def scala_files(tree: Path) -> list[Path]:
    paths = (path for suffix in ("scala", "sc") for path in tree.rglob(f"*.{suffix}") if path.is_file())
    return sorted(path for path in paths if not any(part[0] == "." for part in path.relative_to(tree).parts))


def naming_files(tree: Path) -> list[str]:
    """The arguments that name each file of `tree`. Like a run on the folder, they prefer a file to a link to it."""
    links_last = sorted(scala_files(tree), key=Path.is_symlink)
    by_target = {path.resolve(): path for path in reversed(links_last)}
    return ["--force-exclude", "--", *sorted(path.relative_to(tree).as_posix() for path in by_target.values())]


def reindented(text: str, dice: random.Random) -> str:
    scanner = Scanner(text)
    if SCALA_3.search("".join(scanner.blanked)):
        return text
    kept = {at for string in scanner.strings if "\n" in text[string.start : string.stop - 1] for at in string}

    def indent(found: re.Match[str]) -> str:
        return found.group() if found.start() in kept else " " * dice.randrange(9)

    return re.sub(r"(?<=\n)[ \t]*(?=[^\s%])", indent, text)


def copy_reindented(tree: Path, copy: Path, dice: random.Random) -> int:
    """Returns how many files changed."""
    (copy / ".git").mkdir(parents=True)
    changed = 0
    for path in [*scala_files(tree), *tree.rglob("broadcast-lint.toml"), *tree.rglob(".gitignore")]:
        text, target = read(path), copy / path.relative_to(tree)
        new = reindented(text, dice) if path.suffix in (".scala", ".sc") else text
        changed += new != text
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(new.encode("utf-8", "surrogateescape"))
    return changed


def output(linter: Path, tree: Path, *arguments: str) -> str:
    done = subprocess.run([linter, *arguments], cwd=tree, check=False, capture_output=True, encoding="utf-8")
    if done.returncode not in (0, 1):
        sys.exit(f"the linter ended with status {done.returncode} in {tree}: {done.stderr[-300:].strip()}")
    return done.stdout


def results(linter: Path, tree: Path, *options: str) -> list[dict[str, Any]]:
    """The findings, then the listed broadcasts."""
    findings = json.loads(output(linter, tree, "--format", "json", *options))["diagnostics"]
    return [*findings, *json.loads(output(linter, tree, "list", "--format", "json", *options))["broadcasts"]]


def brief(result: dict[str, Any]) -> str:
    if "rule" in result:
        return f"{result['path']}:{result['span']['start']['line']} {result['rule']}"
    return f"{result['path']}:{result['line']} listed as {result['fate']}"


def differences(names: tuple[str, str], first: list[str], second: list[str]) -> list[str]:
    sides = zip(names, (Counter(first) - Counter(second), Counter(second) - Counter(first)), strict=True)
    return [f"only {name}: {result}" for name, extra in sides for result in sorted(extra)]


def in_full(result: dict[str, Any]) -> str:
    return f"{brief(result)}\0{json.dumps(result)}"


def account(linter: Path, tree: Path, surveyed: list[dict[str, Any]]) -> tuple[Counter[str], list[str]]:
    """How many of the calls in `tree` ended in each way, and the faults."""
    claimed: dict[tuple[str, int], list[str]] = {}
    for row in map(json.loads, output(linter, tree, "list", "--calls").splitlines()):
        claimed.setdefault((row["path"], row["line"]), []).append(row["end"])
    listed = {(result["path"], result["line"]) for result in surveyed if "fate" in result}
    reported = {result["path"] for result in surveyed if result.get("rule") == "not-analysed"}
    ends: Counter[str] = Counter()
    faults = []
    for path in scala_files(tree):
        text, name = read(path), path.relative_to(tree).as_posix()
        code = "".join(Scanner(text).blanked) if "broadcast" in text else ""
        for call in CALL.finditer(code):
            if call["definer"]:
                continue
            line = code.count("\n", 0, call.start("name" if call["name"] else "infix")) + 1
            end = (claimed.get((name, line)) or ["lost"]).pop(0)
            if {"listed": (name, line) in listed, "not-analysed": name in reported}.get(end, end == "not-sparks"):
                ends[end] += 1
            else:
                ends["lost"] += 1
                faults.append(f"unaccounted for: {name}:{line} ({end})")
    return ends, faults


def check(linter: Path, tree: Path, title: str, original: list[str] | None) -> tuple[list[str], Counter[str]]:
    """Prints the outcome for one tree. Returns its results in brief, and its figures."""
    surveyed, named = results(linter, tree), results(linter, tree, *naming_files(tree))
    figures, faults = account(linter, tree, surveyed)
    faults += differences(("surveyed", "named"), [*map(in_full, surveyed)], [*map(in_full, named)])
    if original is not None:
        found = [*map(brief, surveyed)]
        expected = [result for result in original if result in found or not result.endswith(" unpersist-only")]
        faults += differences(("in the original", "in the copy"), expected, found)
    figures.update(results=len(surveyed), faults=len(faults))
    print(f"{title}: {summary(figures)}")
    for fault in faults:
        print("   ", fault.split("\0")[0])
    sys.stdout.flush()
    return [*map(brief, surveyed)], figures


def summary(figures: Counter[str]) -> str:
    ends = ("listed", "not-sparks", "not-analysed", "lost")
    calls = ", ".join(f"{figures[end]} {end}" for end in ends)
    return (
        f"{figures['results']} results, {sum(figures[end] for end in ends)} calls ({calls}), {figures['faults']} faults"
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("linter", type=Path)
    parser.add_argument("trees", type=Path, nargs="+")
    parser.add_argument("--copies", type=int, default=1)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    linter = arguments.linter.resolve()
    originals: Counter[str] = Counter()
    copies: Counter[str] = Counter()
    for tree in arguments.trees:
        original, figures = check(linter, tree, tree.name, None)
        originals.update(figures)
        for number in range(arguments.copies):
            with tempfile.TemporaryDirectory() as folder:
                changed = copy_reindented(tree, Path(folder), random.Random(f"{arguments.seed} {number}"))
                title = f"{tree.name}, copy {number + 1} with {changed} files re-indented"
                copies.update(check(linter, Path(folder), title, original)[1])
    print(f"all trees: {summary(originals)}\nall copies: {summary(copies)}")
    return 1 if originals["faults"] or copies["faults"] else 0


if __name__ == "__main__":
    sys.exit(main())
