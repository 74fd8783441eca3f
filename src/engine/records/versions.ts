// Workflow files are stored by the hash of their text, so a run keeps exactly the file it started with.

import { LruCache } from "../../common/lru-cache.ts";
import { KIB, MIB } from "../../common/sizes.ts";
import type { Db } from "../../store/database.ts";
import { type Parsed, parseUpload, parseWorkflow } from "../../workflow/parse.ts";
import type { Workflow } from "../../workflow/schema/workflow.ts";
import type { Source } from "./runs.ts";

/** Of all the workflow files in one commit. */
export const LARGEST_WORKFLOWS_BYTES: number = 8 * MIB;

export type Version = Parsed<Workflow> & { digest: string; text: string };

// Every event is offered to all of a repository's workflows, so there has to be room for the most that one may have.
const parsed = new LruCache<string, Version>(LARGEST_WORKFLOWS_BYTES * 1.5, ({ text }) => text.length + 2 * KIB);
const uploads = new LruCache<string, Workflow["jobs"]>(100);

export function digestOf(text: string): string {
  return Bun.SHA256.hash(text, "hex");
}

export function versionOf(text: string): Version {
  const digest = digestOf(text);
  return parsed.get(digest, () => ({ digest, text, ...parseWorkflow(text) }));
}

export function storeVersion(db: Db, { digest, text }: Pick<Version, "digest" | "text">): void {
  db.run(
    `INSERT INTO workflow_versions (digest, text) VALUES ($digest, $text)
     ON CONFLICT DO UPDATE SET text = $text WHERE text <> $text`,
    { digest, text },
  );
}

export function isIntact(db: Db, digest: string): boolean {
  return intactText(db, digest) !== undefined;
}

export function loadVersion(db: Db, digest: string): Version {
  return parsed.find(digest) ?? versionOf(textOf(db, digest));
}

/** The definition of each source. Uploaded jobs take everything but `jobs` from the workflow of their uploader. */
export function loadDefinitions(db: Db, sources: Source[]): (Workflow | undefined)[] {
  const definitions: (Workflow | undefined)[] = [];
  for (const { version, upload } of sources) {
    const host = upload && definitions[upload.by.source];
    if (host) definitions.push({ ...host, jobs: uploadedJobs(db, version, upload.existing) });
    else definitions.push(loadVersion(db, version).definition);
  }
  return definitions;
}

function uploadedJobs(db: Db, digest: string, existing: string[]): Workflow["jobs"] {
  const text = textOf(db, digest);
  return uploads.get([digestOf(text), ...existing].join(), () => parseUpload(text, existing).definition?.jobs ?? {});
}

/** A text that has been altered reads as a file with nothing in it, which starts nothing. */
function textOf(db: Db, digest: string): string {
  return intactText(db, digest) ?? "";
}

function intactText(db: Db, digest: string): string | undefined {
  const [text] = db.column<string>("SELECT text FROM workflow_versions WHERE digest = $digest", { digest });
  return text !== undefined && digestOf(text) === digest ? text : undefined;
}
