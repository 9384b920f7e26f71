#!/usr/bin/env python3
"""Compile cases, and what the linter's fixes make of them, with Scala 3."""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from cases import read_cases, versions, write_versions
from jvm import TIMEOUT_SECONDS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scalac", help="Scala 3's compiler")
    parser.add_argument("jars", type=Path, help="the `jars` folder of a pyspark built for Scala 2.13")
    parser.add_argument("cases", type=Path, nargs="+", help="files, or folders of them")
    parser.add_argument("--fix", metavar="LINTER", help="also compile what this binary's fixes make of each case")
    args = parser.parse_args()

    cases = read_cases(args.cases)
    texts = {case.name: versions(case, args.fix) for case in cases}
    unfixed = [case.name for case in cases if args.fix and case.needs_fix and len(texts[case.name]) == 1]
    for name in unfixed:
        print(f"{name}: no fix changed it")
    # The compiler brings its own standard library.
    jars = [str(jar) for jar in args.jars.resolve().glob("*.jar") if not jar.name.startswith("scala-library")]
    with tempfile.TemporaryDirectory() as sources, tempfile.TemporaryDirectory() as classes:
        files = write_versions(Path(sources), texts)
        command = [args.scalac, "-nowarn", "-color:never", "-classpath", os.pathsep.join(jars), "-d", classes]
        failed = subprocess.run([*command, *files.values()], check=False, timeout=TIMEOUT_SECONDS).returncode
    verdict = "do not all compile" if failed else "compile"
    print(f"{len(cases)} cases and {len(files) - len(cases)} fixed versions {verdict}, {len(unfixed)} left unfixed")
    sys.exit(bool(failed or unfixed))


if __name__ == "__main__":
    main()
