#!/usr/bin/env python3
"""Build what a release has for one platform: a wheel, an archive of the program, and a `.vsix` that carries it.

    package.py TARGET FOLDER

The target `any` gives only a `.vsix` with no program in it. Needs npm, and for the others Rust with that target and
`pip install -r tools/package-requirements.txt`.
"""

import argparse
import shutil
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
EXTENSION = ROOT / "editors" / "vscode"

# Rust's name for each platform, and VS Code's.
TARGETS = {
    "x86_64-unknown-linux-gnu": "linux-x64",
    "aarch64-unknown-linux-gnu": "linux-arm64",
    "x86_64-apple-darwin": "darwin-x64",
    "aarch64-apple-darwin": "darwin-arm64",
    "x86_64-pc-windows-msvc": "win32-x64",
}


def build_wheel(target: str, folder: Path) -> Path:
    # Zig links against glibc 2.17, so that the program runs on CentOS 7 and Amazon Linux 2.
    old_glibc = ["--zig", "--compatibility", "manylinux2014"] if "linux" in target else []
    command = [sys.executable, "-m", "maturin", "build", "--release", "--target", target, "--out", str(folder)]
    subprocess.run([*command, *old_glibc], cwd=ROOT, check=True)
    [wheel] = folder.glob("*.whl")
    return wheel


def extract_program(wheel: Path, folder: Path) -> Path:
    with zipfile.ZipFile(wheel) as archive:
        [name] = [name for name in archive.namelist() if ".data/scripts/" in name]
        program = folder / Path(name).name
        program.write_bytes(archive.read(name))
    program.chmod(0o755)
    return program


def owned_by_root(entry: tarfile.TarInfo) -> tarfile.TarInfo:
    return entry.replace(uid=0, gid=0, uname="root", gname="root", deep=False)


def build_archive(target: str, program: Path, folder: Path) -> None:
    """It has no entry for its own folder, whose mode and owner `tar` would give to the folder that it unpacks into."""
    if "windows" in target:
        with zipfile.ZipFile(folder / f"broadcast-lint-{target}.zip", "w", zipfile.ZIP_DEFLATED) as zipped:
            for file in (program, ROOT / "LICENSE"):
                zipped.write(file, file.name)
        return
    with tarfile.open(folder / f"broadcast-lint-{target}.tar.gz", "w:gz") as archive:
        for file in (program, ROOT / "LICENSE"):
            archive.add(file, file.name, filter=owned_by_root)


def build_extension(platform: str, program: Path | None, folder: Path) -> None:
    carried = EXTENSION / "bin"
    shutil.rmtree(carried, ignore_errors=True)
    if program:
        carried.mkdir()
        shutil.copy(program, carried)
    shutil.copy(ROOT / "LICENSE", EXTENSION)
    # On Windows it is `npm.cmd`, which only a search finds.
    npm = shutil.which("npm") or "npm"
    subprocess.run([npm, "ci", "--silent"], cwd=EXTENSION, check=True)
    options = ["--out", str(folder / f"broadcast-lint-{platform}.vsix"), *(["--target", platform] if program else [])]
    subprocess.run([npm, "run", "--silent", "package", "--", *options], cwd=EXTENSION, check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("target", choices=[*TARGETS, "any"])
    parser.add_argument("folder", type=Path)
    args = parser.parse_args()
    folder = args.folder.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    if args.target == "any":
        return build_extension("any", None, folder)
    with tempfile.TemporaryDirectory() as wheels, tempfile.TemporaryDirectory() as contents:
        wheel = build_wheel(args.target, Path(wheels))
        shutil.copy(wheel, folder)
        program = extract_program(wheel, Path(contents))
        build_archive(args.target, program, folder)
        build_extension(TARGETS[args.target], program, folder)


if __name__ == "__main__":
    main()
