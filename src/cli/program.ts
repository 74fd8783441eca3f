// The command line: finds the subcommand, runs it, and turns its failure into an exit status.
import { Command, CommanderError } from "commander";
import { version } from "../../package.json";
import { Refusal } from "../common/refusal.ts";

// Bun calls its zip support experimental, which is nothing that a user can act on.
process.removeAllListeners("warning").on("warning", () => {});

type Subcommand = () => Promise<{ define: (program: Command) => void }>;

/** Imported on demand, so that a quick command does not pay for loading the server. */
const SUBCOMMANDS: Record<string, Subcommand> = {
  serve: () => import("./serve.ts"),
  runner: () => import("./runner.ts"),
  validate: () => import("./validate.ts"),
  exec: () => import("./exec.ts"),
  login: () => import("./login.ts"),
  ci: () => import("./ci.ts"),
  repo: () => import("./repo.ts"),
  account: () => import("./account.ts"),
  app: () => import("./app.ts"),
  "deploy-key": () => import("./deploy-key.ts"),
  pr: () => import("./pr.ts"),
  rules: () => import("./rules.ts"),
  issue: () => import("./issue.ts"),
  label: () => import("./label.ts"),
  milestone: () => import("./milestone.ts"),
  release: () => import("./release.ts"),
  status: () => import("./status.ts"),
  secret: () => import("./values.ts"),
  workflow: () => import("./workflow.ts"),
  template: () => import("./template.ts"),
  tests: () => import("./tests.ts"),
  coverage: () => import("./coverage.ts"),
  findings: () => import("./findings.ts"),
  suggest: () => import("./suggest.ts"),
  fleet: () => import("./fleet.ts"),
  terraform: () => import("./terraform.ts"),
  admin: () => import("./admin.ts"),
  actions: () => import("./actions.ts"),
  import: () => import("./import.ts"),
  tools: () => import("./tools.ts"),
  gh: () => import("./gh.ts"),
  api: () => import("./api.ts"),
  completion: () => import("./completion.ts"),
  plugin: () => import("./plugin.ts"),
  job: () => import("./job.ts"),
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
