import { randomUUID } from "node:crypto";
import { renameSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import type { Account } from "../accounts/accounts.ts";
import { copyRefs, initBare, listRefs, setHead } from "../git/refs.ts";
import type { App } from "../store/app.ts";
import { scratchFolder } from "../store/blobs.ts";
import { copyLfsObjects } from "./lfs.ts";
import { adoptRefs } from "./refs.ts";
import { gitDirectory, insertRepository, type Repository, requireFreeName, requireRepository } from "./repositories.ts";

/** A fork is a whole repository of its own. It is copied aside first, so nobody sees or pushes to half of one. */
export async function createFork(app: App, parent: Repository, owner: Account, name: string): Promise<Repository> {
  requireFreeName(app.db, owner.name, name);
  const draft = join(scratchFolder(app), randomUUID());
  try {
    await initBare(draft);
    await copyRefs(draft, gitDirectory(app, parent));
    await setHead(draft, parent.defaultBranch);
    const refs = await listRefs(draft);

    const id = app.db.transaction(() => {
      // Read again, in case it was made private during the copy.
      const { isPrivate, description, pushedAt } = requireRepository(app.db, parent.id);
      const id = insertRepository(app, owner, { name, description, isPrivate: isPrivate === 1 });
      app.db.update("repositories", { id }, { forkOfId: parent.id, defaultBranch: parent.defaultBranch, pushedAt });
      adoptRefs(app.db, id, refs);
      copyLfsObjects(app.db, parent.id, id);
      return id;
    });
    renameSync(draft, gitDirectory(app, { id }));
    return requireRepository(app.db, id);
  } finally {
    await rm(draft, { recursive: true, force: true });
  }
}
