import { refuse } from "../../common/refusal.ts";
import { type TarEntry, writeTar } from "../../common/tar.ts";
import { DAY, isoTime } from "../../common/time.ts";
import { quote, suggest } from "../../common/words.ts";
import { TRIES } from "../../git/refs.ts";
import type { App } from "../../store/app.ts";
import { openBlob, type StoredBlob } from "../../store/blobs.ts";
import type { Content } from "../../store/content.ts";
import type { Bit, Db } from "../../store/database.ts";
import { type ListQuery, type Page, type PageRequest, selectPage } from "../../store/query.ts";
import { attemptOfJob, IS_CARRIED, type RunAttempt } from "../attempts.ts";
import { requireUnvisited } from "../shell-visits.ts";

export const ZIP = "application/zip";

const MOST_ARTIFACTS_IN_A_RUN = 10_000;

export type Artifact = StoredBlob & {
  id: number;
  repositoryId: number;
  runId: number;
  /** The attempt of the run that uploaded it. */
  attempt: number;
  jobId: number;
  name: string;
  mediaType: string;
  /** A zip that only carries the job's files, rather than a file that the job chose to keep. */
  isPacked: Bit;
  blob: string | null;
  createdAt: number;
  expiresAt: number;
};

/** The job that an artifact comes from. */
export type Uploader = { id: number; runId: number; runAttempt: number; repositoryId: number };

export type NewArtifact = { name: string; blob: StoredBlob; mediaType: string; isPacked: boolean; expiresAt?: number };

/** A name becomes a path in a tar and on a runner, so it must be one that stays inside its folder. */
export function checkArtifactPath(path: string, longest = 255): void {
  const isPlain = (segment: string): boolean => !/^\.{0,2}$|[\p{Cc}\\]/u.test(segment);
  if (path.length <= longest && path.isWellFormed() && path.split("/").every(isPlain)) return;
  const rule = `Use up to ${longest} characters, with no backslash, control character, leading "/" or "..".`;
  refuse("invalid", `${quote(path.slice(0, 80))} cannot name an artifact or its file. ${rule}`);
}

const IS_SEEN = `runId = $runId AND ${IS_CARRIED} AND (withdrawnIn IS NULL OR withdrawnIn > $attempt)`;
const IS_LATEST_SEEN = `id IN (SELECT max(id) FROM artifacts WHERE ${IS_SEEN} GROUP BY name)`;

export function artifactNamed(db: Db, place: RunAttempt, name: string): Artifact | undefined {
  const sql = `SELECT * FROM artifacts WHERE ${IS_SEEN} AND name = $name ORDER BY attempt DESC LIMIT 1`;
  return db.get(sql, { ...place, name });
}

export function requireArtifactNamed(db: Db, place: RunAttempt, name: string): Artifact {
  const found = artifactNamed(db, place, name);
  if (found) return found;
  const names = artifactsSeenBy(db, place).map((artifact) => artifact.name);
  const advice = names.length > 0 ? suggest(name, names.slice(0, 20)) : `Does the job "needs" the one that uploads it?`;
  return refuse("not_found", `This run has no artifact named ${quote(name)}. ${advice}`);
}

export function findArtifact(db: Db, repositoryId: number, id: number): Artifact {
  const sql = "SELECT * FROM artifacts WHERE id = $id AND repositoryId = $repositoryId";
  return db.get(sql, { id, repositoryId }) ?? refuse("not_found", `This repository has no artifact ${id}.`);
}

/** What the attempt's jobs can download: of each name the latest, newest first. */
export function artifactsSeenBy(db: Db, place: RunAttempt): Artifact[] {
  return db.all(`SELECT * FROM artifacts WHERE ${IS_LATEST_SEEN} ORDER BY id DESC`, place);
}

/** What the attempt uploaded, and what came with the jobs whose results or steps it kept. */
export function artifactsOfAttempt(db: Db, place: RunAttempt): Artifact[] {
  const sql = `
    SELECT id FROM jobs WHERE runId = $runId AND replacedIn <= $attempt AND runAttempt < $attempt
    EXCEPT
    SELECT carriedFrom FROM jobs JOIN steps ON jobId = jobs.id
    WHERE runId = $runId AND runAttempt <= $attempt AND (replacedIn IS NULL OR replacedIn > $attempt)`;
  const replaced = new Set(db.column<number>(sql, place));
  return artifactsSeenBy(db, place).filter(({ jobId }) => !replaced.has(jobId));
}

/** With a run's attempt, what that one's jobs can download. */
export type ArtifactFilter = { repositoryId: number; name?: string } & Partial<RunAttempt>;

const ARTIFACTS: ListQuery<Omit<ArtifactFilter, "attempt">> = {
  select: "SELECT * FROM artifacts",
  filters: { repositoryId: "repositoryId = $repositoryId", name: "name = $name", runId: IS_LATEST_SEEN },
  key: "artifacts.id",
};

export function pageOfArtifacts(db: Db, filter: ArtifactFilter, request: PageRequest): Page<Artifact> {
  // Programs take the newest artifact of a name for the project's own, so a try's is listed only with its run.
  const untried = `(SELECT ref FROM runs WHERE id = artifacts.runId) NOT GLOB '${TRIES}*'`;
  const query: typeof ARTIFACTS = { ...ARTIFACTS, where: filter.runId ? undefined : untried };
  return selectPage(db, query, filter, request);
}

