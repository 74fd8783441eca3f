// What a tool found, in our own terms, on its way from a report to the database.
import type { FindingLevel, Severity } from "../../common/severities.ts";
import type { Bit } from "../../store/database.ts";
import type { Edit } from "../fixes/edits.ts";

/** `name` is the tool's id for it, such as `F401`. `help` is Markdown. */
export type ScannedRule = {
  name: string;
  title: string | null;
  help: string | null;
  helpUrl: string | null;
  tags: string[];
};

export type FlowStep = { path: string; line: number | null; message: string };

/** Two results with one exact key are the same finding. With one loose key they are, if nothing fits better. */
export type Keys = { exactKey: number; looseKey: number };

export type FindingLocation = {
  /** Empty for a result that names no file. */
  path: string;
  isInTree: Bit;
  line: number | null;
  endLine: number | null;
  startColumn: number | null;
  endColumn: number | null;
};

export type ScannedResult = Keys &
  FindingLocation & {
    /** Its index among the scan's rules. */
    rule: number;
    level: FindingLevel;
    severity: Severity;
    message: string;
    flows?: FlowStep[][];
    fix?: { description: string | null; edits: Edit[] };
  };

export type ScanHeading = {
  tool: string;
  toolVersion: string | null;
  toolGuid: string | null;
  /** Empty if the report gives none. */
  category: string;
  /** Results that the code or the tool's settings excuse. */
  suppressed: number;
  warning: string | null;
};

export type Scan = ScanHeading & { rules: ScannedRule[]; results: ScannedResult[] };

/** The first 48 bits of a hash, which SQLite keeps in six bytes. */
export function keyOf(...parts: unknown[]): number {
  return Bun.CryptoHasher.hash("sha256", JSON.stringify(parts)).readIntBE(0, 6);
}
