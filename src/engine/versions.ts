// Workflow files are stored by the hash of their text, so a run keeps exactly the file it started with.
import { Recent } from "../common/recent.ts";
import { refuse } from "../common/refusal.ts";
import type { Db } from "../store/database.ts";
import { type Parsed, parseWorkflow } from "../workflow/parse.ts";
import type { Workflow } from "../workflow/schema/workflow.ts";

export type Version = Parsed<Workflow> & { digest: string; text: string };

const parsed = new Recent<string, Version>(200);

export function versionOf(text: string): Version {
  const digest = Bun.SHA256.hash(text, "hex");
  return parsed.get(digest, () => ({ digest, text, ...parseWorkflow(text) }));
}

export function storeVersion(db: Db, { digest, text }: Version): void {
  db.run("INSERT OR IGNORE INTO workflow_versions (digest, text) VALUES ($digest, $text)", { digest, text });
}

export function loadVersion(db: Db, digest: string): Version {
  return parsed.get(digest, () => {
    const [text] = db.column<string>("SELECT text FROM workflow_versions WHERE digest = $digest", { digest });
    return versionOf(text ?? refuse("not_found", `The workflow version ${digest} is missing.`));
  });
}
