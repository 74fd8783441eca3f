// Which stored test a case is. Cases of one scope and name are namesakes, told apart by their group and their file.

import { type KnownPaths, tidyPath } from "../forge/reported-paths.ts";
import type { Db } from "../store/database.ts";
import type { Gathered } from "./gather.ts";
import type { TestRun } from "./runs.ts";
import type { Test } from "./tests.ts";

type Stored = Omit<Test, "suite">;

export type Identified = { execution: Gathered; test: Stored; isMuted: boolean };

/** One test's executions in a report, which differ by their tags. */
type Reported = { executions: Gathered[]; groupName: string | null; definedIn: string | null; test?: Stored };

/** node:test gives every case this class name, so a namesake may well be in another shard's report. */
const SCOPE_OF_EVERYTHING = "test";
const NOT_QUARANTINED = { state: "enabled", reason: null, reviewOn: null, isStateInherited: 0 } as const;

export function groupNamesakes(executions: Gathered[]): Iterable<Gathered[]> {
  return Map.groupBy(executions, ({ scope, name }) => `${scope}\0${name}`).values();
}

/** Creates the tests that are new. A fork's report changes none that exists. */
export function identify(db: Db, run: TestRun, namesakes: Gathered[], paths: KnownPaths): Identified[] {
  const { scope, name } = namesakes[0] as Gathered;
  const key = { suiteId: run.suiteId, scope, name };
  const sql = "SELECT * FROM tests WHERE suiteId = $suiteId AND scope = $scope AND name = $name ORDER BY id";
  const stored = db.all<Stored>(sql, key);
  const reported = tellApart(namesakes, paths);
  pair(db, reported, stored, paths);

  const found = reported.flatMap(({ executions, groupName, definedIn, test: known }) => {
    const test = known ?? insertTest(db, { ...key, groupName, definedIn, firstRunId: run.id });
    if (!known) stored.push(test);
    else if (run.isTrusted) updatePlace(db, known, groupName, definedIn);
    return executions.map((execution) => ({ execution, test }));
  });

  const holder = stored.find(isInDoubt);
  const heir = holder && findHeir(db, holder, found, stored.length);
  if (holder && heir?.isCertain && run.isTrusted) handOverState(db, holder, heir.test);
  return found.map(({ execution, test }) => {
    const hasMute = test === heir?.test || (test !== holder && test.state !== "enabled");
    return { execution, test, isMuted: hasMute && !mayBeAnothersFailure(db, test, execution) };
  });
}

/** Cases that nothing tells apart may be different tests, so their mute is only for the failure that it was set for. */
function mayBeAnothersFailure(db: Db, test: Stored, { cases, scope, group, defined_in, messages }: Gathered): boolean {
  const isAmbiguous = cases > 1 || (scope === SCOPE_OF_EVERYTHING && !group && !defined_in);
  const failure = isAmbiguous && messages.length > 0 ? failureBehindState(db, test) : undefined;
  return failure !== undefined && messages.some((message) => withoutNumbers(message) !== withoutNumbers(failure));
}

function tellApart(namesakes: Gathered[], paths: KnownPaths): Reported[] {
  const byPlace = Map.groupBy(namesakes, ({ group, defined_in }) => JSON.stringify([group, defined_in]));
  return [...byPlace.values()].map((executions) => {
    const { group = null, defined_in: file } = executions[0] as Gathered;
    return { executions, groupName: group, definedIn: file ? (paths.find(file) ?? tidyPath(file)) : null };
  });
}

