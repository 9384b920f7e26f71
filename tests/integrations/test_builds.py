"""The manual's recipes for build tools, on a build of two modules, offline."""

import shutil
from pathlib import Path

import pytest
from support import LEAK, fixed, recipe, run

MODULES = ("core", "jobs")
PARENT = "<groupId>example</groupId><artifactId>parent</artifactId><version>1</version>"


@pytest.fixture
def job(project):
    for module in MODULES:
        (project / module / "src" / "main" / "scala").mkdir(parents=True)
    return (project / "Job.scala").rename(project / "jobs" / "src" / "main" / "scala" / "Job.scala")


def assert_only_a_leak_fails(job, *command):
    assert "error[leak]" in run(*command, status=1, timeout=600)
    job.write_text(fixed(LEAK))
    run(*command, timeout=600)


def dangling_links(folder, names):
    return [name for name in names if not Path(folder, name).exists()]


def test_maven(project, job, tmp_path):
    def pom(folder, body):
        (folder / "pom.xml").write_text(f"<project><modelVersion>4.0.0</modelVersion>{body}</project>")

    modules = "".join(f"<module>{module}</module>" for module in MODULES)
    plugins = f"<build><plugins>{recipe('ci.md', 'Maven')}</plugins></build>"
    pom(project, f"{PARENT}<packaging>pom</packaging><modules>{modules}</modules>{plugins}")
    for module in MODULES:
        pom(project / module, f"<parent>{PARENT}</parent><artifactId>{module}</artifactId>")
    # Maven writes to its repository, so it gets a copy of Debian's.
    plugins = shutil.copytree("/usr/share/maven-repo", tmp_path / "repository", ignore=dangling_links)
    assert_only_a_leak_fails(job, "mvn", "--offline", "--batch-mode", f"-Dmaven.repo.local={plugins}", "validate")


def test_gradle(project, job, tmp_path):
    (project / "settings.gradle.kts").write_text("".join(f'include("{module}")\n' for module in MODULES))
    (project / "build.gradle.kts").write_text(recipe("ci.md", "Gradle"))
    home = tmp_path / "home"
    assert_only_a_leak_fails(job, "gradle", "--offline", "--no-daemon", "--gradle-user-home", home, "check")
