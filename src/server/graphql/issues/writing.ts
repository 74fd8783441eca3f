// What GitHub calls a comment: anything that somebody wrote, be it a description, a review or a comment proper.
import { senderOf } from "../../../accounts/actor.ts";
import type { Associated } from "../../../forge/issues/associations.ts";
import type { Authored } from "../../../forge/issues/issues.ts";
import type { GraphQLContext } from "../context.ts";
import { constants, type Fields } from "../definitions.ts";
import { may } from "../lookup.ts";
import { asHtml, asText } from "../markdown.ts";
import { authorNode, type Held, ID } from "../nodes.ts";

export type Writing = Held<Associated<Authored> & { id: number; body: string; updatedAt?: number }>;

export function isViewers({ authorId, author }: Authored, { actor }: GraphQLContext): boolean {
  const { id, name } = senderOf(actor);
  // Jobs, and people who came with an import, have no account.
  return authorId === id && (id !== 0 || author === name);
}

/** Its author needs to be able to take part, and anybody else to manage. */
export async function mayLookAfter(
  writing: Writing,
  kind: "issue" | "pull",
  context: GraphQLContext,
): Promise<boolean> {
  const part = isViewers(writing, context) ? "take-part" : "manage";
  const answers = [
    may(context, writing.repository, `issue:${part}`),
    may(context, writing.repository, `${kind}:${part}`),
  ];
  return (await Promise.all(answers)).includes(true);
}

export const WRITING: Fields<Writing> = {
  ...ID,
  "author: Actor": authorNode,
  "authorAssociation: CommentAuthorAssociation!": ({ association }) => association,
  "viewerDidAuthor: Boolean!": isViewers,
  "body: String!": ({ body }) => body,
  "bodyHTML: HTML!": ({ body, repository }, context) => asHtml(context, repository, body),
  "bodyText: String!": ({ body }, context) => asText(context, body),
  "createdAt: DateTime!": ({ createdAt }) => createdAt,
  "publishedAt: DateTime": ({ createdAt }) => createdAt,
  "updatedAt: DateTime!": ({ createdAt, updatedAt }) => updatedAt ?? createdAt,
  // Only a comment's own time says that it was edited.
  "includesCreatedEdit: Boolean!": (writing) => "threadId" in writing && writing.updatedAt !== writing.createdAt,
  ...constants({ "createdViaEmail: Boolean!": false }),
};
