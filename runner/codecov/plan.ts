// From the inputs of codecov/codecov-action to the command that does the same here. Nothing in this file does I/O.
import { posix } from "node:path";
import { lookUp } from "../../src/common/json.ts";

/** What they choose has no counterpart here, though it would change what Codecov shows. */
const WITHOUT_EFFECT = [
  ...["flags", "env_vars", "network_filter", "network_prefix", "root_dir", "slug", "commit_parent", "swift_project"],
  ...["override_branch", "override_pr", "gcov", "gcov_args", "gcov_include", "xcode"],
];

export type CodecovPlan = {
  /** The words after `reviewos`. None, if the step asks for something other than an upload. */
  words?: string[];
  /** From the workspace. */
  workingDirectory: string;
  /** Where coverage.py's own data is to be turned into XML first, as Codecov's `pycoverage` plugin does. */
  pythonFolder?: string;
  failsOnError: boolean;
  withoutEffect: string[];
};

/** `exists` tests a path from the workspace. */
export function planCodecov(inputs: Record<string, string>, exists: (path: string) => boolean): CodecovPlan {
  const text = (name: string): string => lookUp(inputs, name)?.trim() ?? "";
  const isOn = (name: string): boolean => /^(true|t|1|yes|y)$/i.test(text(name));
  const list = (name: string): string[] =>
    text(name)
      .split(/\s*[,\n]\s*/)
      .filter(Boolean);
  const workingDirectory = text("working-directory") || ".";
  const withoutEffect = WITHOUT_EFFECT.filter((name) => !["", "false"].includes(text(name)));
  const plan = { workingDirectory, failsOnError: isOn("fail_ci_if_error"), withoutEffect };
  if (!["", "upload-coverage"].includes(text("run_command"))) return plan;

  const folder = text("directory") || ".";
  const isThere = (path: string): boolean => exists(posix.isAbsolute(path) ? path : posix.join(workingDirectory, path));
  // `file` is what versions before 5 took. A name that is not a path is looked for in the folder.
  const files = [...list("file"), ...list("files")].map((file) => {
    return isThere(file) || posix.isAbsolute(file) ? file : posix.join(folder, "**", file);
  });
  // A word that starts with a dash would be taken for an option.
  const asPlaces = (paths: string[]): string[] => paths.map((path) => path.replace(/^-/, "./-"));
  if (text("report_type") === "test_results") {
    return isOn("dry_run") ? plan : { ...plan, words: ["tests", "report", ...asPlaces(files)] };
  }

  const isSearching = !isOn("disable_search");
  if (!isSearching && files.length === 0) return plan;
  const options = [
    `--require=${isOn("handle_no_reports_found") ? "none" : "any"}`,
    ...list("exclude").map((excluded) => `--exclude=${excluded}`),
    ...(isOn("dry_run") ? ["--dry-run"] : []),
  ];
  const plugins = [...list("plugin"), ...list("plugins")];
  const hasOnlyData = isThere(posix.join(folder, ".coverage")) && !isThere(posix.join(folder, "coverage.xml"));
  const converts = hasOnlyData && (plugins.length === 0 || plugins.includes("pycoverage"));
  const words = ["coverage", "report", ...options, ...asPlaces([...files, ...(isSearching ? [folder] : [])])];
  return { ...plan, words, pythonFolder: converts ? folder : undefined };
}
