"""Finds public projects in a folder of clones, and unpacks their Scala files."""

import subprocess
import sys
import tempfile
from pathlib import Path

FORKS = {"apache/spark": "chrisgehlen-sys/spark"}  # a smaller fork that holds the same commits


def git_directory(clones: Path, repo: str) -> Path:
    """It is at or just below `owner+name/`."""
    heads = [
        head
        for name in (repo, FORKS.get(repo, repo))
        for below in ("", ".git/", "*/", "*/.git/")
        for head in (clones / name.replace("/", "+")).glob(below + "HEAD")
    ]
    if not heads:
        sys.exit(f"no clone of {FORKS.get(repo, repo)} in {clones}")
    return heads[0].parent


def git(directory: Path, *arguments: str) -> bytes:
    command: list[str | Path] = ["git", "--git-dir", directory, *arguments]
    return subprocess.run(command, capture_output=True, check=True).stdout


def newest_commit(clones: Path, repo: str) -> str:
    return git(git_directory(clones, repo), "rev-parse", "HEAD").decode().strip()


def unpacked(clones: Path, repo: str, commit: str) -> Path:
    """A folder with the Scala files of `commit`. It is made once, in the temporary folder."""
    tree = Path(tempfile.gettempdir()) / "labelled-scala" / f"{repo.replace('/', '+')}@{commit[:10]}"
    if not (tree / ".git").exists():
        directory = git_directory(clones, repo)
        tree.mkdir(parents=True, exist_ok=True)
        if b".scala\0" in git(directory, "ls-tree", "-r", "-z", "--name-only", commit):
            archive = git(directory, "archive", commit, "--", "*.scala")
            subprocess.run(["tar", "-x", "-C", tree], input=archive, check=True)
        subprocess.run(["git", "init", "-q", tree], check=True)  # marks the project's root
    return tree
