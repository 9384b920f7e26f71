#!/usr/bin/env python3
"""Run two builds on public projects, and print what changed in findings, levels and fixes, and the time of each.

    ecosystem.py OLD NEW CLONES [--caches] [--only OWNER/NAME...] [--messages]

CLONES holds a git directory for each project, at or just below `owner+name/`. The newest commit's Scala files are
unpacked once into the temporary folder. A line starts with `+` for a new finding, `-` for one that is gone, and `~` for
one that has changed. The status is 1 if anything changed, and 2 if a build failed on some project.
"""

import argparse
import json
import shutil
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from clones import newest_commit, unpacked

Finding = dict[str, Any]


class Place(NamedTuple):
    path: str
    line: int
    column: int
    rule: str
    number: int
    """It tells apart the findings of one rule at one place, as for the broadcasts of one factory's result."""


class Run(NamedTuple):
    findings: dict[Place, Finding]
    seconds: float
    failure: str


def run(linter: str, tree: Path, options: list[str]) -> Run:
    started = time.perf_counter()
    command = [linter, "--format", "json", *options]
    done = subprocess.run(command, cwd=tree, check=False, capture_output=True, encoding="utf-8")
    seconds = time.perf_counter() - started
    if done.returncode not in (0, 1):
        return Run({}, seconds, f"status {done.returncode}: {done.stderr[-300:].strip()}")
    findings: dict[Place, Finding] = {}
    seen: Counter[tuple[str, int, int, str]] = Counter()
    for found in json.loads(done.stdout)["diagnostics"] if done.stdout else []:
        key = found["path"], found["span"]["start"]["line"], found["span"]["start"]["column"], found["rule"]
        findings[Place(*key, seen[key])] = found
        seen[key] += 1
    return Run(findings, seconds, "")


def safety(found: Finding) -> str:
    return str(found["fix"]["safety"]) if found["fix"] else "none"


def differences(old: Finding, new: Finding, *, with_messages: bool) -> Iterator[tuple[str, str]]:
    """The kind of each difference, and what more there is to say of it."""
    if old["severity"] != new["severity"]:
        yield f"level {old['severity']} -> {new['severity']}", ""
    if safety(old) != safety(new):
        yield f"fix {safety(old)} -> {safety(new)}", new["help"] or ""
    elif old["fix"] and old["fix"]["edits"] != new["fix"]["edits"]:
        yield "other edits", ""
    if with_messages and any(old[field] != new[field] for field in ("message", "help", "labels")):
        yield "other words", new["message"]


def changes(old: Run, new: Run, *, with_messages: bool) -> Iterator[tuple[str, Place, str, str]]:
    """The sign, the place, the kind and the detail of each change."""
    for place in sorted(old.findings.keys() | new.findings.keys()):
        before, after = old.findings.get(place), new.findings.get(place)
        if before and after:
            for kind, detail in differences(before, after, with_messages=with_messages):
                yield "~", place, kind, detail
        elif found := after or before:
            yield "+" if after else "-", place, f"{'new' if after else 'gone'} {found['severity']}", found["message"]


def program(name: str) -> str:
    if not (found := shutil.which(name)):
        raise argparse.ArgumentTypeError(f"{name} is no program")
    return str(Path(found).resolve())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("old", type=program)
    parser.add_argument("new", type=program)
    parser.add_argument("clones", type=Path)
    parser.add_argument("--caches", action="store_true", help="give both builds this option")
    parser.add_argument("--only", nargs="+", metavar="OWNER/NAME", help="the default is every clone")
    parser.add_argument("--messages", action="store_true", help="also compare messages, help and labels")
    args = parser.parse_args()
    repos = args.only or sorted(it.name.replace("+", "/", 1) for it in args.clones.glob("*+*") if it.is_dir())
    if not repos:
        parser.error(f"{args.clones} has no folder named `owner+name`")

    totals: Counter[tuple[str, str]] = Counter()
    old_seconds = new_seconds = 0.0
    failures = 0
    for repo in repos:
        tree = unpacked(args.clones, repo, newest_commit(args.clones, repo))
        old, new = (run(linter, tree, ["--caches"] * args.caches) for linter in (args.old, args.new))
        old_seconds, new_seconds = old_seconds + old.seconds, new_seconds + new.seconds
        print(f"{repo}: {len(old.findings)} -> {len(new.findings)} findings, {old.seconds:.2f} -> {new.seconds:.2f} s")
        if old.failure or new.failure:
            failures += 1
            print(f"  FAILED: the {'new' if new.failure else 'old'} build ended with {new.failure or old.failure}")
            continue
        for sign, place, kind, detail in changes(old, new, with_messages=args.messages):
            totals[place.rule, kind] += 1
            print(f"  {sign} {place.path}:{place.line} {place.rule}: {kind}{detail and ': '}{detail}")
    for (rule, kind), count in sorted(totals.items()):
        print(f"{count:5}  {rule}: {kind}")
    times = f"{old_seconds:.2f} -> {new_seconds:.2f} s"
    print(f"{len(repos)} projects, {totals.total()} changes, {failures} failed, {times}")
    sys.exit(2 if failures else int(bool(totals)))


if __name__ == "__main__":
    main()