/** Gives each stored test to at most one reported test, by the surest rule first. */
function pair(db: Db, reported: Reported[], stored: Stored[], paths: KnownPaths): void {
  const free = new Set(stored);
  const pairBy = (
    placeOf: (each: Reported | Stored) => string,
    fits: (one: Reported, test: Stored) => boolean,
  ): void => {
    const byPlace = Map.groupBy(free, placeOf);
    for (const one of reported.filter(({ test }) => !test)) {
      const candidates = byPlace.get(placeOf(one)) ?? [];
      const index = candidates.findIndex((test) => fits(one, test));
      if (index < 0) continue;
      one.test = candidates.splice(index, 1)[0] as Stored;
      free.delete(one.test);
    }
  };
  pairBy(
    ({ groupName, definedIn }) => JSON.stringify([groupName, definedIn]),
    () => true,
  );
  // A file that the commit does not have has been moved, or was named as another machine saw it.
  pairBy(
    ({ groupName }) => JSON.stringify(groupName),
    (one, { definedIn }) => !one.definedIn || !definedIn || paths.find(definedIn) !== definedIn,
  );

  const unpaired = reported.filter(({ test }) => !test);
  const [first] = unpaired;
  const ungrouped = [...free].find(({ groupName }) => groupName === null);
  if (!first) return;
  if (ungrouped) {
    const failure = unpaired.length > 1 ? failureBehindState(db, ungrouped) : undefined;
    const alike = unpaired.find(({ executions }) => executions.some((each) => failsLike(each, failure)));
    (alike ?? first).test = ungrouped;
  } else if (first.groupName === null && stored.length === 1) first.test = [...free][0];
}

function insertTest(db: Db, row: Partial<Stored>): Stored {
  return db.get("SELECT * FROM tests WHERE id = $id", { id: db.insert("tests", row) }) as Stored;
}

function updatePlace(db: Db, test: Stored, groupName: string | null, definedIn: string | null): void {
  const place = { groupName: groupName ?? test.groupName, definedIn: definedIn ?? test.definedIn };
  if (place.groupName === test.groupName && place.definedIn === test.definedIn) return;
  const changes = { ...place, isStateInherited: isInDoubt(test) };
  db.update("tests", { id: test.id }, changes);
  Object.assign(test, changes);
}

/** It was muted by its scope and name alone. */
function isInDoubt({ state, groupName, isStateInherited }: Stored): 0 | 1 {
  return state !== "enabled" && (groupName === null || isStateInherited) ? 1 : 0;
}

type Heir = { test: Stored; isCertain: boolean };

/** Of several namesakes, such a mute is for the one that fails as the muted test did. Any other's failure counts. */
function findHeir(db: Db, holder: Stored, found: Omit<Identified, "isMuted">[], namesakes: number): Heir | undefined {
  const failures = found.filter(({ execution }) => execution.result === "failed");
  if (failures.length === 0) return undefined;
  if (found.every(({ execution }) => execution.group === undefined)) return { test: holder, isCertain: false };
  const failure = failureBehindState(db, holder);
  const alike = failures.filter(({ execution }) => failsLike(execution, failure));
  const heir = alike.find(({ test }) => test === holder) ?? alike.find(({ test }) => test.state === "enabled");
  if (heir) return { test: heir.test, isCertain: true };
  const mayBeAnother = namesakes > 1 || (holder.scope === SCOPE_OF_EVERYTHING && failure !== undefined);
  return mayBeAnother ? undefined : { test: holder, isCertain: false };
}

/** The message of its last failure before it was muted. */
function failureBehindState(db: Db, { id, suiteId, firstRunId, setAt }: Stored): string | undefined {
  return db.column<string>(
    `SELECT message FROM test_runs runs CROSS JOIN test_failures ON runId = runs.id AND testId = $id
     WHERE suiteId = $suiteId AND runs.id >= $firstRunId AND isTrusted AND createdAt <= coalesce($setAt, createdAt)
     ORDER BY runs.id DESC LIMIT 1`,
    { id, suiteId, firstRunId, setAt },
  )[0];
}

function failsLike({ result, message = "" }: Gathered, failure: string | undefined): boolean {
  return result === "failed" && failure !== undefined && withoutNumbers(message) === withoutNumbers(failure);
}

/** Times, ports and addresses differ from one failure to the next. */
function withoutNumbers(text: string): string {
  return text.replace(/0x[\da-f]+|\d+/gi, "0");
}

function handOverState(db: Db, holder: Stored, heir: Stored): void {
  const { state, reason, reviewOn, setBy, setAt } = holder;
  db.update("tests", { id: holder.id }, NOT_QUARANTINED);
  db.update("tests", { id: heir.id }, { state, reason, reviewOn, setBy, setAt, isStateInherited: 0 });
}
