#!/usr/bin/env bun
import { Command, CommanderError } from "commander";
import { version } from "../package.json";
import { Refusal } from "./common/refusal.ts";

type Subcommand = () => Promise<{ define: (program: Command) => void }>;

/** Imported on demand, so that a quick command does not pay for loading the server. */
const SUBCOMMANDS: Record<string, Subcommand> = {
  serve: () => import("./cli/serve.ts"),
  runner: () => import("./cli/runner.ts"),
  validate: () => import("./cli/validate.ts"),
  exec: () => import("./cli/exec.ts"),
  login: () => import("./cli/login.ts"),
  ci: () => import("./cli/ci.ts"),
  repo: () => import("./cli/repo.ts"),
  pr: () => import("./cli/pr.ts"),
  secret: () => import("./cli/values.ts"),
  workflow: () => import("./cli/workflow.ts"),
  template: () => import("./cli/template.ts"),
  tests: () => import("./cli/tests.ts"),
  fleet: () => import("./cli/fleet.ts"),
  admin: () => import("./cli/admin.ts"),
  actions: () => import("./cli/actions.ts"),
  import: () => import("./cli/import.ts"),
  tools: () => import("./cli/tools.ts"),
  api: () => import("./cli/api.ts"),
  completion: () => import("./cli/completion.ts"),
  plugin: () => import("./cli/plugin.ts"),
  inside: () => import("./cli/inside.ts"),
  job: () => import("./cli/job.ts"),
};

/** Commands that another's module declares. */
const SIBLINGS: Record<string, string> = {
  logout: "login",
  whoami: "login",
  "git-credential": "login",
  variable: "secret",
};

const USAGE_ERROR = 2;

const program = new Command("reviewos")
  .description("A git forge and CI server that runs GitHub Actions workflows.")
  .version(version)
  .showHelpAfterError("Run it with --help to see how it is used.")
  .exitOverride();

const [, , wanted = ""] = process.argv;
const named = Object.entries(SUBCOMMANDS).filter(([name]) => name === (SIBLINGS[wanted] ?? wanted));
const needsAll = wanted === "completion" || (named.length === 0 && wanted !== "--version");
for (const [, load] of needsAll ? Object.entries(SUBCOMMANDS) : named) (await load()).define(program);

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exit(error.exitCode === 0 ? 0 : USAGE_ERROR);
  // The system's own errors, such as a folder that cannot be written, name their cause well enough.
  const isExpected = error instanceof Refusal || (error instanceof Error && "syscall" in error);
  console.error(isExpected ? `reviewos: ${error.message}` : error);
  process.exit(error instanceof Refusal && error.code === "invalid" ? USAGE_ERROR : 1);
}
