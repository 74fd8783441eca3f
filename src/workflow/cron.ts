import { quote } from "../common/words.ts";

const FIELDS = [
  { name: "minute", lowest: 0, highest: 59 },
  { name: "hour", lowest: 0, highest: 23 },
  { name: "day of the month", lowest: 1, highest: 31 },
  { name: "month", lowest: 1, highest: 12 },
  { name: "day of the week", lowest: 0, highest: 7 },
];
const FORM = 'Write minute, hour, day of the month, month and day of the week, as in "30 5 * * 1-5".';

/** The first time after `after` at which the schedule fires, or null if it never does. */
export function nextOccurrence(cron: string, after: number, timezone = "UTC"): number | null {
  return Bun.cron.parse(cron, after, { tz: timezone })?.getTime() ?? null;
}

export function whyNotCron(cron: string): [message: string, fix: string] | undefined {
  const parts = cron.trim().split(/\s+/);
  if (parts.length !== FIELDS.length) return [`the schedule ${quote(cron)} does not have five fields`, FORM];

  for (const [index, { name, lowest, highest }] of FIELDS.entries()) {
    const numbers = parts[index]?.replace(/\/\d+/g, "").match(/\d+/g) ?? [];
    const outside = numbers.find((number) => Number(number) < lowest || Number(number) > highest);
    if (outside) return [`${outside} is not a valid ${name}`, `Use a number from ${lowest} to ${highest}.`];
  }
  try {
    if (nextOccurrence(cron, 0) !== null) return undefined;
    return [`the schedule ${quote(cron)} never fires`, "Choose a day that the month has."];
  } catch {
    return [`${quote(cron)} is not a cron schedule`, FORM];
  }
}

export function whyNotTimezone(timezone: string): [message: string, fix: string] | undefined {
  try {
    new Intl.DateTimeFormat("en", { timeZone: timezone });
    return undefined;
  } catch {
    return [`${quote(timezone)} is not a time zone`, 'Use an IANA name, such as "Europe/Berlin".'];
  }
}