/** Whether another attempt has taken the place of the job that uploaded it. Its name is then free again. */
function isSuperseded(db: Db, { jobId }: Artifact): boolean {
  return db.get("SELECT 1 FROM jobs WHERE id = $jobId AND replacedIn IS NULL", { jobId }) === undefined;
}

/** Refuses a name that is not valid, or that the run already has. */
export function requireFreeName(db: Db, place: RunAttempt, name: string): void {
  checkArtifactPath(name);
  const holder = artifactNamed(db, place, name);
  if (!holder || isSuperseded(db, holder)) return;
  const advice = "Give each upload its own name, such as one with the matrix's values in it.";
  refuse("conflict", `This run already has an artifact named ${quote(name)}. ${advice}`);
}

/** Replaces the attempt's artifact of the same name, so the caller checks first whether it may. */
export function saveArtifact(app: App, uploader: Uploader, details: NewArtifact): Artifact {
  const { db } = app;
  const { id: jobId, repositoryId } = uploader;
  const place = attemptOfJob(uploader);
  const { name, blob, mediaType, isPacked } = details;
  const longest = app.now() + app.settings.artifact_retention_days * DAY;
  const times = { createdAt: app.now(), expiresAt: Math.min(details.expiresAt ?? longest, longest) };
  return db.transaction(() => {
    requireUnvisited(db, jobId, "upload artifacts");
    db.run("DELETE FROM artifacts WHERE runId = $runId AND attempt = $attempt AND name = $name", { ...place, name });
    const [held = 0] = db.column<number>(
      "SELECT count(*) FROM artifacts WHERE runId = $runId AND attempt = $attempt",
      place,
    );
    if (held >= MOST_ARTIFACTS_IN_A_RUN) refuse("too_large", `A run may have ${MOST_ARTIFACTS_IN_A_RUN} artifacts.`);
    const row = { repositoryId, ...place, jobId, name, mediaType, isPacked, ...blob, blob: blob.sha256, ...times };
    return findArtifact(db, repositoryId, db.insert("artifacts", row));
  });
}

export function deleteArtifact(db: Db, artifact: Artifact): void {
  const { id, runId, attempt, name } = artifact;
  db.transaction(() => {
    db.run("DELETE FROM artifacts WHERE id = $id", { id });
    db.run("DELETE FROM loose_files WHERE runId = $runId AND attempt = $attempt AND artifact = $name", {
      runId,
      attempt,
      name,
    });
    // Otherwise an earlier attempt's would take its place.
    withdrawName(db, { runId, attempt }, name);
  });
}

/** A job deletes one, as `overwrite: true` does. An earlier attempt's stays on that attempt's page. */
export function withdrawArtifact(db: Db, place: RunAttempt, artifact: Artifact): void {
  if (artifact.attempt === place.attempt) deleteArtifact(db, artifact);
  else withdrawName(db, place, artifact.name);
}

function withdrawName(db: Db, place: RunAttempt, name: string): void {
  db.run(`UPDATE artifacts SET withdrawnIn = $attempt WHERE ${IS_SEEN} AND name = $name`, { ...place, name });
}

/** True from the date that was shown, whether or not the sweep has been by. */
export function isExpired(app: App, { blob, expiresAt }: Artifact): boolean {
  return blob === null || expiresAt <= app.now();
}

export function requireUnexpired(app: App, artifact: Artifact): Artifact {
  if (!isExpired(app, artifact)) return artifact;
  const date = isoTime(artifact.expiresAt).slice(0, 10);
  return refuse("gone", `The artifact ${quote(artifact.name)} expired on ${date}. Run the workflow again to make it.`);
}

export function openArtifact(app: App, artifact: Artifact): Content {
  return openBlob(app, requireUnexpired(app, artifact).sha256);
}

export function fileNameOf({ name, isPacked }: Artifact): string {
  return isPacked ? `${name}.zip` : name;
}

export function tarArtifacts(app: App, artifacts: Artifact[]): AsyncIterable<Uint8Array> {
  const taken = new Set<string>();
  const entries = artifacts.map((artifact): TarEntry => {
    // "site", which is packed, and "site.zip", which is not, would otherwise overwrite each other.
    const name = taken.has(fileNameOf(artifact)) ? `${artifact.id}-${fileNameOf(artifact)}` : fileNameOf(artifact);
    taken.add(name);
    return { name, content: openArtifact(app, artifact), modifiedAt: artifact.createdAt };
  });
  return writeTar(entries);
}

export function expireArtifacts(app: App): void {
  app.db.run("UPDATE artifacts SET blob = NULL WHERE blob IS NOT NULL AND expiresAt <= $now", { now: app.now() });
  app.db.run(
    `DELETE FROM loose_files
     WHERE (SELECT finishedAt FROM runs WHERE id = loose_files.runId) IS NOT NULL
       AND (
         SELECT blob FROM artifacts
         WHERE runId = loose_files.runId AND attempt = loose_files.attempt AND name = loose_files.artifact
       ) IS NULL`,
  );
}
