import type { Command } from "commander";
import { addServerOptions } from "./api-client.ts";
import { plainCommands, repositoryCommands } from "./client/commands.ts";
import { importPipeline } from "./import/buildkite.ts";
import { importGitHub } from "./import/github.ts";
import { importTests } from "./import/tests.ts";
import { collect } from "./options.ts";

export function define(program: Command): void {
  const parent = program.command("import").description("Arrive from GitHub or Buildkite");

  addServerOptions(
    plainCommands(parent)(
      "github [source]",
      "Bring a repository from GitHub, with GITHUB_TOKEN. The source is owner/name or a URL, or for --plan a clone",
      "github acme/app --repo acme/app --plan",
      importGitHub,
    ),
  )
    .option("-R, --repo <owner/name>", "its name here (default: the same name, under your account)")
    .option("--plan", "move nothing, and report what would need doing")
    .option("--author <theirs=ours>", "the user here for a name on GitHub, or nobody if blank; repeatable", collect);

  plainCommands(parent)(
    "buildkite <file>",
    "Translate a Buildkite pipeline into a workflow, and report on each attribute. It needs no server",
    "buildkite .buildkite/pipeline.yml --out .reviewos/workflows/ci.yml",
    importPipeline,
  )
    .option("--out <file>", "where the workflow goes (default: standard output, and the report to standard error)")
    .option("--force", "replace that file if it exists");

  repositoryCommands(parent)(
    "tests <files...>",
    "Record the test executions that Buildkite exported. Running it again records nothing twice",
    "tests executions.json --suite unit",
    importTests,
  )
    .option("--suite <name>", "the suite that they belong to", "tests")
    .option("--sha <commit>", "the commit, for executions that do not name one")
    .option("--branch <name>", "the branch, likewise");
}
