"""Reports, patches and CI recipes, judged by the tools that read them."""

import json
import os
import urllib.parse
from xml.etree import ElementTree

import pytest
from support import LEAK, commit, fixed, recipe, run

FOLDER = "a b, 100% <&> 'c' \"d\" é語"
PATHS = ["Job.scala", f"{FOLDER}/tab\t line\n\r bell\a escape\x1b.scala", f"{FOLDER}/x:y#z?\\.scala"]
NAME = "t, %0A <&> 'a' \"b\" é語 \a\x1b]]>"


@pytest.fixture
def awkward(project):
    (project / FOLDER).mkdir()
    for path in PATHS:
        (project / path).write_text(LEAK.replace("table", f"`{NAME}`"))
    # With labels, which become related locations.
    (project / "Job.scala").write_text(LEAK.replace("// 🎉\n", "\n    table.destroy()\n    0L\n"))


def in_xml(text):
    return text.replace("\a", "\\u{7}").replace("\x1b", "\\u{1b}")


@pytest.mark.usefixtures("awkward")
def test_sarif_is_valid(project):
    log = run("broadcast-lint", "--format", "sarif", ".", "missing{0}", status=2)
    (project / "lint.sarif").write_text(log)
    (project / "empty.sarif").write_text(run("broadcast-lint", "--format", "sarif", "--exclude", "*"))
    # The schema's first edition has a pattern that JavaScript's strict syntax rejects.
    schema = ("--regex-variant", "python", "--schemafile", os.environ["SARIF_SCHEMA"])
    run("check-jsonschema", *schema, "lint.sarif", "empty.sarif")

    results = json.loads(log)["runs"][0]["results"]
    uris = [result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] for result in results]
    assert [urllib.parse.unquote(urllib.parse.urlsplit(uri).path) for uri in uris] == PATHS
    assert results[0]["relatedLocations"] and results[1]["fixes"] and NAME in results[1]["message"]["text"]


@pytest.mark.usefixtures("awkward")
def test_checkstyle_parses():
    xml = run("broadcast-lint", "--format", "checkstyle", status=1).encode()
    run("xmllint", "--noout", "-", input=xml)
    files = ElementTree.fromstring(xml)
    assert [file.attrib["name"] for file in files] == [in_xml(path) for path in PATHS]
    assert in_xml(NAME) in files[1][0].attrib["message"]


@pytest.mark.usefixtures("awkward")
def test_workflow_commands_read_back():
    commands = run("broadcast-lint", "--format", "github", status=1).splitlines()
    for command, path in zip(commands, PATHS, strict=True):
        properties = command.split("::", 2)[1].split(" ", 1)[1]
        values = dict(pair.split("=", 1) for pair in properties.split(","))
        assert urllib.parse.unquote(values["file"]) == in_xml(path)
    assert in_xml(NAME) in urllib.parse.unquote(commands[1])


def test_the_gitlab_recipe_fits_gitlabs_schema(project):
    (project / "lint.yml").write_text(recipe("ci.md", "GitLab"))
    run("check-jsonschema", "--builtin-schema", "vendor.gitlab-ci", "lint.yml")


@pytest.mark.usefixtures("awkward")
@pytest.mark.parametrize("folder", [".", FOLDER])
def test_git_applies_the_patch_as_fix_would(project, folder):
    forms = {
        "crlf": LEAK.replace("\n", "\r\n").encode(),
        "mark": LEAK.replace("import org.apache.spark.SparkContext\n\n", "").encode("utf-8-sig"),
        "no end": LEAK.rstrip().encode(),
        "latin-1": LEAK.replace("🎉", "é").encode("latin-1"),
        "lone cr": LEAK.replace("/* 🎉", "/* \r").encode(),
        "utf-16": LEAK.encode("utf-16"),
    }
    for name, content in forms.items():
        (project / FOLDER / f"{name}.scala").write_bytes(content)

    def contents():
        return {path: path.read_bytes() for path in (project / folder).rglob("*.scala")}

    before = contents()
    run("sh", "-c", "broadcast-lint --diff | git apply", cwd=folder)
    patched = contents()
    assert all(patched[path] != before[path] for path in before)
    for path, content in before.items():
        path.write_bytes(content)
    run("broadcast-lint", "--fix", cwd=folder)
    assert contents() == patched


def test_patch_takes_it_too(project):
    (project / "Job.scala").rename("A job.scala")
    run("sh", "-c", "broadcast-lint --diff | patch -p1")
    assert (project / "A job.scala").read_text() == fixed(LEAK)


def test_since_is_clear_in_a_shallow_clone(project, tmp_path):
    commit()
    (project / "Other.scala").write_text("object Other\n")
    commit()
    run("git", "clone", "--depth", "1", project.as_uri(), tmp_path / "clone")
    assert run("broadcast-lint", "--since", "HEAD", cwd=tmp_path / "clone") == ""
    said = run("sh", "-c", "broadcast-lint --since HEAD~1 2>&1", cwd=tmp_path / "clone", status=2)
    assert "git fetch --unshallow" in said
