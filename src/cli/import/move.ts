// One repository's move: what its stages share, and how a failure in one leaves the others to carry on.
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { messageOf, Refusal, refuse } from "../../common/refusal.ts";
import type { ListedKind, Receipt, Records } from "../../imports/github/records.ts";
import type { BareClone } from "../../imports/github/source/copy.ts";
import type { Source } from "../../imports/source.ts";
import type { importRecords } from "../../operations/imports/all.ts";
import type { OutputOf } from "../../operations/operation.ts";
import type { RepositoryClient } from "../api-client.ts";
import type { Outcome } from "./outcome.ts";
import type { Progress } from "./progress.ts";

type Stored = Pick<OutputOf<typeof importRecords>, "missing_assets" | "taken_numbers">;

export type MoveParts = {
  source: Source;
  copy: BareClone;
  server: RepositoryClient;
  progress: Progress;
  outcome: Outcome;
  /** Whether the repository here is. */
  isPrivate: boolean;
};

export class Move {
  readonly source: Source;
  readonly copy: BareClone;
  readonly server: RepositoryClient;
  readonly progress: Progress;
  readonly outcome: Outcome;
  readonly isPrivate: boolean;

  constructor(parts: MoveParts) {
    this.source = parts.source;
    this.copy = parts.copy;
    this.server = parts.server;
    this.progress = parts.progress;
    this.outcome = parts.outcome;
    this.isPrivate = parts.isPrivate;
  }

  /** Undefined if it failed, which has then been reported. */
  stage<Result>(name: string, work: () => Promise<Result>): Promise<Result | undefined> {
    return this.outcome.attempt(name, () => this.progress.during(name, work));
  }

  /** If the server turns a batch down, it is halved until only the record at fault is left out. */
  async send<Kind extends keyof Records>(kind: Kind, items: Records[Kind][number][]): Promise<Stored> {
    const stored: Stored = { missing_assets: [], taken_numbers: [] };
    if (items.length === 0) return stored;
    try {
      const reply = await this.post<Receipt & Stored>("records", { [kind]: items });
      this.progress.advance(items.length);
      return reply;
    } catch (error) {
      if (!(error instanceof Refusal && ["invalid", "too_large", "conflict"].includes(error.code))) throw error;
      if (items.length === 1) {
        const { number, id, name, pattern } = Object(items[0]);
        this.outcome.fail(
          `Of the ${kind.replace("_", " ")}, ${number ?? id ?? name ?? pattern ?? "one"} was refused. ${error.message}`,
        );
        return stored;
      }
    }
    const half = Math.ceil(items.length / 2);
    for (const part of [items.slice(0, half), items.slice(half)]) {
      const { missing_assets, taken_numbers } = await this.send(kind, part);
      stored.missing_assets.push(...missing_assets);
      stored.taken_numbers.push(...taken_numbers);
    }
    return stored;
  }

  async post<Reply extends Receipt>(operation: string, fields: object): Promise<Reply> {
    return this.outcome.add(await this.server.post<Reply>(`/api/repos/import/${operation}`, fields));
  }

  /** What has come already, by its key at the source. */
  async marks(kind: ListedKind): Promise<Map<string, string>> {
    return new Map(await this.server.list<[string, string]>("/api/repos/import/keys", "marks", { kind }));
  }

  /** Through a file, so that its size is known and none of it is held in memory. */
  async relay(response: Response, operation: string, fields: object, size?: number): Promise<unknown> {
    const path = join(this.copy.directory, `transfer-${process.pid}`);
    await rm(path, { force: true });
    const written = await Bun.write(path, response).catch((error) => refuse("gone", messageOf(error)));
    if (size !== undefined && written !== size) refuse("gone", `${response.url.split("?")[0]} was cut short.`);
    return this.server.upload(`/api/repos/import/${operation}`, fields, Bun.file(path));
  }

  async relayFile(response: Response, operation: string, fields: object, size?: number): Promise<void> {
    this.outcome.add((await this.relay(response, operation, fields, size)) as Receipt);
  }
}
