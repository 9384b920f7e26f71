"""Every test runs in a new git repository with one leak, and away from the user's own settings."""

import os
import platform
import sys

import pytest
from support import BUILD_PATIENCE, LEAK, QUICK_BUILD, ROOT, run


@pytest.fixture(scope="session")
def release(tmp_path_factory):
    """A folder with what the release workflow builds for this platform, and for any."""
    folder = tmp_path_factory.mktemp("release")
    for target in (f"{platform.machine()}-unknown-linux-gnu", "any"):
        script = ROOT / "tools" / "package.py"
        run(sys.executable, script, target, folder, env=os.environ | QUICK_BUILD, timeout=BUILD_PATIENCE)
    return folder


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    folder = tmp_path / "project"
    folder.mkdir()
    monkeypatch.chdir(folder)
    for name in ("CONFIG", "DATA", "STATE", "CACHE"):
        monkeypatch.setenv(f"XDG_{name}_HOME", str(tmp_path / name.lower()))
    for name in ("NO_COLOR", "CLICOLOR", "CLICOLOR_FORCE", "CI"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("TERM", "xterm-256color")
    monkeypatch.setenv("LC_ALL", "C.UTF-8")
    run("git", "init", "--quiet")
    run("git", "config", "user.name", "test")
    run("git", "config", "user.email", "test@example.invalid")
    (folder / "Job.scala").write_text(LEAK)
    return folder
