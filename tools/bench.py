#!/usr/bin/env python3
"""Measure the linter beside its peers on a source tree, and its growth on generated input.

Commands take turns, after one round to warm the file cache; each time is the median wall time. Peak memory comes
from one more run under GNU time. Needs `rg`, `ast-grep` and GNU `time` on the path.
"""

import argparse
import os
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import ast_grep
import bench_log
from bench_inputs import SERIES, files, repository, write
from bench_server import edit_seconds, open_and_save_seconds
from linter import broadcasts, diagnostics

PROJECT = Path(__file__).resolve().parent.parent
SECTIONS = ["tree", "file", "server", "growth", "log"]
Command = list[str]


def seconds(command: Command, folder: Path) -> float:
    began = time.perf_counter()
    done = subprocess.run(
        command, cwd=folder, check=False, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    )
    elapsed = time.perf_counter() - began
    if done.returncode not in (0, 1, 123):  # 1 is "found something", and xargs turns that into 123
        sys.exit(f"{shlex.join(command)} ended with status {done.returncode}: {done.stderr.decode()[-300:]}")
    return elapsed


def peak_megabytes(command: Command, folder: Path) -> float:
    """A child of this process would count Python's own memory in its peak; a child of `time` does not."""
    with tempfile.NamedTemporaryFile("r") as record:
        seconds(["time", "--format=%M", f"--output={record.name}", *command], folder)
        return int(record.read().split()[-1]) * 1024 / 1e6


def medians(jobs: list[tuple[Command, Path]], runs: int) -> list[float]:
    rounds = [[seconds(*job) for job in jobs] for _ in range(runs + 1)]
    return [statistics.median(times) for times in zip(*rounds[1:], strict=True)]


def compare(title: str, commands: dict[str, Command], tree: Path, runs: int) -> None:
    """Prints each command's time as a multiple of the first one's."""
    print(f"\n{title:<34}{'ms':>10}{'x linter':>10}{'peak MB':>10}")
    times = medians([(command, tree) for command in commands.values()], runs)
    for (name, command), median in zip(commands.items(), times, strict=True):
        print(f"  {name:<32}{median * 1e3:>10.1f}{median / times[0]:>10.2f}{peak_megabytes(command, tree):>10.1f}")


def whole_tree(linter: str, tree: Path, runs: int) -> None:
    search = ["rg", "--files-with-matches", "--type", "scala", "broadcast", "."]
    scan = ast_grep.command("ast-grep")
    commands = {
        "broadcast-lint": [linter, "--format", "json", "."],
        "broadcast-lint, human": [linter, "."],
        "broadcast-lint --caches": [linter, "--caches", "--format", "json", "."],
        "ripgrep": search,
        "ast-grep": [*scan, "."],
        "ripgrep into ast-grep": ["sh", "-c", f"{shlex.join(search)} --null | xargs -0 {shlex.join(scan)}"],
    }
    compare("Whole tree", commands, tree, runs)


def one_file(linter: str, tree: Path, file: Path, runs: int) -> None:
    commands = {
        "broadcast-lint": [linter, "--format", "json", str(file)],
        "ast-grep": [*ast_grep.command("ast-grep"), str(file)],
    }
    compare(file.name, commands, tree, runs)


def server(linter: str, tree: Path, file: Path, runs: int) -> None:
    times = [each * 1e3 for each in edit_seconds(linter, tree, file, runs * 5)]
    print(f"\nServer, edit to diagnostics: median {statistics.median(times):.1f} ms, slowest {max(times):.1f} ms")


