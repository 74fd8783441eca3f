// Trees, blobs and tags, and what they have in common with commits.
import { basename, extname } from "node:path/posix";
import { avatarPath } from "../../../common/links.ts";
import type { Repository } from "../../../forge/repositories.ts";
import type { Person } from "../../../git/commits.ts";
import { type AnnotatedTag, parseTag } from "../../../git/objects.ts";
import type { TreeEntry } from "../../../git/trees.ts";
import { nodeId } from "../../../github/node-ids.ts";
import { batchAccountsByName } from "../../../operations/accounts/account-batches.ts";
import { batchContents, LARGEST_TEXT_BYTES, queryTreeEntries } from "../../../operations/repositories/git-batches.ts";
import type { GraphQLContext } from "../context.ts";
import { type Definition, extension, type Fields, interfaceType, objectType } from "../definitions.ts";
import { unprocessable, unresolved } from "../errors.ts";
import { loadObject } from "../lookup.ts";
import { accountNode, IN_REPOSITORY, type ObjectNode, objectNode } from "../nodes.ts";

const ABBREVIATED_LENGTH = 7;
// How far git itself looks for a zero byte.
const BINARY_PROBE_BYTES = 8000;

export function commitPath({ repository, sha }: ObjectNode): string {
  return `/${repository.fullName}/commit/${sha}`;
}

export const GIT_OBJECT: Fields<ObjectNode> = {
  "id: ID!": ({ __typename, repository, sha }) => nodeId(__typename, repository.id, sha),
  ...IN_REPOSITORY,
  "oid: GitObjectID!": ({ sha }) => sha,
  "abbreviatedOid: String!": ({ sha }) => sha.slice(0, ABBREVIATED_LENGTH),
  "commitResourcePath: URI!": commitPath,
  "commitUrl: URI!": (node, { app }) => app.url + commitPath(node),
};

async function bytesOf({ repository, sha }: ObjectNode, context: GraphQLContext): Promise<Buffer> {
  return (await context.load(batchContents, repository, sha)) ?? unresolved(`a git object with the id '${sha}'`);
}

function isBinary(bytes: Buffer): boolean {
  return bytes.subarray(0, BINARY_PROBE_BYTES).includes(0);
}

async function tagOf(node: ObjectNode, context: GraphQLContext): Promise<AnnotatedTag> {
  return parseTag((await bytesOf(node, context)).toString());
}

type EntryNode = TreeEntry & { repository: Repository; root: string };

/** As the .gitmodules of the tree that the entry was reached from describes it. */
async function submoduleOf(
  { type, repository, root, path, sha }: EntryNode,
  context: GraphQLContext,
): Promise<object | null> {
  const file = type === "commit" ? await loadObject(context, repository, `${root}:.gitmodules`) : undefined;
  if (file?.__typename !== "Blob") return null;
  const sections = (await bytesOf(file, context)).toString().split(/^[ \t]*\[/m);
  const setting = (section: string, key: string): string | undefined => {
    return new RegExp(`^[ \\t]*${key}[ \\t]*=(.*)$`, "m").exec(section)?.[1]?.trim();
  };
  const section = sections.find((each) => setting(each, "path") === path) ?? "";
  const gitUrl = setting(section, "url");
  return gitUrl ? { path, gitUrl, branch: setting(section, "branch"), subprojectCommitOid: sha } : null;
}

const TREE_ENTRY = objectType<EntryNode>("TreeEntry", {
  "repository: Repository!": ({ repository }) => repository,
  "name: String!": ({ path }) => basename(path),
  "path: String": ({ path }) => path,
  "nameRaw: Base64String!": ({ path }) => Buffer.from(basename(path)).toString("base64"),
  "pathRaw: Base64String": ({ path }) => Buffer.from(path).toString("base64"),
  "submodule: Submodule": submoduleOf,
  "extension: String": ({ path }) => extname(path),
  "type: String!": ({ type }) => type,
  "mode: Int!": ({ mode }) => Number.parseInt(mode, 8),
  "size: Int!": ({ size }) => size,
  "oid: GitObjectID!": ({ sha }) => sha,
  // A submodule's commit is in another repository.
  "object: GitObject": (entry) => (entry.type === "commit" ? null : objectNode(entry.repository, entry)),
});

/** Anybody can give their account any address, so only one that this server made for a user names them. */
function loginOf({ email }: Person, { app }: GraphQLContext): string | undefined {
  const ending = `@noreply.${new URL(app.url).hostname}`;
  return email.endsWith(ending) ? email.slice(0, -ending.length) : undefined;
}

const GIT_ACTOR = objectType<Person>("GitActor", {
  "name: String": ({ name }) => name,
  "email: String": ({ email }) => email,
  "date: GitTimestamp": ({ date }) => date.replace(/\.\d+Z$/, "Z"),
  "avatarUrl(size: Int): URI!": (person, context) => {
    return context.app.url + avatarPath(loginOf(person, context) ?? person.name);
  },
  "user: User": async (person, context) => {
    const login = loginOf(person, context);
    const account = login ? await context.loadOpen(batchAccountsByName, login) : undefined;
    return account?.kind === "user" ? accountNode(account) : null;
  },
});

export const GIT_OBJECTS: Definition[] = [
  interfaceType("GitObject", GIT_OBJECT),
  TREE_ENTRY,
  "type Submodule { path: String! gitUrl: URI! branch: String subprojectCommitOid: GitObjectID }",
  GIT_ACTOR,
  objectType<ObjectNode>("Tree implements Node & GitObject", {
    ...GIT_OBJECT,
    "entries: [TreeEntry!]": async ({ repository, sha, path = "", root = sha }, context) => {
      const entries = await context.call(queryTreeEntries, repository, { sha, path });
      return entries.map((entry) => ({ ...entry, repository, root }));
    },
  }),
  objectType<ObjectNode>("Blob implements Node & GitObject", {
    ...GIT_OBJECT,
    "byteSize: Int!": ({ size }) => size,
    "isTruncated: Boolean!": ({ size = 0 }) => size > LARGEST_TEXT_BYTES,
    "isBinary: Boolean": async (blob, context) => isBinary(await bytesOf(blob, context)),
    "text: String": async (blob, context) => {
      const bytes = await bytesOf(blob, context);
      return isBinary(bytes) ? null : bytes.toString();
    },
  }),
  objectType<ObjectNode>("Tag implements Node & GitObject", {
    ...GIT_OBJECT,
    "name: String!": async (tag, context) => (await tagOf(tag, context)).name,
    "message: String": async (tag, context) => (await tagOf(tag, context)).message,
    "tagger: GitActor": async (tag, context) => (await tagOf(tag, context)).tagger,
    "target: GitObject!": async (tag, context) =>
      loadObject(context, tag.repository, (await tagOf(tag, context)).target),
  }),
  extension<Repository>("Repository", {
    "object(oid: GitObjectID, expression: String): GitObject": (
      repository,
      context,
      { oid, expression = oid }: { oid?: string; expression?: string },
    ) => loadObject(context, repository, oid ?? expression ?? unprocessable("Give either an oid or an expression.")),
  }),
];
