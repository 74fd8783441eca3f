// Which of the machine's user ids a sandbox's users really are. None of them is root, or owns a file of the system.
import { existsSync, readFileSync } from "node:fs";
import { findProgram, IS_ROOT, runProgram } from "../machine/programs.ts";
import { holdUserNamespace, type IdRange } from "./user-namespace.ts";

/** As on GitHub's machines. */
export const JOB_USER = { name: "runner", id: 1001 };

const NOBODY = 65_534;
const FULL_RANGE = 65_536;
const SMALLEST_RANGE = 4096;
// Above the ranges that useradd, LXD and systemd hand out.
const FIRST_ID_UNDER_ROOT = 0x7100_0000;

/**
 * The runner builds a sandbox as its owner: root, or for an ordinary user the root of a namespace that holds the user's
 * subordinate ids. Every id here is as the owner sees it, and serves for both users and groups.
 */
export type SandboxIds = {
  ranges: IdRange[];
  /** An id that owns nothing. Through it, a job reads only what anybody may. */
  stranger: number;
  /** Goes in front of a command that is to run as the owner. */
  asOwner: string[];
  /** The owner is root of the whole machine, and not only of a namespace. */
  isMachineRoot: boolean;
};

/** Throws with what is missing, and how to get it. */
export function findSandboxIds(): Promise<SandboxIds> {
  return IS_ROOT ? Promise.try(idsUnderRoot) : idsUnderOrdinaryUser();
}

export function ownersId({ ranges }: Pick<SandboxIds, "ranges">, id: number): number {
  const range = ranges.find(({ inside, count }) => id >= inside && id < inside + count);
  if (!range) throw new Error(`The sandbox has no id ${id}.`);
  return range.outside + id - range.inside;
}

function idsUnderRoot(): SandboxIds {
  const [, , count = 0] = readFileSync("/proc/self/uid_map", "utf8").trim().split(/\s+/).map(Number);
  if (count < FULL_RANGE - 1)
    throw new Error(`Its user namespace has too few ids: ${count}, where ${FULL_RANGE} are needed.`);
  const isMachineRoot = count > FIRST_ID_UNDER_ROOT + FULL_RANGE;
  // In an unprivileged container there are only its own ids, of which the upper half is as a rule unused.
  const [first, size] = isMachineRoot ? [FIRST_ID_UNDER_ROOT, FULL_RANGE + 1] : [FULL_RANGE / 2, FULL_RANGE / 2 - 2];
  return { ...layOut(first, size), asOwner: [], isMachineRoot };
}

/** The job's user is the runner's own, so that each can read what the other writes in the job's folders. */
async function idsUnderOrdinaryUser(): Promise<SandboxIds> {
  if (!findProgram("newuidmap") || !findProgram("newgidmap")) {
    throw new Error("newuidmap is missing. Install the package uidmap (on Fedora, shadow-utils).");
  }
  const name = await runProgram(["id", "-un"]).catch(() => String(process.getuid?.()));
  const users = subordinateRange("/etc/subuid", name);
  const groups = subordinateRange("/etc/subgid", name);
  const count = Math.min(users.count, groups.count, FULL_RANGE);
  const namespace = await holdUserNamespace(async (pid) => {
    const words = (own = 0, first = 0): string[] => [pid, 0, own, 1, 1, first, count].map(String);
    await runProgram(["newuidmap", ...words(process.getuid?.(), users.first)]);
    await runProgram(["newgidmap", ...words(process.getgid?.(), groups.first)]);
  });
  const asOwner = ["nsenter", `--user=${namespace}`, "--preserve-credentials"];
  return { ...layOut(1, count, 0), asOwner, isMachineRoot: false };
}

function subordinateRange(file: string, name: string): { first: number; count: number } {
  const lines = existsSync(file) ? readFileSync(file, "utf8").split("\n") : [];
  const ranges = lines
    .map((line) => line.split(":"))
    .filter(([owner]) => owner === name || owner === String(process.getuid?.()))
    .map(([, first, count]) => ({ first: Number(first), count: Number(count) }));
  const [largest] = ranges.sort((a, b) => b.count - a.count);
  if (largest && largest.count >= SMALLEST_RANGE) return largest;
  const command = `usermod --add-subuids 200000-265535 --add-subgids 200000-265535 ${name}`;
  throw new Error(`${name} has no range of ids in ${file}. As root, give it one that nobody else has: ${command}`);
}

/**
 * Ids from 0 up, as far as the range goes, and always `nobody`, whom apt needs. Without a `userId` from elsewhere, the job's
 * user has its place in the range, and the last id is kept for the stranger.
 */
function layOut(first: number, size: number, userId?: number): Pick<SandboxIds, "ranges" | "stranger"> {
  const usersPlace = first + JOB_USER.id;
  const usable = userId === undefined ? size - 1 : size;
  const end = usable > NOBODY ? usable : usable - 1;
  const after = JOB_USER.id + 1;
  const ranges = [
    { inside: 0, outside: first, count: JOB_USER.id },
    { inside: JOB_USER.id, outside: userId ?? usersPlace, count: 1 },
    { inside: after, outside: first + after, count: end - after },
    ...(end > NOBODY ? [] : [{ inside: NOBODY, outside: first + end, count: 1 }]),
  ];
  return { ranges, stranger: userId === undefined ? first + usable : usersPlace };
}

/** The same ids, but with root and the job's user changing places. As an idmap, it gives root's files to that user. */
export function withRootAsUser(ranges: IdRange[]): IdRange[] {
  const [low, user, ...rest] = ranges as [IdRange, IdRange, ...IdRange[]];
  return [
    { inside: 0, outside: user.outside, count: 1 },
    { inside: 1, outside: low.outside + 1, count: low.count - 1 },
    { inside: user.inside, outside: low.outside, count: 1 },
    ...rest,
  ];
}
