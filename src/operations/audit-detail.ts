// Some hosts take a token as a mirror's `username`.
const SENSITIVE_FIELD = /value|username|password|secret|token|code|url/i;

/** The short, plain fields of an input. What is structured, long or possibly secret stays out of the audit log. */
export function auditDetail(input: object, safe: string[] = []): Record<string, unknown> {
  const isPlain = ([name, value]: [string, unknown]): boolean => {
    const isShort = [value].flat().every((item) => typeof item !== "object") && String(value).length <= 200;
    const maybeSecret = typeof value !== "number" && SENSITIVE_FIELD.test(name) && !safe.includes(name);
    return isShort && !maybeSecret;
  };
  return Object.fromEntries(Object.entries(input).filter(isPlain));
}
