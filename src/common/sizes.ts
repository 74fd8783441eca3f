export const KIB = 1024;
export const MIB = 1024 * KIB;
export const GIB = 1024 * MIB;

const UNITS = ["B", "KiB", "MiB", "GiB", "TiB"];

/** `512 B`, `1.5 MiB`, `10 GiB` */
export function byteSize(bytes: number): string {
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), UNITS.length - 1);
  return `${Number((bytes / KIB ** power).toFixed(1))} ${UNITS[power]}`;
}

/** Reads `500M`, `1.5 GiB` or a number of bytes. Every unit is a power of 1,024. */
export function parseByteSize(text: string): number | undefined {
  const [, amount, unit = "B"] = /^(\d+(?:\.\d+)?) ?(?:([KMGT])i?)?B?$/i.exec(text.trim()) ?? [];
  const power = UNITS.findIndex((name) => name.startsWith(unit.toUpperCase()));
  return amount === undefined ? undefined : Math.round(Number(amount) * KIB ** power);
}
