import { MIB } from "../../common/sizes.ts";

export const LARGEST_UPLOAD_BYTES = 32 * MIB;
/** Once it is unpacked. */
export const LARGEST_SARIF_BYTES = 128 * MIB;
/** Apart from its results. */
export const MOST_SARIF_VALUES = 2_000_000;
export const MOST_RESULTS = 25_000;
export const MOST_ANALYSES_IN_AN_UPLOAD = 20;

/** Between the files of one upload, as in a JSON text sequence (RFC 7464). */
export const FILE_SEPARATOR = "\x1e";