def large_server(linter: str, runs: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        tree = Path(scratch).resolve()
        write({**repository(50_000), "broadcast-lint.toml": ""}, tree)
        opened = [tree / f"part{i}/Job{i * 100}.scala" for i in range(runs + 1)]
        steps = open_and_save_seconds(linter, tree, opened)
    print(f"\n{'Server, 50,000 files':<34}{'ms':>10}{'x first':>10}")
    first = steps["first scan"][0]
    for name, times in steps.items():
        median = statistics.median(times)
        print(f"  {name:<32}{median * 1e3:>10.1f}{median / first:>10.3f}")


def growth(linter: str, runs: int) -> None:
    print(f"\n{'Tenfold growth':<34}{'format':>8}{'from':>7}{'ms':>26}{'peak MB':>24}")
    for series in SERIES:
        with tempfile.TemporaryDirectory() as scratch:
            folders = [Path(scratch, "small"), Path(scratch, "large")]
            for folder, size in zip(folders, (series.size, series.size * 10), strict=True):
                write(series.generate(size), folder)
                rules = {found["rule"] for found in diagnostics(linter, folder, ["."])}
                if rules != {"leak-on-exception"}:  # giving up on the input would be fast too
                    sys.exit(f"{series.name}, at {size}: expected leak-on-exception alone, and got {sorted(rules)}")
            for form in "json", "human":
                jobs = [([linter, "--format", form, "."], folder) for folder in folders]
                times = [median * 1e3 for median in medians(jobs, runs)]
                peaks = [peak_megabytes(*job) for job in jobs]
                steps = (f"{small:.1f} to {large:.1f} (x{large / small:.1f})" for small, large in (times, peaks))
                print("  {:<32}{:>8}{:>7}{:>26}{:>24}".format(series.name, form, series.size, *steps))


def driver_log(linter: str, runs: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "Job.scala").write_text(files(1)["Job0.scala"], "utf-8")
        made = bench_log.write(folder / "driver.log", 10**9)
        first = broadcasts(linter, folder, ["--log", "driver.log"])[0]
        if (first["kind"], first["observed"]["made"]) != ("source", made):
            sys.exit(f"the log has {made} broadcasts of the source, and the first row is {first}")
        commands = {
            "broadcast-lint": [linter, "list", "--log", "driver.log"],
            "rg -c roadcast": ["rg", "-c", "roadcast", "driver.log"],
        }
        compare(f"1 GB log, {2 * made:,} broadcasts", commands, folder, runs)


def release_build() -> str:
    subprocess.run(["cargo", "build", "--release", "--locked"], cwd=PROJECT, check=True)
    return str(PROJECT / os.environ.get("CARGO_TARGET_DIR", "target") / "release" / "broadcast-lint")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("tree", type=Path)
    parser.add_argument("--file", type=Path, help="a file, relative to the tree, to time alone and in the server")
    parser.add_argument("--linter", type=Path, help="the binary to measure; the default is a fresh release build")
    parser.add_argument("--runs", type=int, default=7, help="timed runs of each command (default 7)")
    parser.add_argument("--only", action="append", choices=SECTIONS, help="measure this section; may be repeated")
    args = parser.parse_args()
    sections, tree = set(args.only or SECTIONS), args.tree.resolve()
    needed = ["time", *(["rg", "ast-grep"] if sections & {"tree", "file"} else [])]
    if missing := [tool for tool in needed if not shutil.which(tool)]:
        parser.error(f"not on the path: {', '.join(missing)}")
    if not tree.is_dir() or (args.file and not (tree / args.file).is_file()):
        parser.error("the tree must be a folder, and --file a file in it")
    if args.runs < 1:
        parser.error("--runs must be at least 1")
    linter = str(args.linter.resolve()) if args.linter else release_build()

    print(f"{os.cpu_count()} cores, median of {args.runs} runs")
    if "tree" in sections:
        whole_tree(linter, tree, args.runs)
    if sections & {"file", "server"} and not args.file:
        print("\nOne file and an edit in the server are not measured without --file.")
    if "file" in sections and args.file:
        one_file(linter, tree, tree / args.file, args.runs)
    if "server" in sections and args.file:
        server(linter, tree, tree / args.file, args.runs)
    if "server" in sections:
        large_server(linter, args.runs)
    if "growth" in sections:
        growth(linter, args.runs)
    if "log" in sections:
        driver_log(linter, args.runs)


if __name__ == "__main__":
    main()
