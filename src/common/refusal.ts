export const REFUSAL_STATUS = {
  invalid: 422,
  unauthenticated: 401,
  forbidden: 403,
  not_found: 404,
  conflict: 409,
  gone: 410,
  too_large: 413,
  upgrade_required: 426,
  rate_limited: 429,
  unavailable: 503,
  disk_full: 507,
} as const;

export type RefusalCode = keyof typeof REFUSAL_STATUS;

/** What is wrong with one field of an input. `field` is a path such as `labels.0`. */
export type FieldFault = { field: string; problem: string };

/** An expected "no", worded for the person who asked. Any other error is a fault of ours. */
export class Refusal extends Error {
  constructor(
    readonly code: RefusalCode,
    message: string,
    readonly faults?: FieldFault[],
  ) {
    super(message);
  }
}

export function refuse(code: RefusalCode, message: string): never {
  throw new Refusal(code, message);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
