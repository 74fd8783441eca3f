// docs/limits.md states these.
import { MIB } from "../common/sizes.ts";

export const LARGEST_COVERAGE_BYTES = 32 * MIB;
export const MOST_REPORTS_OF_A_COMMIT = 1000;

export const MOST_FILES = 100_000;
/** Of a report, counting the unmeasured lines between the measured ones. */
export const MOST_LINES = 10_000_000;

/** These two are of one source file. */
export const HIGHEST_LINE = 1_000_000;
export const MOST_PARTIAL_LINES = 20_000;
