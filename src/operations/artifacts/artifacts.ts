import * as v from "valibot";
import { Positive, YesOrNo } from "../../common/fields.ts";
import { refuse } from "../../common/refusal.ts";
import { isoTime } from "../../common/time.ts";
import { atAttempt, findRun, findRunById, type Run, runsById } from "../../engine/records/runs.ts";
import * as artifacts from "../../results/artifacts/artifacts.ts";
import { Nothing, omittable, PAGE_FIELDS, PAGE_INFO, Time } from "../fields.ts";
import { Download } from "../files.ts";
import { type RepositoryContext, repositoryOperation } from "../operation.ts";

const ArtifactSummary = v.object({
  id: v.number(),
  name: v.string(),
  size: v.number(),
  sha256: v.string(),
  packed: v.pipe(v.boolean(), v.description("It downloads as a zip of its files, rather than as one file.")),
  run_id: v.number(),
  branch: v.nullable(v.string()),
  sha: v.pipe(v.string(), v.description("The commit of its run.")),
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

function summariseAll(context: RepositoryContext, found: artifacts.Artifact[]): ArtifactSummary[] {
  const runs = runsById(
    context.app.db,
    found.map(({ runId }) => runId),
  );
  return found.flatMap((artifact) => {
    // A large run is hidden a while before its artifacts are deleted.
    const run = runs.get(artifact.runId);
    return run ? summarise(context, artifact, run) : [];
  });
}

function summarise({ app, repository }: RepositoryContext, artifact: artifacts.Artifact, run: Run): ArtifactSummary {
  const { id, name, size, sha256, runId } = artifact;
  return {
    id,
    name,
    size,
    sha256,
    packed: artifact.isPacked === 1,
    run_id: runId,
    branch: run.branch,
    sha: run.sha,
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
      artifacts: summariseAll(context, matching(all, search.q)),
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
  input: v.object({
    name: omittable(v.string()),
    number: v.pipe(omittable(Positive), v.description("Only what the jobs of this run can download.")),
    direction: omittable(v.picklist(["asc", "desc"])),
    ...PAGE_FIELDS,
  }),
  output: v.object({ artifacts: v.array(ArtifactSummary), ...PAGE_INFO }),
  read: (context, { name, number, ...request }) => {
    const { app, repository } = context;
    const run = number ? findRun(app.db, repository, number) : undefined;
    const filter = { repositoryId: repository.id, name, runId: run?.id, attempt: run?.attempt };
    const { rows, ...info } = artifacts.pageOfArtifacts(app.db, filter, request);
    return { artifacts: summariseAll(context, rows), ...info };
  },
});

export const showArtifact = repositoryOperation({
  route: "GET /api/repos/artifacts/show",
  summary: "Read an artifact's details",
  ability: "workflow:read",
  input: OneArtifact,
  output: v.object({ artifact: ArtifactSummary }),
  read: (context, input) => {
    const { app, repository } = context;
    const artifact = artifacts.findArtifact(app.db, repository.id, input.artifact);
    return { artifact: summarise(context, artifact, findRunById(app.db, repository, artifact.runId)) };
  },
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
  commit: ({ app: { db }, repository, addToAudit }, { artifact: id }) => {
    const artifact = artifacts.findArtifact(db, repository.id, id);
    artifacts.deleteArtifact(db, artifact);
    addToAudit({ name: artifact.name });
    return {};
  },
});
