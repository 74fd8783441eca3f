import { type Command, Option } from "commander";
import { SEVERITIES, THRESHOLDS } from "../common/severities.ts";
import { count, placeText, shortSha } from "../common/words.ts";
import type { listFindings, showFinding } from "../operations/findings/findings.ts";
import type { AnalysisSummary, FindingSummary } from "../operations/findings/shapes.ts";
import type { OutputOf } from "../operations/operation.ts";
import { type Action, repositoryCommands } from "./client/commands.ts";
import { addSubjectOptions } from "./client/destination.ts";
import { tableOfFindings } from "./findings/describe.ts";
import { reportFindings } from "./findings/report.ts";
import { limitOption } from "./options.ts";
import { jsonOption } from "./output.ts";
import { harmless, table } from "./terminal.ts";

type Settings = { fail_on: string };

const FINDINGS = "/api/repos/findings";

const REPORT_EXAMPLES = `
Inside a job, no option and no permission is needed. Examples:
  ruff check --exit-zero --output-format sarif > ruff.sarif && reviewos findings report ruff.sarif
  reviewos findings report --fail-on high results/`;

export function define(program: Command): void {
  const findings = program.command("findings").description("Report what scanners have found, and decide about it");
  const command = repositoryCommands(findings);

  addSubjectOptions(findings.command("report <files...>"))
    .description("Send SARIF files, or those in a folder")
    .option("--category <name>", "what tells this scan from others by the same tool (default: the job)")
    .addOption(
      new Option("--fail-on <severity>", "exit 1 for a finding this severe; on a pull request, a new one").choices(
        THRESHOLDS,
      ),
    )
    .option("--allow-other-paths", "take a report although none of its paths is a file of the commit")
    .addOption(jsonOption())
    .addHelpText("after", REPORT_EXAMPLES)
    .action(reportFindings);

  command("list", "List the default branch's findings, worst first", "list --severity high --path src/", list)
    .option("--ref <branch>", "those of another branch, or of a whole ref")
    .option("--pull <number>", "all those of a pull request, new or not")
    .option("--run <number>", "those that a run reported")
    .option("-s, --state <state>", "open, dismissed, fixed, closed or all", "open")
    .addOption(new Option("--severity <severity>", "only this or worse").choices(SEVERITIES))
    .option("--tool <name>", "only this scanner's")
    .option("--rule <id>", "only this rule's")
    .option("--path <start>", "only where the path starts so")
    .option("--search <text>", "only with this in the message, the path or the rule")
    .addOption(limitOption());

  command("view <number>", "Show a finding, with its rule's help and its history", "view 12", view);

  command("dismiss <number>", "Dismiss a finding on every branch", 'dismiss 12 --reason "false positive"', dismiss)
    .requiredOption("--reason <reason>", `"false positive", "won't fix", "used in tests" or "mitigated"`)
    .option("--comment <text>", "more about why");

  command("reopen <number>", "Take back a dismissal", "reopen 12", reopen);

  command("analyses", "List scanners' reports, newest first", "analyses --ref main", analyses)
    .option("--ref <branch>", "only this branch's")
    .option("--pull <number>", "only this pull request's")
    .option("--tool <name>", "only this scanner's")
    .addOption(limitOption());

  command(
    "delete-analysis <id>",
    "Delete a report, so that the one before it stands",
    "delete-analysis 40",
    deleteAnalysis,
  ).option("--all", "with all others of its tool, category and ref, for a scanner that is no longer run");

  command(
    "settings",
    "Show or choose when a new finding fails a pull request",
    "settings --fail-on warning",
    settings,
  ).addOption(new Option("--fail-on <severity>", "the least severity that fails the check").choices(THRESHOLDS));
}

const list: Action = async (client, { ref, pull, run, state, severity, tool, rule, path, search: q, limit }) => {
  const filter = { ref, pull, run, state, severity, tool, rule, path, q };
  const { counts, analyses } = await client.get<OutputOf<typeof listFindings>>(FINDINGS, { ...filter, limit: 1 });
  const findings = await client.list<FindingSummary>(FINDINGS, "findings", filter, Number(limit));
  const totals = `${count(counts.open, "open finding")}, ${counts.dismissed} dismissed, ${counts.fixed} fixed.`;
  const closing = analyses.length > 0 ? totals : "No scanner has reported on it, so nothing is known.";
  return {
    data: { findings, counts, analyses },
    text: [tableOfFindings(findings), closing].filter(Boolean).join("\n"),
  };
};

const view: Action = async (client, _options, number) => {
  const data = await client.get<OutputOf<typeof showFinding>>(`${FINDINGS}/show`, { finding: number });
  const { state, severity, tool, rule, message, flows } = data.finding;
  const events = data.history.map(({ at, kind, sha, actor, reason, comment }) => {
    return [at.slice(0, 10), kind, sha?.slice(0, 7), actor && `by ${actor}`, reason && `as ${reason}`, comment];
  });
  const paragraphs = [
    `${number}  ${state}  ${severity}  ${tool} ${rule.id}\n${placeText(data.finding)}\n${message}`,
    ...flows.map((steps) => steps.map((step, index) => `${index + 1}. ${placeText(step)}  ${step.message}`).join("\n")),
    rule.help ?? rule.title,
    rule.help_url,
    events.map((words) => words.filter(Boolean).join(" ")).join("\n"),
  ];
  return { data, text: harmless(paragraphs.filter(Boolean).join("\n\n")) };
};

const dismiss: Action = async (client, { reason, comment }, finding) => {
  const data = await client.post(`${FINDINGS}/dismiss`, { finding, reason, comment });
  return { data, text: `Finding ${finding} is dismissed.` };
};

const reopen: Action = async (client, _options, finding) => {
  return {
    data: await client.post(`${FINDINGS}/reopen`, { finding }),
    text: `Finding ${finding} is no longer dismissed.`,
  };
};

const analyses: Action = async (client, { ref, pull, tool, limit }) => {
  const found = await client.list<AnalysisSummary>(
    `${FINDINGS}/analyses`,
    "analyses",
    { ref, pull, tool },
    Number(limit),
  );
  const rows = found.map((each) => {
    return [
      String(each.id),
      each.tool,
      each.ref,
      shortSha(each.sha),
      count(each.results, "finding"),
      each.category,
    ].map(harmless);
  });
  return { data: { analyses: found }, text: table(rows) || "No scanner has reported." };
};

const deleteAnalysis: Action = async (client, { all }, analysis) => {
  const data = await client.post(`${FINDINGS}/analyses/delete`, { analysis, all });
  return { data, text: `Deleted analysis ${analysis}${all ? " and all like it" : ""}.` };
};

const settings: Action = async (client, { failOn }) => {
  const path = `${FINDINGS}/settings`;
  const data = await (failOn ? client.post<Settings>(path, { fail_on: failOn }) : client.get<Settings>(path));
  const text = `A new finding of severity ${data.fail_on} or worse fails a pull request's check.`;
  return { data, text: data.fail_on === "never" ? "No finding fails a pull request's check." : text };
};
