// `reviewos tests report`. An upload that fails says nothing about the tests, so it only warns.
import { Pairs } from "../../common/fields.ts";
import { messageOf } from "../../common/refusal.ts";
import { validate } from "../../common/validate.ts";
import { count } from "../../common/words.ts";
import type { ReceiptSummary } from "../../operations/test-results/shapes.ts";
import type { Connection } from "../api-client.ts";
import type { Subject } from "../client/destination.ts";
import { harmless, warn } from "../terminal.ts";
import { connect, defaultSuite } from "./destination.ts";
import { findReports, type Part, readParts, watchReports } from "./files.ts";
import { decideExit, type Results } from "./status.ts";

type Options = Connection &
  Subject & { suite?: string; key?: string; tag?: string[]; useVerdict?: boolean; json?: boolean };

const COMMAND_NOT_FOUND = 127;

/** Returns the exit status. With no command, the tests' status is what the files say. */
export async function report(patterns: string[], command: string[], options: Options): Promise<number> {
  const tags = validate(Pairs, options.tag ?? []);
  const isNew = command.length > 0 ? watchReports(patterns) : () => true;
  const ran = command.length > 0 ? { command, status: await runTests(command) } : undefined;
  const paths = findReports(patterns).filter(isNew);
  const missing = patterns.filter((pattern) => !findReports([pattern]).some(isNew));
  if (paths.length === 0 || missing.length > 0) {
    const wanted = missing.join(" or ") || "junit.xml, TEST-*.xml or test-results/";
    warn(`No ${ran ? "new " : ""}report was found at ${wanted}. Have the tests write JUnit XML there.`);
  }

  // The command may have failed before it came to the tests whose report is missing.
  const isCut = Boolean(ran?.status) && missing.length > 0;
  const results: Results = { ran: 0, failed: 0, excused: 0, unlisted: 0, isCut, failureStatuses: [] };
  const receipts: ReceiptSummary[] = [];
  // What has just been run is new, even if every result and duration is as it was last time.
  const key = options.key ?? (ran && crypto.randomUUID());
  let index = 0;
  for await (const part of readParts(paths, warn)) {
    const receipt = await send(part, index++, { ...options, key, tags }).catch((error) => {
      warn(`The results were not recorded. ${messageOf(error)}`);
    });
    if (receipt) receipts.push(receipt);
    // Under a key that the caller chose, the earlier report may have had other failures.
    const isOfThisPart = receipt && !(receipt.duplicate && options.key);
    addPart(results, part, isOfThisPart ? receipt.muted : 0);
  }

  const { status, why } = decideExit(results, ran, options.useVerdict);
  for (const receipt of receipts) {
    console.log(options.json ? JSON.stringify(receipt) : harmless(describe(receipt, status)));
  }
  if (why) warn(why);
  return status;
}

function addPart(results: Results, part: Part, excused: number): void {
  results.ran += part.tests.filter(({ result }) => result !== "skipped").length;
  results.failed += part.tests.filter(({ result }) => result === "failed").length;
  results.excused += excused;
  results.unlisted += part.unlisted;
  results.isCut ||= part.cut;
  results.failureStatuses.push(...part.failureStatuses);
}

async function runTests(command: string[]): Promise<number> {
  if (!Bun.which(command[0] ?? "")) {
    warn(`There is no command ${command[0]}.`);
    return COMMAND_NOT_FOUND;
  }
  const child = Bun.spawn(command, { stdio: ["inherit", "inherit", "inherit"] });
  const pass = (): void => child.kill("SIGTERM");
  process.on("SIGTERM", pass);
  return child.exited.finally(() => process.off("SIGTERM", pass));
}

async function send(part: Part, index: number, options: Options & { tags: object }): Promise<ReceiptSummary> {
  const { suite = defaultSuite(), tags } = options;
  const key = options.key && index > 0 ? `${options.key} (part ${index + 1})` : options.key;
  const { tests, cut, unlisted } = part;
  return (await connect(options)).ingest({ suite, key, tags, format: "json", report: { tests, cut, unlisted } });
}

function describe(receipt: ReceiptSummary, status: number): string {
  const { suite, total, passed, failed, skipped, muted, verdict } = receipt;
  const failures = `${failed} failed${muted > 0 ? ` (${muted} muted)` : ""}`;
  // A log must not end a failed step with "passed".
  const closing = verdict === "passed" && status !== 0 ? "" : ` Verdict: ${verdict}.`;
  const lines = [
    `${suite}: ${count(total, "test")}, ${passed} passed, ${failures}, ${skipped} skipped.${closing}`,
    receipt.duplicate && "This report had already been recorded.",
    ...receipt.newly_flaky.map((name) => `Newly flaky: ${name}`),
  ];
  return lines.filter(Boolean).join("\n");
}
