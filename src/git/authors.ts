import { refuse } from "../common/refusal.ts";
import { MIB } from "../common/sizes.ts";
import { duration } from "../common/time.ts";
import { gitExcerpt } from "./spawn.ts";
import { LONGEST_WALK, unlessTooSlow } from "./tree-limits.ts";

export type AuthorCount = { name: string; email: string; commits: number };

// Room for about 20,000 authors.
const LARGEST_LISTING = MIB;

/** Who wrote the history of a commit, the busiest first. */
export async function countAuthors(directory: string, commit: string): Promise<AuthorCount[]> {
  const args = ["shortlog", "--summary", "--numbered", "--email", commit, "--"];
  const listing = await unlessTooSlow((signal) => gitExcerpt(directory, args, LARGEST_LISTING, { signal }));
  if (!listing) refuse("too_large", `This history took over the limit of ${duration(LONGEST_WALK)}. Use a clone.`);
  return Array.from(
    listing.bytes.toString().matchAll(/^ *(\d+)\t([^<\n]*) <([^>\n]*)>$/gm),
    ([, commits, name = "", email = ""]) => {
      return { name, email, commits: Number(commits) };
    },
  );
}
