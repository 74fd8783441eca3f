import { type Command, Option } from "commander";
import { percent, shortSha } from "../common/words.ts";
import { describeTotals, linesCovered, shareOf } from "../coverage/words.ts";
import type { showCoverageTrend } from "../operations/coverage/history.ts";
import type { listFolderCoverage } from "../operations/coverage/reading.ts";
import type { showCoverageSettings } from "../operations/coverage/settings.ts";
import type { CoverageSummary, FileLines } from "../operations/coverage/shapes.ts";
import type { OutputOf } from "../operations/operation.ts";
import { STAND_IN_CHOICES } from "../protocol/messages.ts";
import { type Action, plainCommands, repositoryCommands } from "./client/commands.ts";
import { addSubjectOptions } from "./client/destination.ts";
import { REQUIREMENTS, type ReportOptions, reportCoverage } from "./coverage/report.ts";
import { describeCoverage, describeGaps } from "./coverage/summary.ts";
import { collect, wholeNumber } from "./options.ts";
import { harmless, table } from "./terminal.ts";

const COVERAGE = "/api/repos/coverage";

export function define(program: Command): void {
  const coverage = program.command("coverage").description("Report and read test coverage");
  const command = repositoryCommands(coverage);
  const about = (declared: Command): Command => {
    return declared
      .option("--sha <commit>", "a commit, branch or tag (default: the default branch)")
      .option("--pull <number>", "a pull request", wholeNumber);
  };

  const report = plainCommands(coverage)(
    "report [files...]",
    "Send LCOV, Cobertura, Clover, JaCoCo or Go reports. Folders are searched, by default this one. In a job it needs no option",
    "report coverage/lcov.info",
    (_client, options, ...places) => reportCoverage(places, options as ReportOptions),
  );
  addSubjectOptions(report)
    .option("--key <key>", "replace what was sent with this key before (default: merge with it)")
    .option("--exclude <folder>", "a folder not to search; may be repeated", collect)
    .addOption(
      new Option("--require <which>", "which of the reports must be found").choices(REQUIREMENTS).default("all"),
    )
    .option("--dry-run", "read the reports and print their totals, but send nothing");

  about(command("show", "Show the coverage of the changed lines and of the project", "show --pull 7", show));
  about(command("folder [path]", "List a folder, with the most uncovered lines first", "folder src", folder));
  about(command("file <path>", "List the lines of a file that are not covered", "file src/cart.js", file));
  command("trend", "List a branch's coverage by day", "trend --days 30", trend)
    .option("--branch <name>", "the branch (default: the default branch)")
    .option("--days <number>", "how far back (default: 90)", wholeNumber);
  command("settings", "Show or change the minimums and the stand-in", "settings --minimum-patch 80", settings)
    .option("--minimum-patch <percent>", 'of a pull request\'s changed lines, or "none"')
    .option("--minimum-project <percent>", 'of all lines, or "none"')
    .addOption(
      new Option("--codecov-stand-in <when>", "when the runner stands in for codecov/codecov-action").choices(
        STAND_IN_CHOICES,
      ),
    );
}

const show: Action = async (client, { sha, pull }) => {
  const data = await client.get<CoverageSummary>(COVERAGE, { sha, pull });
  return { data, text: harmless(describeCoverage(data)) };
};

const folder: Action = async (client, { sha, pull }, path) => {
  type Entry = OutputOf<typeof listFolderCoverage>["entries"][number];
  const entries = await client.list<Entry>(`${COVERAGE}/folder`, "entries", { sha, pull, path });
  const rows = entries.map((entry) => {
    return [harmless(entry.path + (entry.type === "dir" ? "/" : "")), percent(shareOf(entry)), linesCovered(entry)];
  });
  return { data: { entries }, text: table(rows) || "No coverage has been reported for that folder." };
};

const file: Action = async (client, { sha, pull }, path) => {
  const data = await client.get<FileLines>(`${COVERAGE}/file`, { sha, pull, path });
  return { data, text: harmless(`${data.path}: ${describeTotals(data)}\n${describeGaps(data)}`.trim()) };
};

const trend: Action = async (client, { branch, days }) => {
  const data = await client.get<OutputOf<typeof showCoverageTrend>>(`${COVERAGE}/trend`, { branch, days });
  const rows = data.days.map((day) => [day.date, shortSha(day.sha), percent(shareOf(day)), linesCovered(day)]);
  return { data, text: table(rows) || harmless(`No coverage has been reported on ${data.branch} in that time.`) };
};

const settings: Action = async (client, { minimumPatch, minimumProject, codecovStandIn }) => {
  const minimum = (given: unknown): unknown => (given === "none" ? null : given);
  const changes = {
    minimum_patch: minimum(minimumPatch),
    minimum_project: minimum(minimumProject),
    codecov_stand_in: codecovStandIn,
  };
  type Answer = OutputOf<typeof showCoverageSettings>;
  const isChange = Object.values(changes).some((value) => value !== undefined);
  const path = `${COVERAGE}/settings`;
  const data = await (isChange ? client.post<Answer>(path, changes) : client.get<Answer>(path));
  return { data, text: table(Object.entries(data.settings).map(([name, value]) => [name, String(value ?? "none")])) };
};
