/** Why a comment may be folded away, by GitHub's names. */
export const HIDING_REASONS = [
  "outdated",
  "resolved",
  "duplicate",
  "off-topic",
  "low-quality",
  "spam",
  "abuse",
] as const;
export type HidingReason = (typeof HIDING_REASONS)[number];
