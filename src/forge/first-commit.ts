import { EMPTY_TREE } from "../git/commits.ts";
import { writeCommit } from "../git/merge.ts";
import { BRANCHES } from "../git/refs.ts";
import { updateRefs } from "../git/update-refs.ts";
import { writeTreeWith } from "../git/write-objects.ts";
import type { App } from "../store/app.ts";
import { personFor } from "./commit-person.ts";
import { adoptRefs } from "./refs.ts";

/** Commits a README to the draft of a repository. What it returns records the branch, once the repository has an id. */
export async function prepareReadme(
  app: App,
  directory: string,
  { name, description, author }: { name: string; description?: string; author: string },
): Promise<(repositoryId: number) => void> {
  const content = Buffer.from(description ? `# ${name}\n\n${description}\n` : `# ${name}\n`);
  const tree = (await writeTreeWith(directory, EMPTY_TREE, { path: "README.md", mode: "100644", content })) as string;
  const person = personFor(app, author);
  const sha = await writeCommit(directory, {
    tree,
    parents: [],
    message: "Initial commit",
    author: person,
    committer: person,
  });
  const refs: [string, string][] = [[`${BRANCHES}main`, sha]];
  await updateRefs(directory, refs);
  return (id) => {
    adoptRefs(app.db, id, refs);
    app.db.update("repositories", { id }, { pushedAt: app.now() });
  };
}
