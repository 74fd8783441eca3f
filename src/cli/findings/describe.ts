import { firstLine, placeText } from "../../common/words.ts";
import type { FindingSummary } from "../../operations/findings/shapes.ts";
import { harmless, table } from "../terminal.ts";

export function tableOfFindings(findings: FindingSummary[]): string {
  const rows = findings.map((finding) => {
    const { number, severity, state, tool, rule, message } = finding;
    return [
      String(number),
      state === "open" ? severity : `${severity}, ${state}`,
      placeText(finding),
      `${tool} ${rule.id}`,
      firstLine(message),
    ].map(harmless);
  });
  return table(rows);
}
