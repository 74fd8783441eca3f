import * as v from "valibot";
import { Positive, YesOrNo } from "../../common/fields.ts";
import { refuse } from "../../common/refusal.ts";
import { isoTime } from "../../common/time.ts";
import { atAttempt, findRun } from "../../engine/records/runs.ts";
import * as artifacts from "../../results/artifacts/artifacts.ts";
import { Next, Nothing, omittable, PAGE_FIELDS, Time, toPage } from "../fields.ts";
import { Download } from "../files.ts";
import { type RepositoryContext, repositoryOperation } from "../operation.ts";

const ArtifactSummary = v.object({
  id: v.number(),
  name: v.string(),
  size: v.number(),
  sha256: v.string(),
  packed: v.pipe(v.boolean(), v.description("It downloads as a zip of its files, rather than as one file.")),
  run_id: v.number(),
  attempt: v.number(),
  job: v.number(),
  url: v.string(),
  expired: v.boolean(),
  created_at: Time,
  expires_at: Time,
});
export type ArtifactSummary = v.InferOutput<typeof ArtifactSummary>;

const Search = v.object({
  number: Positive,
  attempt: v.pipe(omittable(Positive), v.description("The latest by default.")),
  carried: v.pipe(
    v.optional(YesOrNo, false),
    v.description("Also what the attempt's jobs can still download from the jobs that they replaced."),
  ),
  q: omittable(v.pipe(v.string(), v.description("Part of a name."))),
});
const OneArtifact = v.object({ artifact: Positive });

function summarise({ app, repository }: RepositoryContext, artifact: artifacts.Artifact): ArtifactSummary {
  const { id, name, size, sha256, runId } = artifact;
  return {
    id,
    name,
    size,
    sha256,
    packed: artifact.isPacked === 1,
    run_id: runId,
    attempt: artifact.attempt,
    job: artifact.jobId,
    // GitHub's address, which upload-artifact builds for its `artifact-url` output.
    url: `${app.url}/${repository.fullName}/actions/runs/${runId}/artifacts/${id}`,
    expired: artifacts.isExpired(app, artifact),
    created_at: isoTime(artifact.createdAt),
    expires_at: isoTime(artifact.expiresAt),
  };
}

function artifactsOf(
  { app, repository }: RepositoryContext,
  search: v.InferOutput<typeof Search>,
): artifacts.Artifact[] {
  const run = findRun(app.db, repository, search.number);
  const place = { runId: run.id, attempt: atAttempt(app.db, run, search.attempt ?? run.attempt).attempt };
  return search.carried ? artifacts.artifactsSeenBy(app.db, place) : artifacts.artifactsOfAttempt(app.db, place);
}

function matching(all: artifacts.Artifact[], q = ""): artifacts.Artifact[] {
  return all.filter(({ name }) => name.toLowerCase().includes(q.toLowerCase()));
}

export const listRunArtifacts = repositoryOperation({
  route: "GET /api/repos/workflow-runs/artifacts",
  summary:
    "List the artifacts of a run's attempt, newest first. The totals are the attempt's, whatever is searched for",
  ability: "workflow:read",
  input: Search,
  output: v.object({ artifacts: v.array(ArtifactSummary), total_count: v.number(), total_size: v.number() }),
  read: (context, search) => {
    const all = artifactsOf(context, search);
    const held = all.filter((artifact) => !artifacts.isExpired(context.app, artifact));
    return {
      artifacts: matching(all, search.q).map((artifact) => summarise(context, artifact)),
      total_count: all.length,
      total_size: held.reduce((sum, { size }) => sum + size, 0),
    };
  },
});

export const archiveRunArtifacts = repositoryOperation({
  route: "GET /api/repos/workflow-runs/artifacts/archive",
  summary: "Download a run's artifacts as one tar",
  ability: "workflow:read",
  input: Search,
  output: v.instance(Download),
  read: (context, search) => {
    const { number, q } = search;
    const { app, repository } = context;
    const found = matching(artifactsOf(context, search), q);
    const held = found.filter((artifact) => !artifacts.isExpired(app, artifact));
    if (found.length === 0) refuse("not_found", `Run ${number} has no artifacts${q ? " with such a name" : ""}.`);
    if (held.length === 0) refuse("gone", `The artifacts of run ${number} have expired.`);
    const tar = artifacts.tarArtifacts(app, held);
    return new Download("application/x-tar", tar, `${repository.name}-run-${number}-artifacts.tar`);
  },
});

export const listArtifacts = repositoryOperation({
  route: "GET /api/repos/artifacts",
  summary: "List the artifacts of all a repository's runs, newest first",
  ability: "workflow:read",
  input: v.object({ name: omittable(v.string()), ...PAGE_FIELDS }),
  output: v.object({ artifacts: v.array(ArtifactSummary), next: Next }),
  read: (context, { name, cursor, limit }) => {
    const search = { name, limit: limit + 1, before: cursor };
    const found = artifacts.artifactsOfRepository(context.app.db, context.repository.id, search);
    const [page, next] = toPage(found, limit, ({ id }) => id);
    return { artifacts: page.map((artifact) => summarise(context, artifact)), next };
  },
});

export const showArtifact = repositoryOperation({
  route: "GET /api/repos/artifacts/show",
  summary: "Read an artifact's details",
  ability: "workflow:read",
  input: OneArtifact,
  output: v.object({ artifact: ArtifactSummary }),
  read: (context, { artifact }) => ({
    artifact: summarise(context, artifacts.findArtifact(context.app.db, context.repository.id, artifact)),
  }),
});

export const downloadArtifact = repositoryOperation({
  route: "GET /api/repos/artifacts/download",
  summary: "Download one artifact. One that has expired answers 410",
  ability: "workflow:read",
  input: OneArtifact,
  output: v.instance(Download),
  read: ({ app, repository }, input) => {
    const artifact = artifacts.findArtifact(app.db, repository.id, input.artifact);
    return new Download(artifact.mediaType, artifacts.openArtifact(app, artifact), artifacts.fileNameOf(artifact));
  },
});

export const deleteArtifact = repositoryOperation({
  route: "POST /api/repos/artifacts/delete",
  summary: "Delete an artifact before it expires",
  ability: "workflow:control",
  audit: "artifact.deleted",
  input: OneArtifact,
  output: Nothing,
  commit: ({ app: { db }, repository }, { artifact }) => {
    artifacts.deleteArtifact(db, artifacts.findArtifact(db, repository.id, artifact));
    return {};
  },
});
