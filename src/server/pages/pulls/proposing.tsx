// From a branch to a pull request: comparing it, and proposing it here or to the parent of a fork.
import type { VNode } from "preact";
import { NewPullPage } from "../../../../views/pulls/new-pull.tsx";
import { ComparePage, type Proposal } from "../../../../views/repositories/compare.tsx";
import { encodePath } from "../../../common/links.ts";
import { refuse } from "../../../common/refusal.ts";
import { can } from "../../../forge/access.ts";
import { parentToProposeTo } from "../../../forge/fork-comparison.ts";
import { tipOf } from "../../../forge/refs.ts";
import type { Repository } from "../../../forge/repositories.ts";
import { openPull, prepareProposal } from "../../../operations/pulls/pulls.ts";
import { RECORD } from "../../../operations/records.ts";
import { compareCommits } from "../../../operations/repositories/history.ts";
import { redirect } from "../../http/responses.ts";
import type { RepositoryPageContext } from "../context.ts";
import { submits } from "../forms.ts";
import { type Page, repositoryPage } from "../page.ts";
import { diffBetween } from "../repositories/diff.ts";
import { asPatch } from "../repositories/patch.ts";

function formAddress({ fullName }: Repository, fields: Record<string, string>): string {
  return `/${fullName}/pulls/new?${new URLSearchParams(fields)}`;
}

function withoutOwner(label: string): string {
  return label.slice(label.lastIndexOf(":") + 1);
}

/** Where the visitor can propose the branch, which is in `holder`. A fork's parent comes first. */
function proposalsOf(context: RepositoryPageContext, holder: Repository, base: string, branch: string): Proposal[] {
  const { app, actor, repository } = context;
  if (!tipOf(app.db, repository, base) || !tipOf(app.db, holder, branch) || !context.can("pull:take-part")) return [];
  const label = `${holder.owner}:${branch}`;
  if (holder.id !== repository.id) {
    const address = formAddress(repository, { base, head: label });
    return can(app.db, actor, holder, "pull:manage") ? [{ target: repository.fullName, address }] : [];
  }
  const here = { target: repository.fullName, address: formAddress(repository, { base, head: branch }) };
  const parent = parentToProposeTo(app.db, actor, repository);
  if (!parent) return [here];
  const theirs = tipOf(app.db, parent, base) ? base : parent.defaultBranch;
  return [{ target: parent.fullName, address: formAddress(parent, { base: theirs, head: label }) }, here];
}

/** `base...head` shows what `head` has done since the two parted, and `base..head` every difference between them. */
async function renderComparison(context: RepositoryPageContext): Promise<VNode | Response> {
  const { repository, header, query, rest, call } = context;
  const [, written, dots, head = rest] = /^(.*?)(\.\.\.?)(.*)$/s.exec(rest) ?? [];
  const base = written || repository.defaultBranch;
  if (query.head) return redirect(`${header.path}/compare/${encodePath(`${query.base ?? base}...${query.head}`)}`);
  if (!head) return <ComparePage header={header} base={base} head="" />;
  const patch = asPatch(context, head, base);
  if (patch) return patch;

  const { [RECORD]: holder, ...comparison } = await call(compareCommits, { base, head });
  const isAcross = holder.id !== repository.id;
  if (isAcross && dots === "..") refuse("invalid", `A fork's branch is compared with three dots: ${base}...${head}`);
  const whole = isAcross ? undefined : comparison.base;
  const from = dots === ".." ? whole : (comparison.merge_base ?? whole);
  const result = {
    ...comparison,
    diff: await diffBetween({ ...context, repository: holder }, from, comparison.head),
    headHeader: { ...header, owner: holder.owner, name: holder.name, path: `/${holder.fullName}` },
    proposals: comparison.ahead > 0 ? proposalsOf(context, holder, withoutOwner(base), withoutOwner(head)) : [],
  };
  return <ComparePage header={header} base={base} head={head} result={result} />;
}

/** In a fork it leads to the parent, unless the address chooses a base. */
async function renderForm(context: RepositoryPageContext): Promise<VNode | Response> {
  const { app, actor, header, repository, query, call } = context;
  const { head, base = repository.defaultBranch } = query;
  const isChosen = query.base !== undefined || head?.includes(":") || context.sent;
  const parent = isChosen ? undefined : parentToProposeTo(app.db, actor, repository);
  if (parent) return redirect(formAddress(parent, head ? { head: `${repository.owner}:${head}` } : {}));
  return <NewPullPage header={header} head={head} base={base} {...(await call(prepareProposal, { head }))} />;
}

export const PROPOSING_PAGES: Page[] = [
  ...["/compare", "/compare/*"].map((path) => {
    return repositoryPage({ path, ability: "repository:read", render: renderComparison });
  }),

  repositoryPage({
    path: "/pulls/new",
    ability: "pull:take-part",
    render: renderForm,
    forms: { open: submits(openPull, ({ pull }, { header }) => `${header.path}/pull/${pull.number}`) },
  }),

  // GitHub's address, which tools and habits lead to.
  repositoryPage({
    path: "/pull/new/*",
    ability: "pull:take-part",
    render: ({ repository, rest }) => {
      const [, base, head = rest] = /^(.+?)\.\.\.(.*)$/s.exec(rest) ?? [];
      return redirect(formAddress(repository, base ? { base, head } : { head }));
    },
  }),
];
