"""Remembers what Spark did with a program's text, so that the same text is not compiled and run again."""

import hashlib
import json
from collections.abc import Container
from pathlib import Path

from harness import SOURCES, run_all
from verdicts import Run


def run_cached(
    jars: Path, texts: dict[str, dict[str, str]], one_path: Container[str], folder: Path
) -> dict[str, list[Run]]:
    """Like `run_all`. An entry depends on the text, the harness and the jars' names; a failed compile leaves none."""
    setting = repr([sorted(jar.name for jar in jars.iterdir()), [source.read_bytes() for source in SOURCES]])

    def entry(name: str, text: str) -> Path:
        return folder / hashlib.sha256(repr([setting, name in one_path, text]).encode()).hexdigest()

    entries = {f"{label}.{name}": entry(name, text) for name in texts for label, text in texts[name].items()}
    missing = {
        name: {label: text for label, text in labelled.items() if not entries[f"{label}.{name}"].exists()}
        for name, labelled in texts.items()
    }
    print(f"{sum(map(len, missing.values()))} of {len(entries)} versions are not in the cache", flush=True)
    if any(missing.values()):
        folder.mkdir(parents=True, exist_ok=True)
        for version, runs in run_all(jars, missing, one_path).items():
            entries[version].write_text(json.dumps(runs, default=sorted), "utf-8")
    stored = {version: json.loads(file.read_text("utf-8")) for version, file in entries.items() if file.exists()}
    return {
        version: [Run([set(lines) for lines in left], *rest) for left, *rest in runs]
        for version, runs in stored.items()
    }
