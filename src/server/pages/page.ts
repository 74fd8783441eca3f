// How a page is declared. The door mounts it.

import type { VNode } from "preact";
import type { RepositoryAbility } from "../../accounts/abilities.ts";
import type { Callable } from "../../operations/operation.ts";
import type { Topic } from "../../store/signals.ts";
import type { PageContext, RepositoryPageContext } from "./context.ts";
import type { FormHandler } from "./forms.ts";

export type PageDefinition<Context> = {
  path: string;
  render: (context: Context) => VNode | Response | Promise<VNode | Response>;
  /** By the name given to each `<Form>`. */
  forms?: Record<string, FormHandler<Context>>;
  /** Operations that the page's script calls with JSON, by the `call` in the query. Such a page has no forms. */
  calls?: Record<string, Callable>;
  /** For a page whose forms take files. */
  largestFormBytes?: number;
  /** What the page follows, if it is shown as live. */
  topics?: (context: Context) => Topic[] | Promise<Topic[]>;
  /** For a live page of a repository whose `<main>` depends on the viewer's role alone. It is drawn once for each role. */
  isSameForRole?: boolean;
  /** For a live page that shows a log. */
  feed?: (context: Context) => Promise<LogFeed<Context> | undefined>;
};

/** `next` draws the lines that have come since it was last called. */
export type LogFeed<Context> = { topic: Topic; next: (context: Context) => Promise<string | undefined> };

type RepositoryPage = PageDefinition<RepositoryPageContext> & { ability: RepositoryAbility };

export type Page = PageDefinition<PageContext> | RepositoryPage;

export function page(definition: PageDefinition<PageContext>): Page {
  return definition;
}

/** A page under `/:owner/:repo`. */
export function repositoryPage(definition: RepositoryPage): Page {
  return { ...definition, path: `/:owner/:repo${definition.path}` };
}

/** For a page that follows whatever happens in its repository. */
export function repositoryTopics({ repository }: RepositoryPageContext): Topic[] {
  return [`repository:${repository.id}`];
}
