import type { Command } from "commander";
import { gitea } from "../imports/gitea/forge.ts";
import { type HostName, tokenVariableOf } from "../imports/github/source/api.ts";
import { gitHub } from "../imports/github/source/forge.ts";
import type { Forge } from "../imports/source.ts";
import { addServerOptions } from "./api-client.ts";
import { plainCommands, repositoryCommands } from "./client/commands.ts";
import { matchAuthors } from "./import/authors.ts";
import { importPipeline } from "./import/buildkite.ts";
import { importFrom } from "./import/forge.ts";
import { importTests } from "./import/tests.ts";
import { collect } from "./options.ts";

function defineForge(parent: Command, name: HostName, forms: string, example: string, open: () => Forge): void {
  const what = `Bring a repository or an organisation from ${name}, or what has changed there since, with ${tokenVariableOf(name)}`;
  const description = `${what}. The source is ${forms}, or for --plan a clone`;
  addServerOptions(plainCommands(parent)(`${name.toLowerCase()} [source]`, description, example, importFrom(open)))
    .option("-R, --repo <owner/name>", "its name here (default: the same name, under your account)")
    .option("--plan", "move nothing, and report what would need doing")
    .option("--author <theirs=ours>", `the user here for a name on ${name}, or nobody if blank; repeatable`, collect)
    .option("--reserve-numbers <last>", "leave issue and pull request numbers up to this one for the source")
    .option("--organisation <name>", "bring all of this organisation, given by its name or URL")
    .option("--owner <name>", "the organisation's name here (default: the same)")
    .option("--member <theirs=ours>", "the user here who gets that person's roles; repeatable", collect)
    .option("--same-names", "give each person's roles to the user here who has the same name")
    .option("--except <name>", "leave out the organisation's repository of this name; repeatable", collect)
    .option("--at-once <number>", "how many repositories move together (default: 3)");
}

export function define(program: Command): void {
  const parent = program.command("import").description("Arrive from GitHub, Gitea, Forgejo or Buildkite");

  defineForge(parent, "GitHub", "owner/name or a URL", "github acme/app --repo acme/app --plan", gitHub);
  for (const name of ["Gitea", "Forgejo"] as const) {
    const example = `${name.toLowerCase()} --organisation https://git.example.com/acme`;
    defineForge(parent, name, "a URL", example, () => gitea(name));
  }

  repositoryCommands(parent)(
    "authors [theirs=ours...]",
    "Give what imported authors wrote to users here, and list the authors who have no account",
    "authors octo=mona",
    matchAuthors,
  );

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
