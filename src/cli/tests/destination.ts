// Where test results go, and where a split is asked for.
import type { Client } from "../../../runner/client.ts";
import type { ReceiptSummary } from "../../operations/test-results/shapes.ts";
import type { Share, SplitRequest } from "../../test-results/split.ts";
import { type Connection, RepositoryClient } from "../api-client.ts";
import {
  askGit,
  callFromJob,
  currentAttempt,
  currentRun,
  findJobClient,
  findSubject,
  type Subject,
} from "../client/destination.ts";

type Keyed = { key?: string; [field: string]: unknown };
type Skipped = { tests: { scope: string; name: string }[] };

export type Destination = {
  ingest: (fields: Keyed) => Promise<ReceiptSummary>;
  split: (request: SplitRequest) => Promise<Share>;
  skipped: (suite: string) => Promise<Skipped["tests"]>;
};

export function defaultSuite(): string {
  return process.env.GITHUB_JOB || "tests";
}

/** Without a key, the same report from the same attempt is a resend, and anything else is new. */
function withKey(fields: Keyed): Keyed {
  const identity = JSON.stringify([currentRun(), currentAttempt(), fields]);
  return { ...fields, key: fields.key ?? Bun.SHA256.hash(identity, "hex") };
}

export async function connect(options: Connection & Subject): Promise<Destination> {
  const job = await findJobClient(options);
  if (job) return fromJob(job);
  return throughApi(await RepositoryClient.connect(options), options);
}

function fromJob(client: Client): Destination {
  const call = <Reply>(route: string, message: object): Promise<Reply> =>
    callFromJob(client, `tests/${route}`, message);
  return {
    ingest: (fields) => call("ingest", withKey(fields)),
    split: (request) => call("split", request),
    skipped: async (suite) => (await call<Skipped>("skipped", { suite })).tests,
  };
}

function throughApi(client: RepositoryClient, given: Subject): Destination {
  return {
    async ingest(fields) {
      const { sha, branch } = await findSubject({ sha: given.sha, branch: given.branch });
      return client.post("/api/repos/tests/ingest", withKey({ ...fields, sha, branch, pull: given.pull }));
    },
    async split(request) {
      const key = request.key ?? currentRun() ?? (await askGit("rev-parse", "HEAD"));
      return client.post("/api/repos/tests/split", { ...request, key });
    },
    skipped: async (suite) => (await client.get<Skipped>("/api/repos/tests/skipped", { suite })).tests,
  };
}
