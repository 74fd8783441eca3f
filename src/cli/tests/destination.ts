// Where results go: inside a job to its own server, with its own credential, and elsewhere to the public API.
import { Client, ServerRefusal } from "../../../runner/client.ts";
import { findHelperAccess } from "../../../runner/job/helpers.ts";
import { refuse } from "../../common/refusal.ts";
import { MINUTE } from "../../common/time.ts";
import { tryGit } from "../../git/spawn.ts";
import type { ReceiptSummary } from "../../operations/test-results/shapes.ts";
import type { Share, SplitRequest } from "../../test-results/split.ts";
import { type Connection, RepositoryClient } from "../api-client.ts";

export type Subject = { sha?: string; branch?: string; pull?: number };
type Keyed = { key?: string; [field: string]: unknown };
type Skipped = { tests: { scope: string; name: string }[] };

export type Destination = {
  ingest: (fields: Keyed) => Promise<ReceiptSummary>;
  split: (request: SplitRequest) => Promise<Share>;
  skipped: (suite: string) => Promise<Skipped["tests"]>;
};

// In GitHub Actions, Buildkite, GitLab, CircleCI and Jenkins.
const BRANCH = [
  "GITHUB_HEAD_REF",
  "GITHUB_REF_NAME",
  "BUILDKITE_BRANCH",
  "CI_COMMIT_REF_NAME",
  "CIRCLE_BRANCH",
  "BRANCH_NAME",
];
const RUN = ["GITHUB_RUN_ID", "BUILDKITE_BUILD_ID", "CI_PIPELINE_ID", "CIRCLE_WORKFLOW_WORKSPACE_ID", "BUILD_TAG"];
const ATTEMPT = ["GITHUB_RUN_ATTEMPT", "BUILDKITE_JOB_ID", "CI_JOB_ID", "CIRCLE_BUILD_NUM"];

function firstSet(names: string[]): string | undefined {
  return names.map((name) => process.env[name]).find(Boolean);
}

export function defaultSuite(): string {
  return process.env.GITHUB_JOB || "tests";
}

/** Without a key, the same report from the same attempt is a resend, and anything else is new. */
function withKey(fields: Keyed): Keyed {
  const identity = JSON.stringify([firstSet(RUN), firstSet(ATTEMPT), fields]);
  return { ...fields, key: fields.key ?? Bun.SHA256.hash(identity, "hex") };
}

export async function connect(options: Connection & Subject): Promise<Destination> {
  const access = options.url ? undefined : await findHelperAccess();
  if (access) return fromJob(new Client(access.url, access.credential));
  return throughApi(await RepositoryClient.connect(options), options);
}

function fromJob(client: Client): Destination {
  const call = <Reply>(route: string, message: object): Promise<Reply> => {
    return client.call<Reply>(`tests/${route}`, message, { signal: AbortSignal.timeout(5 * MINUTE) }).catch((error) => {
      return refuse("conflict", error instanceof ServerRefusal ? error.message : `Cannot reach ${client.url}.`);
    });
  };
  return {
    ingest: (fields) => call("ingest", withKey(fields)),
    split: (request) => call("split", request),
    skipped: async (suite) => (await call<Skipped>("skipped", { suite })).tests,
  };
}

function throughApi(client: RepositoryClient, given: Subject): Destination {
  return {
    async ingest(fields) {
      const sha = given.sha ?? (await askGit("rev-parse", "HEAD"));
      const branch = given.branch ?? firstSet(BRANCH) ?? (await askGit("branch", "--show-current"));
      if (!sha) refuse("invalid", "Say which commit was tested: pass --sha, or run this in its checkout.");
      if (!branch) refuse("invalid", "Say which branch was tested: pass --branch.");
      return client.post("/api/repos/tests/ingest", withKey({ ...fields, sha, branch, pull: given.pull }));
    },
    async split(request) {
      const key = request.key ?? firstSet(RUN) ?? (await askGit("rev-parse", "HEAD"));
      return client.post("/api/repos/tests/split", { ...request, key });
    },
    skipped: async (suite) => (await client.get<Skipped>("/api/repos/tests/skipped", { suite })).tests,
  };
}

async function askGit(...args: string[]): Promise<string | undefined> {
  const { status, stdout } = await tryGit(".", args);
  return (status === 0 && stdout.toString().trim()) || undefined;
}
