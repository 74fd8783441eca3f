// A milestone gathers the issues and pull requests that are due together.
import type { Sender } from "../../accounts/actor.ts";
import { refuse } from "../../common/refusal.ts";
import { quote, suggest } from "../../common/words.ts";
import { announce } from "../../store/app.ts";
import type { Db } from "../../store/database.ts";
import {
  type ListQuery,
  loadMany,
  type Order,
  type Page,
  type PageRequest,
  selectAll,
  selectPage,
} from "../../store/query.ts";
import type { ChangeContext } from "../change-context.ts";
import type { Repository } from "../repositories.ts";
import { type Authored, authoredBy } from "./issues.ts";

export type MilestoneDetails = { title: string; description: string; state: "open" | "closed"; dueAt: number | null };

export type Milestone = Authored &
  MilestoneDetails & {
    id: number;
    number: number;
    updatedAt: number;
    closedAt: number | null;
    /** Pull requests count too. */
    openIssues: number;
    closedIssues: number;
  };

export type MilestoneActivity = {
  action: "created" | "edited" | "opened" | "closed" | "deleted";
  sender: Sender;
  milestone: Milestone;
  /** For an edit, what it was. */
  before?: MilestoneDetails;
};

declare module "../../store/outbox.ts" {
  interface Events {
    "milestone.activity": MilestoneActivity;
  }
}

const SELECT_MILESTONES = `
  SELECT *, (SELECT count(*) FROM issues WHERE milestoneId = milestones.id AND state = 'open') AS openIssues,
            (SELECT count(*) FROM issues WHERE milestoneId = milestones.id AND state = 'closed') AS closedIssues
  FROM milestones`;

const MILESTONES: ListQuery<{ repositoryId: number; state?: Milestone["state"] }> = {
  select: SELECT_MILESTONES,
  key: "milestones.id",
  filters: { repositoryId: "repositoryId = $repositoryId", state: "state = $state" },
};

/** One with no date is due after all that have one. */
export const MILESTONE_SORTS = {
  due_on: `coalesce(dueAt, ${Number.MAX_SAFE_INTEGER})`,
  completeness: "1.0 * closedIssues / max(openIssues + closedIssues, 1)",
} as const;

type MilestoneSearch = PageRequest &
  Pick<Order, "direction"> & { state?: Milestone["state"]; sort?: keyof typeof MILESTONE_SORTS };

export function listMilestones(db: Db, { id }: Repository, search: MilestoneSearch): Page<Milestone> {
  const { state, sort = "due_on", direction = "asc" } = search;
  return selectPage(db, MILESTONES, { repositoryId: id, state }, { ...search, sort: MILESTONE_SORTS[sort], direction });
}

export function allMilestones(db: Db, { id }: Repository): Milestone[] {
  return selectAll(db, MILESTONES, { repositoryId: id }, { direction: "asc" });
}

export function loadMilestones(db: Db, ids: number[]): Map<number, Milestone> {
  return ids.length > 0 ? loadMany(db, SELECT_MILESTONES, "id", ids) : new Map();
}

/** By its number, or by its title. */
export function lookUpMilestone(db: Db, { id }: Repository, key: number | string): Milestone | undefined {
  const column = typeof key === "number" ? "number" : "title";
  return db.get(`${SELECT_MILESTONES} WHERE repositoryId = $id AND ${column} = $key`, { id, key });
}

export function findMilestone(db: Db, repository: Repository, number: number): Milestone {
  const milestone = lookUpMilestone(db, repository, number);
  return milestone ?? refuse("not_found", `${repository.fullName} has no milestone ${number}.`);
}

/** For a field that names one. */
export function namedMilestone(db: Db, repository: Repository, key: number | string): Milestone {
  const milestone = lookUpMilestone(db, repository, key);
  if (milestone) return milestone;
  const titles = listMilestones(db, repository, { state: "open", limit: 10 }).rows.map(({ title }) => title);
  const advice = titles.length > 0 ? suggest(String(key), titles) : "Create it first.";
  return refuse("invalid", `There is no milestone ${quote(String(key))}. ${advice}`);
}

export function nextMilestoneNumber(db: Db, { id }: Repository): number {
  const [last] = db.column<number | null>("SELECT max(number) FROM milestones WHERE repositoryId = $id", { id });
  return (last ?? 0) + 1;
}

export function createMilestone(context: ChangeContext, details: MilestoneDetails): Milestone {
  const { app, repository } = context;
  const { id: repositoryId } = repository;
  requireFreeTitle(context, details.title);
  const number = nextMilestoneNumber(app.db, repository);
  const times = { updatedAt: app.now(), closedAt: details.state === "closed" ? app.now() : null };
  app.db.insert("milestones", { repositoryId, number, ...details, ...times, ...authoredBy(context) });
  const milestone = findMilestone(app.db, repository, number);
  tell(context, { action: "created", milestone });
  return milestone;
}

export function changeMilestone(
  context: ChangeContext,
  before: Milestone,
  changes: Partial<MilestoneDetails>,
): Milestone {
  const { app, repository } = context;
  const {
    title = before.title,
    description = before.description,
    state = before.state,
    dueAt = before.dueAt,
  } = changes;
  const isEdited = title !== before.title || description !== before.description || dueAt !== before.dueAt;
  if (!isEdited && state === before.state) return before;
  requireFreeTitle(context, title, before);
  const times = { updatedAt: app.now(), closedAt: state === "open" ? null : (before.closedAt ?? app.now()) };
  app.db.update("milestones", { id: before.id }, { title, description, state, dueAt, ...times });
  const milestone = findMilestone(app.db, repository, before.number);
  if (isEdited) tell(context, { action: "edited", milestone, before });
  if (state !== before.state) tell(context, { action: state === "open" ? "opened" : "closed", milestone });
  return milestone;
}

/** Its issues stay, with no milestone. */
export function deleteMilestone(context: ChangeContext, milestone: Milestone): void {
  context.app.db.run("DELETE FROM milestones WHERE id = $id", { id: milestone.id });
  tell(context, { action: "deleted", milestone });
}

function requireFreeTitle({ app, repository }: ChangeContext, title: string, holder?: Milestone): void {
  const existing = lookUpMilestone(app.db, repository, title);
  if (existing && existing.id !== holder?.id) refuse("conflict", `There is already a milestone ${quote(title)}.`);
}

function tell({ app, repository, sender }: ChangeContext, activity: Omit<MilestoneActivity, "sender">): void {
  app.outbox.emit(repository.id, "milestone.activity", { ...activity, sender });
  announce(app, `repository:${repository.id}`);
}
