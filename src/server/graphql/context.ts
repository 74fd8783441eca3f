// How a resolver gets anything: by calling an operation or a query as the request's caller. It reads no row itself.
import { MarkdownAllowance } from "../../../views/markdown/allowance.ts";
import type { Actor } from "../../accounts/actor.ts";
import { KeyedMutex } from "../../common/keyed-mutex.ts";
import type { Repository } from "../../forge/repositories.ts";
import type { BatchQuery, OpenBatchQuery } from "../../operations/batch-query.ts";
import type { Callable, RepositoryName } from "../../operations/operation.ts";
import type { App } from "../../store/app.ts";
import { abandoned, Budget } from "./budget.ts";

type Batch = { keys: unknown[]; answers: Promise<Map<unknown, unknown>> };

/** What one query has been asked in one repository. `open` is the batch that has yet to start. */
type Loader = { asked: Map<unknown, Promise<unknown>>; open?: Batch };

export class GraphQLContext {
  readonly budget = new Budget();
  readonly markdown = new MarkdownAllowance();
  readonly #turns = new KeyedMutex();
  readonly #loaders = new Map<Callable, Map<number | undefined, Loader>>();

  constructor(
    readonly app: App,
    readonly actor: Actor,
    /** How many nodes the query can ask for. */
    readonly nodeCount: number,
  ) {}

  call<Output, Input>(
    operation: Callable<Output, Input>,
    repository: Repository,
    input: NoInfer<Omit<Input, keyof RepositoryName>>,
  ): Promise<Output> {
    return this.#inTurn(() => operation.forward(this.app, this.actor, { ...input, ...nameOf(repository) }));
  }

  /** For an operation that is not on one repository. */
  callOpen<Output, Input>(operation: Callable<Output, Input>, input: NoInfer<Input>): Promise<Output> {
    return this.#inTurn(() => operation.call(this.app, this.actor, input));
  }

  /** The keys that are asked for before the query's turn comes go in one call, and each is asked for once. */
  load<Key, Value>(
    query: BatchQuery<Key, Value>,
    repository: Repository,
    key: NoInfer<Key>,
  ): Promise<Value | undefined> {
    return this.#load(query, repository, key) as Promise<Value | undefined>;
  }

  loadOpen<Key, Value>(query: OpenBatchQuery<Key, Value>, key: NoInfer<Key>): Promise<Value | undefined> {
    return this.#load(query, undefined, key) as Promise<Value | undefined>;
  }

  /** After a change, when what has been loaded may no longer be so. */
  forget(): void {
    this.#loaders.clear();
    this.budget.restartClock();
  }

  #load(query: Callable<Map<unknown, unknown>>, repository: Repository | undefined, key: unknown): Promise<unknown> {
    const ofQuery = this.#loaders.getOrInsertComputed(query, () => new Map());
    const loader = ofQuery.getOrInsertComputed(repository?.id, () => ({ asked: new Map() }));
    return loader.asked.getOrInsertComputed(key, () => {
      if (!loader.open) {
        const keys: unknown[] = [];
        const answers = this.#inTurn(() => {
          loader.open = undefined;
          return query.forward(this.app, this.actor, { keys, ...(repository && nameOf(repository)) });
        });
        loader.open = { keys, answers };
      }
      loader.open.keys.push(key);
      return loader.open.answers.then((answers) => {
        const answer = answers.get(key);
        if (answer instanceof Error) throw answer;
        return answer;
      });
    });
  }

  /** One at a time, so that a request has few git processes, and other requests are served in between. */
  #inTurn<Result>(task: () => Promise<Result>): Promise<Result> {
    return this.#turns.run(0, async () => {
      await new Promise(setImmediate);
      this.budget.checkTime();
      return this.budget.isSpent ? abandoned() : task();
    });
  }
}

function nameOf({ owner, name }: Repository): RepositoryName {
  return { owner, repo: name };
}
