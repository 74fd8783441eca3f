import { firstLine, placeText } from "../../common/words.ts";
import type { FindingSummary } from "../../operations/findings/shapes.ts";
import { harmless, table } from "../terminal.ts";

export function tableOfFindings(findings: FindingSummary[]): string {
  const rows = findings.map((finding) => {
    const { number, severity, tool, rule, message } = finding;
    return [String(number), severity, placeText(finding), `${tool} ${rule.id}`, firstLine(message)].map(harmless);
  });
  return table(rows);
}
