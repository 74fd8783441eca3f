// The file finder: paths that have the typed letters in order, the likeliest first.
import { Pacer } from "../../common/pacing.ts";

type Candidate = { path: string; rank: number };

export async function bestPaths(
  files: { path: string }[],
  typed: string,
  limit: number,
): Promise<{ paths: string[]; total: number }> {
  const wanted = typed.toLowerCase().replace(/\s/g, "");
  if (!wanted) return { paths: files.slice(0, limit).map(({ path }) => path), total: files.length };

  const pacer = new Pacer();
  let best: Candidate[] = [];
  let total = 0;
  for (const { path } of files) {
    if (pacer.isDue) await pacer.pause();
    const rank = rankOf(path.toLowerCase(), wanted);
    if (rank === undefined) continue;
    total++;
    best.push({ path, rank });
    if (best.length > 4 * limit) best = firstOf(best, limit);
  }
  return { paths: firstOf(best, limit).map(({ path }) => path), total };
}

function firstOf(candidates: Candidate[], limit: number): Candidate[] {
  return candidates.sort((one, other) => one.rank - other.rank || one.path.length - other.path.length).slice(0, limit);
}

/** Lower is better. */
function rankOf(path: string, wanted: string): number | undefined {
  if (!hasInOrder(path, wanted)) return undefined;
  const name = path.slice(path.lastIndexOf("/") + 1);
  if (name === wanted || path === wanted) return 0;
  if (name.startsWith(wanted)) return 1;
  if (name.includes(wanted)) return 2;
  if (path.includes(wanted)) return 3;
  return hasInOrder(name, wanted) ? 4 : 5;
}

function hasInOrder(text: string, letters: string): boolean {
  let position = 0;
  for (const letter of letters) {
    position = text.indexOf(letter, position) + 1;
    if (position === 0) return false;
  }
  return true;
}
