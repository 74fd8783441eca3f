// `reviewos tests report`. An upload that fails says nothing about the tests, so it only warns.
import { Pairs } from "../../common/fields.ts";
import { messageOf } from "../../common/refusal.ts";
import { validate } from "../../common/validate.ts";
import { count } from "../../common/words.ts";
import type { ReceiptSummary } from "../../operations/suites/shapes.ts";
import type { Connection } from "../api-client.ts";
import { harmless } from "../terminal.ts";
import { connect, defaultSuite, type Subject } from "./destination.ts";
import { findReports, type Part, readParts } from "./files.ts";

type Options = Connection &
  Subject & { suite?: string; key?: string; tag?: string[]; useVerdict?: boolean; json?: boolean };

const COMMAND_NOT_FOUND = 127;

function warn(message: string): void {
  console.error(harmless(`reviewos: ${message}`));
}

/** Returns the exit status. With no command, the tests' status is what the files say. */
export async function report(patterns: string[], command: string[], options: Options): Promise<number> {
  const tags = validate(Pairs, options.tag ?? []);
  const startedAt = command.length > 0 ? Date.now() : 0;
  const status = command.length > 0 ? await runTests(command) : undefined;
  const paths = findReports(patterns, startedAt);
  if (paths.length === 0) {
    const wanted = patterns.join(" or ") || "junit.xml, TEST-*.xml or test-results/";
    warn(`No ${startedAt ? "new " : ""}report was found at ${wanted}. Have the tests write JUnit XML there.`);
  }

  const seen = { parts: 0, ran: 0, failed: 0, excused: 0, isCut: false };
  for await (const part of readParts(paths, warn)) {
    const receipt = await send(part, seen.parts++, { ...options, tags }).catch((error) => {
      warn(`The results were not recorded. ${messageOf(error)}`);
    });
    if (receipt) console.log(options.json ? JSON.stringify(receipt) : harmless(describe(receipt)));
    seen.ran += part.tests.filter(({ result }) => result !== "skipped").length;
    seen.failed += part.tests.filter(({ result }) => result === "failed").length;
    seen.excused += receipt?.muted ?? 0;
    seen.isCut ||= part.cut;
  }

  const isComplete = seen.ran > 0 && !seen.isCut;
  if (!options.useVerdict) return status ?? (isComplete && seen.failed === 0 ? 0 : 1);
  // A command that failed with no failed test has crashed, and no mute excuses that.
  if (status && seen.failed === 0) return status;
  return isComplete && seen.failed === seen.excused ? 0 : 1;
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
  return (await connect(options)).ingest({ suite, key, tags, format: "json", report: part });
}

function describe(receipt: ReceiptSummary): string {
  const { suite, total, passed, failed, skipped, muted, verdict } = receipt;
  const failures = `${failed} failed${muted > 0 ? ` (${muted} muted)` : ""}`;
  const lines = [
    `${suite}: ${count(total, "test")}, ${passed} passed, ${failures}, ${skipped} skipped. Verdict: ${verdict}.`,
    receipt.duplicate && "This report had already been recorded.",
    ...receipt.newly_flaky.map((name) => `Newly flaky: ${name}`),
  ];
  return lines.filter(Boolean).join("\n");
}
