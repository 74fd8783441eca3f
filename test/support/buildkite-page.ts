import { ATTRIBUTES } from "../../src/imports/buildkite/attributes.ts";
import { FATES } from "../../src/imports/buildkite/draft.ts";
import { AGENT_COMMANDS } from "../../src/imports/buildkite/translators.ts";
import { FACTS } from "../../src/imports/buildkite/variables.ts";

const code = (text) => (text ? `\`${text}\`` : "");

function table(headings, rows) {
  const line = (cells) => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;
  return [headings, headings.map(() => "---"), ...rows].map(line).join("\n");
}

function attributes(fate) {
  const rows = ATTRIBUTES.filter((row) => row.fate === fate).map(({ names, note }) => [
    names.map(code).join(", "),
    note,
  ]);
  return `### ${fate[0].toUpperCase()}${fate.slice(1)}\n\n${table(["Attribute", "Here"], rows)}`;
}

/** The text of docs/from-buildkite.md. */
export function buildkitePage() {
  const facts = FACTS.map(({ name, variable, expression }) => [name, variable, expression].map(code));
  const commands = Object.entries(AGENT_COMMANDS).map(([name, advice]) => [code(name), advice]);
  return `# From Buildkite

One command translates a Buildkite pipeline into a workflow, and tells you what it could not translate. It needs no server. This pipeline tests,
waits for a person, and deploys:

\`\`\`yaml
# .buildkite/pipeline.yml
steps:
  - label: Test
    command: make test
    plugins: [docker#v5.12.0]
  - block: Deploy?
    key: release
  - label: Deploy
    command: make deploy
\`\`\`

\`\`\`console
$ reviewos import buildkite .buildkite/pipeline.yml --out .reviewos/workflows/ci.yml
.buildkite/pipeline.yml:3: command "Test" is the job test
  translated: label, command
  no equivalent: plugins. Left out: docker#v5.12.0. Buildkite's plugins do not run here. …

.buildkite/pipeline.yml:6: block "Deploy?" is the job release
  translated: block, key

.buildkite/pipeline.yml:8: command "Deploy" is the job deploy
  translated: label, command

Plugins to replace:
  docker#v5.12.0

3 jobs. Attributes: 6 translated, 0 changed in meaning, 1 no equivalent.
Buildkite keeps triggers and schedules outside the pipeline, so check the workflow's "on".
Wrote .reviewos/workflows/ci.yml.
$ cat .reviewos/workflows/ci.yml
name: ci
on:
  - push
  - workflow_dispatch
jobs:
  test:
    name: Test
    runs-on: self-hosted
    steps:
      - run: make test
  release:
    name: Deploy?
    needs:
      - test
    reviewos:
      block:
        prompt: Deploy?
  deploy:
    name: Deploy
    needs:
      - release
    runs-on: self-hosted
    steps:
      - run: make deploy
\`\`\`

The workflow that it writes is always valid. The report goes through every attribute of every step, and says whether it was translated, changed in
meaning, or has no equivalent. Read the last two kinds, because they are the work that is left for you.

Most of Buildkite's ideas are here, under other names:

| Buildkite | Here |
| --- | --- |
| Pipeline, build | Workflow, run |
| Step | Job. Its commands are the job's steps |
| Block step | [Gate](extensions.md#gates) |
| Agent, queue, cluster | Runner, queue, [pool](fleet.md) |
| Meta-data, pipeline upload | [\`reviewos-meta\`, \`reviewos-upload\`](extensions.md#generated-jobs) |

Buildkite keeps a pipeline's triggers outside its file, so the importer has to guess them. The workflow runs on \`push\` and by hand, and also on
\`pull_request\` if the pipeline asks about one. Each queue becomes a label, so start that queue's runners with \`--labels QUEUE\`.

## Attributes

These tables say what becomes of each attribute. They are made from the importer's own, by \`npm run docs\`. A particular value may fare worse than its
row says, and the report then tells you how. An attribute that is not listed is reported as having no equivalent.

${FATES.map(attributes).join("\n\n")}

## Conditions and variables

A step's \`if\` becomes an expression. GitHub's expressions have no regular expressions, so one is translated only if it is a choice among fixed texts,
such as \`/^(main|release\\/.*)$/\`.

If a condition cannot be translated, the importer makes sure that nothing runs which the condition might have prevented. A command or a trigger with such a
condition is skipped, along with the jobs that need it. A wait or a gate with one always applies.

The table lists the variables that have a counterpart. The workflow sets those that its commands name. The importer does not read your scripts, so if only a
script uses one, add it to the workflow's \`env\` yourself. Outside a command, any other \`$NAME\` is taken from the pipeline's own \`env\`, or else from the
repository's variables.

${table(["In a condition", "Variable", "Here"], facts)}

## \`buildkite-agent\`

In your commands, \`buildkite-agent meta-data get\` and \`set\` are rewritten to \`reviewos-meta\`. The other subcommands are named in the report, and you
have to replace them yourself:

${table(["Subcommand", "What to do"], commands)}

## Plugins

Buildkite's plugins do not run here. They rely on its agent's variables and life cycle, and a plugin that mostly worked would fail on the day that it
used the rest. The report names every one. Replace each according to what it does:

- One that runs a command becomes a step or an action.
- One that wraps every job on a machine becomes [a runner's hook](hooks-and-plugins.md).
- One that your organisation wrote becomes [a reviewos plugin](hooks-and-plugins.md#plugins).

A step's commands are kept without its plugins, so check where they now run: \`make test\` above is no longer in Docker. A step that had only plugins becomes a job
that fails and names them.

## Test history

If you use Buildkite's Test Engine, bring its history too, so that the server knows your flaky and slow tests from the first day:

\`\`\`sh
reviewos import tests executions.json --suite unit --repo acme/app
\`\`\`

The file holds Test Engine's JSON. That can be a list of executions, one execution on each line, or a collector's upload with \`run_env\` and \`data\`.

The importer groups executions into runs by their \`run_id\`, \`commit_sha\` and \`branch\`. Where those are missing, it uses \`--sha\` and \`--branch\`. It converts
seconds to milliseconds. It drops a result that is \`unknown\`, and counts those in its report. If a test both failed and passed in one run, it is taken
to have passed on a retry, which makes it [flaky](test-results.md#flaky-tests).

The runs keep their order, but all get the date of the import. Importing the same file again records nothing more.
`;
}
