import type { Sender } from "../accounts/actor.ts";
import { KeyedMutex } from "../common/keyed-mutex.ts";
import type { App } from "../store/app.ts";
import type { Preparation } from "../store/changes.ts";
import { gitDirectory, type Repository } from "./repositories.ts";

/** Who is making a change, and where. */
export type ChangeContext = { app: App; repository: Repository; sender: Sender };

export type PrepareContext = ChangeContext & Preparation;

const locks = new KeyedMutex();

/** Work that spans git and the database takes turns within a repository. It must not wait for the outbox. */
export function withRepositoryLock<Result>(
  app: App,
  repository: Repository,
  work: () => Promise<Result>,
): Promise<Result> {
  return locks.run(gitDirectory(app, repository), work);
}

/** Takes that lock until the change has been committed. */
export async function lockRepository({ app, repository, held }: PrepareContext): Promise<void> {
  held.use(await locks.acquire(gitDirectory(app, repository)));
}
