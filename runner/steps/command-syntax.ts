export type WorkflowCommand = { name: string; properties: Record<string, string>; data: string };

const CURRENT_FORM = /^\s*::([^\s:]+(?::[^\s:]+)*)(?: (.*?))?::(.*)$/s;
const OLD_FORM = /^##\[([^\s\]]+)(?: ([^\]]*))?\](.*)$/s;

/** Reads `::name key=value,key=value::data`, or the older `##[name key=value;]data` anywhere in the line. */
export function parseCommand(line: string, isKnown: (name: string) => boolean): WorkflowCommand | undefined {
  const current = line.trimStart().startsWith("::") ? CURRENT_FORM.exec(line) : null;
  if (current?.[1] && isKnown(current[1])) {
    const properties = parseProperties(current[2], ",", /%(0D|0A|3A|2C|25)/g);
    return { name: current[1], properties, data: unescaped(current[3] ?? "", /%(0D|0A|25)/g) };
  }
  const start = line.indexOf("##[");
  const old = start >= 0 && line.includes("]", start) ? OLD_FORM.exec(line.slice(start)) : null;
  if (!old?.[1] || !isKnown(old[1])) return undefined;
  const escapes = /%(0D|0A|3B|5D|25)/g;
  return { name: old[1], properties: parseProperties(old[2], ";", escapes), data: unescaped(old[3] ?? "", escapes) };
}

function parseProperties(text: string | undefined, separator: string, escapes: RegExp): Record<string, string> {
  const pairs = (text ?? "").split(separator).flatMap((pair) => {
    const [, key, value] = /^([^=]+)=(.+)$/s.exec(pair) ?? [];
    return key && value ? [[key.trim().toLowerCase(), unescaped(value, escapes)]] : [];
  });
  return Object.fromEntries(pairs);
}

function unescaped(text: string, escapes: RegExp): string {
  return text.replace(escapes, (_, code: string) => String.fromCharCode(Number.parseInt(code, 16)));
}
