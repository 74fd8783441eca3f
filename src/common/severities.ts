// SARIF's levels, and the finer scale that security scanners add, as one order.

export const FINDING_LEVELS = ["error", "warning", "note"] as const;
export type FindingLevel = (typeof FINDING_LEVELS)[number];

/** Worst first. */
export const SEVERITIES = ["critical", "high", "error", "medium", "warning", "low", "note"] as const;
export type Severity = (typeof SEVERITIES)[number];

export const RANKS: Record<Severity, number> = {
  critical: 4,
  high: 3,
  error: 3,
  medium: 2,
  warning: 2,
  low: 1,
  note: 1,
};

export const THRESHOLDS = [...SEVERITIES, "never"] as const;
export type Threshold = (typeof THRESHOLDS)[number];

export function isAtLeast(severity: Severity, threshold: Threshold): boolean {
  return threshold !== "never" && RANKS[severity] >= RANKS[threshold];
}

export function bySeverity(a: { severity: Severity }, b: { severity: Severity }): number {
  return RANKS[b.severity] - RANKS[a.severity];
}
