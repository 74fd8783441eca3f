// What scanners and formatters say about a pull request.
import { describeCounts } from "../../common/finding-counts.ts";
import { count, placeText } from "../../common/words.ts";
import type { listPullFixes, showPullFindings } from "../../operations/findings/pulls.ts";
import type { OutputOf } from "../../operations/operation.ts";
import type { RepositoryClient } from "../api-client.ts";
import { tableOfFindings } from "../findings/describe.ts";
import { harmless } from "../terminal.ts";
import { PULLS } from "./fetch-pull.ts";

type Findings = OutputOf<typeof showPullFindings>;
type Fixes = OutputOf<typeof listPullFixes>;

export function fetchFindings(client: RepositoryClient, number: number): Promise<Findings> {
  return client.get(`${PULLS}/findings`, { number });
}

export function fetchFixes(client: RepositoryClient, number: number): Promise<Fixes> {
  return client.get(`${PULLS}/fixes`, { number });
}

export function describeFindings({ counts, findings, warnings }: Findings): string {
  if (!counts) return "";
  const more = counts.new > findings.length && `and ${count(counts.new - findings.length, "more", "more")}`;
  return [`${describeCounts(counts)}.`, tableOfFindings(findings), more, ...warnings.map(harmless)]
    .filter(Boolean)
    .join("\n");
}

export function describeFixes({ fixes, omitted }: Fixes, number: number): string {
  const lines = [
    fixes.length > 0 &&
      `${count(fixes.length, "suggested fix", "suggested fixes")}. To apply all: reviewos pr apply ${number} --all-fixes`,
    ...fixes.map(({ id, source, description, edits }) => {
      return [`fix ${id}`, edits.map(placeText).join(", "), source, description].filter(Boolean).join("  ");
    }),
    omitted > 0 && `${count(omitted, "more change")} cannot be offered. Run the tool yourself.`,
  ];
  return harmless(lines.filter(Boolean).join("\n"));
}
