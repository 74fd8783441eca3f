// The server's own log, on standard error: a line of JSON for each entry, or plain text on a terminal.

export const LOG_LEVELS = ["error", "info", "debug"] as const;
export type LogLevel = (typeof LOG_LEVELS)[number];

type Fields = Record<string, string | number | undefined>;

/** What we log holds no secret, but another program's error may quote what it was given. */
const CREDENTIALS: [RegExp, string][] = [
  [/(?<=:\/\/)[^\s/]+@/g, "…@"],
  [/(?<=:\/\/[^\s?]{1,2000}\?)[^\s"']+/g, "…"],
  [/(?<=\b(?:bearer|basic) )[\w.~+/=-]{8,}/gi, "…"],
  [/(?<=\b(?:ghs_)?rv[a-z]_)[\w.-]+|(?<=\beyJ)[\w-]+\.[\w.-]+/g, "…"],
];

let mostDetail: LogLevel = "info";

export function setLogLevel(level: LogLevel): void {
  mostDetail = level;
}

export function isLogged(level: LogLevel): boolean {
  return LOG_LEVELS.indexOf(level) <= LOG_LEVELS.indexOf(mostDetail);
}

export function withoutCredentials(text: string): string {
  return CREDENTIALS.reduce((rest, [pattern, mark]) => rest.replace(pattern, mark), text);
}

export function log(level: LogLevel, message: string, fields: Fields = {}): void {
  if (!isLogged(level)) return;
  const entries = Object.entries({ time: new Date().toISOString(), level, message, ...fields }).map(([name, value]) => {
    return [name, typeof value === "string" ? withoutCredentials(value) : value] as const;
  });
  const inWords = entries.map(([name, value]) => (name in fields ? `${name}=${value}` : value));
  console.error(process.stderr.isTTY ? inWords.join(" ") : JSON.stringify(Object.fromEntries(entries)));
}

/** Records a fault that no caller is there to hear about. */
export function logFault(doing: string, error: unknown): void {
  log("error", `error while ${doing}`, {
    error: error instanceof Error ? (error.stack ?? error.message) : String(error),
  });
}
