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

\`\`\`sh
reviewos import buildkite .buildkite/pipeline.yml --out .reviewos/workflows/ci.yml
\`\`\`

This needs no server. The workflow goes to the file, and it validates. The report goes to the terminal, and says of every
attribute of every step whether it was translated, changed in meaning, or has no equivalent. Read it: that is the work
that is left.

| Buildkite | Here |
| --- | --- |
| Pipeline, build | Workflow, run |
| Step | Job. Its commands are the job's steps |
| Agent, queue, cluster | Runner, queue, [pool](fleet.md) |
| Meta-data, pipeline upload | [\`reviewos-meta\`, \`reviewos-upload\`](extensions.md#generated-jobs) |

Buildkite keeps triggers outside the file. The workflow runs on \`push\` and by hand, and on \`pull_request\` if it asks about
one. A queue becomes a label, so start its machines with \`--labels QUEUE\`.

## Attributes

The importer reads the same tables, which \`npm run docs\` copies here. A particular value may fare worse than its row, and
the report then says how. An attribute that is not listed is reported as having no equivalent.

${FATES.map(attributes).join("\n\n")}

## Conditions and variables

A regular expression is translated if it is a choice among fixed texts, such as \`/^(main|release\\/.*)$/\`. When a condition
cannot be translated, nothing runs that it might have prevented: a command or a trigger is skipped, along with what needs
it, and a wait or a gate always applies.

The workflow sets those of these variables that its commands name. Add to its \`env\` any that only a script reads. Outside
a command, any other \`$NAME\` is the pipeline's own \`env\`, or else the repository's variable.

${table(["In a condition", "Variable", "Here"], facts)}

## \`buildkite-agent\`

\`meta-data get\` and \`set\` are rewritten to \`reviewos-meta\`. The rest are reported, and left for you:

${table(["Subcommand", "What to do"], commands)}

## Plugins

Buildkite's plugins do not run here, and will not: they rely on its agent's variables and life cycle, and a plugin that
mostly works fails on the day that it uses the rest. The report names every one. A plugin that runs a command becomes a
step or an action. One that wraps every job on a machine becomes a runner hook. One that your organisation wrote becomes
[a plugin of ours](hooks-and-plugins.md).

A step's commands are kept without its plugins, so check what they now run on. A step that had only plugins becomes a job
that fails and names them.

## Test history

\`\`\`sh
reviewos import tests executions.json --suite unit --repo acme/app
\`\`\`

A file holds Test Engine's JSON: a list of executions, one on each line, or a collector's upload with \`run_env\` and
\`data\`. Executions are grouped into runs by \`run_id\`, \`commit_sha\` and \`branch\`, and \`--sha\` and \`--branch\` stand in
where those are missing. Seconds become milliseconds. A result that is \`unknown\` is dropped, and counted in the report. A
test that failed and passed in one run passed on a retry, which makes it [flaky](test-results.md).

The runs keep their order, and are dated at the import. Importing a file again records nothing.
`;
}
