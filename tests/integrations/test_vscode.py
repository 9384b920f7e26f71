"""The packaged extension, installed in code-server and driven through a browser."""

import json
import os
import shutil
import signal
import subprocess
import time
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright
from support import BEFORE_CALL, LEAK, LINE, PATIENCE, ROOT, fixed, path_without_the_linter, run

SETTINGS = {
    "workbench.startupEditor": "none",
    "files.autoSave": "off",
    "extensions.autoCheckUpdates": False,
    "chat.disableAIFeatures": True,
    "telemetry.telemetryLevel": "off",
    "editor.lightbulb.enabled": "off",
}
QUIET_BROWSER = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]

expect.set_options(timeout=PATIENCE * 1000)


@contextmanager
def code_server(package, folder):
    """Yields the address of a server that has the package, and no linter on its path or in its home."""
    # It takes the first `node` on the path, and one older than its own starts no extension.
    path = os.pathsep.join([os.path.dirname(shutil.which("code-server")), path_without_the_linter()])
    environment = os.environ | {"PATH": path, "HOME": str(folder), "EXTENSIONS_GALLERY": "{}"}
    settings = folder / "user" / "User" / "settings.json"
    settings.parent.mkdir(parents=True)
    settings.write_text(json.dumps(SETTINGS))
    command = ["code-server", "--user-data-dir", folder / "user", "--extensions-dir", folder / "extensions"]
    run(*command, "--install-extension", package, env=environment)

    options = ["--bind-addr", "127.0.0.1:0", "--auth", "none", "--disable-telemetry", "--disable-update-check"]
    with subprocess.Popen(
        [*command, *options, "--disable-workspace-trust"],
        env=environment, stdout=subprocess.PIPE, text=True, start_new_session=True,
    ) as server:
        try:
            assert server.stdout
            yield next(line for line in server.stdout if "HTTP server listening on" in line).split()[-1]
        finally:
            os.killpg(server.pid, signal.SIGKILL)


@contextmanager
def editor(package, project, folder):
    """Yields a page that has Job.scala open."""
    with code_server(package, folder) as address, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET_BROWSER).new_page()
        page.set_default_timeout(PATIENCE * 1000)
        page.route(lambda url: not url.startswith(address), lambda route: route.abort())
        page.goto(f"{address}?folder={project}")
        page.get_by_role("treeitem", name="Job.scala").dblclick()
        expect(page.locator(".view-lines")).to_contain_text("broadcast")
        try:
            yield page
        finally:
            page.screenshot(path=ROOT / "target" / "integrations" / f"{package.stem}.png")


def press_until(page, keys, locator):
    """Presses the keys again if need be: the editor drops a request when one of its own overtakes it."""
    deadline = time.monotonic() + PATIENCE
    while True:
        for key in ["Escape", *keys]:
            page.keyboard.press(key)
        try:
            return expect(locator).to_be_visible(timeout=5000)
        except AssertionError:
            if time.monotonic() > deadline:
                raise


def test_it_shows_a_leak_with_its_hover_and_applies_the_fix(release, project, tmp_path):
    [package] = release.glob("*-linux-*.vsix")
    with editor(package, project, tmp_path) as page:
        expect(page.locator(".squiggly-error")).to_have_count(1)
        page.locator(".view-line", has_text="val table").click()
        for key in ["Home", *["ArrowRight"] * (len(BEFORE_CALL.lstrip()) + 1)]:
            page.keyboard.press(key)
        expect(page.get_by_role("button", name=f"Ln {LINE},")).to_be_visible()
        hover = page.locator(".monaco-hover:visible")
        press_until(page, ["Control+k", "Control+i"], hover.filter(has_text="Fate: leak."))
        for text in ("is never released", "Repeats: unknown."):
            expect(hover).to_contain_text(text)

        press_until(page, ["Control+Period"], page.locator(".action-widget", has_text="Fix: destroy it"))
        page.keyboard.press("Enter")
        expect(page.locator(".squiggly-error")).to_have_count(0)
        page.keyboard.press("Control+s")
        deadline = time.monotonic() + PATIENCE
        while (project / "Job.scala").read_text() != fixed(LEAK):
            assert time.monotonic() < deadline, (project / "Job.scala").read_text()
            page.wait_for_timeout(200)


def test_it_says_when_there_is_no_program_and_starts_once_one_is_named(release, project, tmp_path):
    with editor(release / "broadcast-lint-any.vsix", project, tmp_path) as page:
        expect(page.locator(".notifications-toasts")).to_contain_text("broadcast-lint was not found")
        (project / ".vscode").mkdir()
        setting = {"broadcastLint.path": shutil.which("broadcast-lint")}
        (project / ".vscode" / "settings.json").write_text(json.dumps(setting))
        expect(page.locator(".squiggly-error")).to_have_count(1)


def test_it_has_the_programs_version():
    extension = json.loads((ROOT / "editors" / "vscode" / "package.json").read_text())
    assert run("broadcast-lint", "--version").split() == ["broadcast-lint", extension["version"]]
