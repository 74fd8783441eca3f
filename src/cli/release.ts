import type { Command } from "commander";
import { messageOf, Refusal } from "../common/refusal.ts";
import { byteSize } from "../common/sizes.ts";
import type { ReleaseSummary } from "../operations/releases/shapes.ts";
import type { RepositoryClient } from "./api-client.ts";
import { type Action, type Options, repositoryCommands } from "./client/commands.ts";
import { requireSomeChange, textOf, withText } from "./client/text.ts";
import { collect, limitOption } from "./options.ts";
import { deleteFile, download, localFiles, upload, uploadFiles } from "./release/files.ts";
import { fetchRelease, RELEASES } from "./release/find.ts";
import { harmless, paint, table } from "./terminal.ts";

export function define(program: Command): void {
  const command = repositoryCommands(program.command("release").description("Work on releases and their files"));
  const withDetails = (declared: Command): Command => {
    return withText(declared, "notes", "n", "the notes")
      .option("-t, --title <text>", "the title")
      .option("--target <ref>", "where to create the tag, if it does not exist (default: the default branch)")
      .option("-d, --draft", "keep it as a draft")
      .option("-p, --prerelease", "mark it as a pre-release")
      .option("--latest", "make it the latest")
      .option("--no-latest", "do not make it the latest");
  };

  command("list", "List releases, newest first", "list", list).addOption(limitOption());

  command("view [tag]", "Show a release, by default the latest", "view v1.2.0", view);

  withDetails(
    command(
      "create <tag> [files...]",
      "Publish a release, with its files",
      "create v1.2.0 dist/*.tgz --generate-notes",
      create,
    ),
  ).option("--generate-notes", "list the pull requests that were merged since the release before");

  command("upload <tag> <files...>", "Add files to a release", "upload v1.2.0 app.tgz", upload).option(
    "--clobber",
    "replace files of the same names",
  );

  command(
    "download [tag]",
    "Download a release's files, by default the latest's",
    'download --pattern "*.tgz"',
    download,
  )
    .option("-p, --pattern <glob>", "only files whose names match; may be repeated", collect)
    .option("-D, --dir <folder>", "where to put them", ".")
    .option("--clobber", "replace files that are there");

  withDetails(command("edit <tag>", "Change a release, or publish a draft", "edit v1.2.0 --no-draft", edit))
    .option("--no-draft", "publish it")
    .option("--no-prerelease", "mark it as a full release")
    .option("--tag <tag>", "move it to another tag");

  command("delete <tag>", "Delete a release and its files. The tag stays", "delete v1.2.0", remove);
  command("delete-file <tag> <name>", "Delete one file of a release", "delete-file v1.2.0 app.tgz", deleteFile);
}

type OneRelease = { release: ReleaseSummary };

function standingOf({ draft, prerelease, latest }: ReleaseSummary): string {
  if (draft) return paint("gray", "draft");
  if (prerelease) return paint("yellow", "pre-release");
  return latest ? paint("green", "latest") : "published";
}

const list: Action = async (client, { limit }) => {
  const releases = await client.list<ReleaseSummary>(RELEASES, "releases", {}, Number(limit));
  const rows = releases.map((release) => {
    const { tag, name, published_at } = release;
    return [harmless(tag), standingOf(release), harmless(name.slice(0, 60)), published_at?.slice(0, 10) ?? ""];
  });
  return { data: { releases }, text: table(rows) || "There are no releases." };
};

const view: Action = async (client, _options, tag) => {
  const release = await fetchRelease(client, tag);
  const files = table(release.assets.map(({ name, size }) => [name, byteSize(size)]));
  const details = [`${release.tag} ${release.name}`.trim(), release.body.trim(), files, release.url];
  return { data: { release }, text: `${standingOf(release)}  ${harmless(details.filter(Boolean).join("\n\n"))}` };
};

async function detailsOf(options: Options): Promise<object> {
  const { title: name, target, draft, prerelease, latest } = options;
  return { name, body: await textOf(options, "notes"), target, draft, prerelease, latest };
}

const create: Action = async (client, options, tag, ...paths) => {
  const files = localFiles(paths);
  const fields = { ...(await detailsOf(options)), tag, generate_notes: options.generateNotes };
  if (files.length === 0) {
    const data = await client.post<OneRelease>(RELEASES, fields);
    return { data, text: data.release.url };
  }
  // A draft until its files are there, so that neither a workflow nor a person finds it without them.
  const { release: draft } = await client.post<OneRelease>(RELEASES, { ...fields, draft: true });
  try {
    await uploadFiles(client, draft, files);
    const finished = { release: draft.id, draft: options.draft ?? false, latest: options.latest };
    const data = await client.post<OneRelease>(`${RELEASES}/update`, finished);
    return { data, text: data.release.url };
  } catch (error) {
    throw await withdraw(client, draft, error);
  }
};

/** Returns the error, with what became of the draft. */
async function withdraw(client: RepositoryClient, { id, url }: ReleaseSummary, error: unknown): Promise<Refusal> {
  const code = error instanceof Refusal ? error.code : "conflict";
  try {
    // The answer to publishing it may be all that was lost.
    const { release } = await client.get<OneRelease>(`${RELEASES}/show`, { release: id });
    if (!release.draft) return new Refusal(code, `${messageOf(error)} It was published all the same: ${release.url}`);
    await client.post(`${RELEASES}/delete`, { release: id });
    return new Refusal(code, `${messageOf(error)} No release was made.`);
  } catch {
    return new Refusal(code, `${messageOf(error)} A draft may be left at ${url}`);
  }
}

const edit: Action = async (client, options, tag) => {
  const changes = { ...(await detailsOf(options)), tag: options.tag };
  requireSomeChange(changes);
  const data = await client.post<OneRelease>(`${RELEASES}/update`, {
    release: (await fetchRelease(client, tag)).id,
    ...changes,
  });
  return { data, text: data.release.url };
};

const remove: Action = async (client, _options, tag) => {
  const data = await client.post(`${RELEASES}/delete`, { release: (await fetchRelease(client, tag)).id });
  return { data, text: `Deleted the release ${tag}.` };
};
