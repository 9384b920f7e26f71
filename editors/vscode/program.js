// Finds a `broadcast-lint` program that runs on this machine.
// @ts-check

const { execFile } = require("node:child_process");
const os = require("node:os");
const path = require("node:path");
const { promisify } = require("node:util");

const NAME = process.platform === "win32" ? "broadcast-lint.exe" : "broadcast-lint";

/**
 * Returns the first candidate that answers to `--version`, and otherwise throws an error that says what to do.
 * @param {{setting: string, extensionFolder: string, workspaceFolder: string | undefined}} places
 * @returns {Promise<string>}
 */
async function findProgram({ setting, extensionFolder, workspaceFolder }) {
  const chosen = setting.trim().replace(/^~(?=[/\\])/, os.homedir());
  if (chosen) {
    const candidates = path.basename(chosen) === chosen ? onPath(chosen) : [];
    const found = await firstThatRuns([...candidates, path.resolve(workspaceFolder ?? os.homedir(), chosen)]);
    if (found) return found;
    throw new Error(`the setting broadcastLint.path is "${setting}", and no broadcast-lint runs from there.`);
  }
  // An editor that was started from the desktop may lack cargo's folder in its PATH.
  const installed = [...onPath(NAME), path.join(os.homedir(), ".cargo", "bin", NAME)];
  const found = await firstThatRuns([path.join(extensionFolder, "bin", NAME), ...installed]);
  if (found) return found;
  throw new Error(
    "broadcast-lint was not found. Install it on the PATH, install the extension's package for this platform, " +
      "which carries it, or set broadcastLint.path.",
  );
}

/**
 * A relative entry of the PATH is skipped, since it would run a program out of the workspace.
 * @param {string} name
 * @returns {string[]}
 */
function onPath(name) {
  const folders = (process.env.PATH ?? "").split(path.delimiter).filter(path.isAbsolute);
  return folders.map((folder) => path.join(folder, name));
}

/**
 * @param {string[]} candidates
 * @returns {Promise<string | undefined>}
 */
async function firstThatRuns(candidates) {
  for (const candidate of candidates) {
    const answer = await promisify(execFile)(candidate, ["--version"], { timeout: 10_000 }).catch(() => undefined);
    if (answer?.stdout.startsWith("broadcast-lint")) return candidate;
  }
  return undefined;
}

module.exports = { findProgram };
