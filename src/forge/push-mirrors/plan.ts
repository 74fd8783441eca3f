// What to send to a push mirror. Whatever somebody has done on the other side is left as it is. No I/O.
import type { RefPush } from "../../git/push-remote.ts";

type Refs = Map<string, string>;

/** `agreed` is where each ref was when it was last the same on both sides. */
export function planPush(ours: Refs, theirs: Refs, agreed: Refs): RefPush[] {
  const updates = [...ours].flatMap(([ref, sha]): RefPush[] => {
    const there = theirs.get(ref);
    if (there === sha) return [];
    return [{ ref, sha, lease: there !== undefined && there === agreed.get(ref) ? there : undefined }];
  });
  const deletions = [...agreed].filter(([ref, sha]) => !ours.has(ref) && theirs.get(ref) === sha);
  // Deletions come first, so that a branch "a" is gone before "a/b" is created.
  return [...deletions.map(([ref, lease]) => ({ ref, lease })), ...updates];
}
