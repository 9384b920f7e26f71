"""Compiles versions of cases in one run of the compiler, and runs them in one Spark."""

import sys
import tempfile
from collections import defaultdict
from collections.abc import Container
from pathlib import Path

import jvm
from cases import write_versions
from verdicts import Run

SOURCES = [jvm.PROGRAMS / "Harness.scala", jvm.PROGRAMS / "Library.scala"]


def compile_all(jars: Path, classes: Path, files: dict[str, Path]) -> list[str]:
    """Compiles what it can, and returns those names. It prints the errors of the rest."""
    files = dict(files)
    while errors := jvm.compile_errors(jars, classes, [*SOURCES, *files.values()]):
        print(errors)
        failed = [name for name, file in files.items() if f"{file}:" in errors]
        if not failed:
            sys.exit("the compiler failed")
        for name in failed:
            del files[name]
    return list(files)


def run_all(jars: Path, texts: dict[str, dict[str, str]], one_path: Container[str] = ()) -> dict[str, list[Run]]:
    """The runs of each `version.Case` that compiles. The cases in `one_path` run only for n = 0."""
    with tempfile.TemporaryDirectory() as sources, tempfile.TemporaryDirectory() as classes:
        names = compile_all(jars, Path(classes), write_versions(Path(sources), texts))
        arguments = [f"{name}:{0 if name.partition('.')[2] in one_path else 2}" for name in names]
        printed = jvm.output(jars, Path(classes), ["Harness", *arguments])
    runs = defaultdict(list)
    for line in printed:
        if line.startswith("CASE\t"):
            _, name, unreleased, undestroyed, idle, outcome = line.split("\t", 5)
            made = [{int(number) for number in lines.split(",")} for lines in unreleased.split()]
            runs[name].append(Run(made, int(undestroyed), int(idle), outcome))
    return dict(runs)
