// `reviewos import … --organisation`: its people first, then its repositories, a few at a time.
import { refuse } from "../../common/refusal.ts";
import { allOf, count } from "../../common/words.ts";
import { siteOf } from "../../imports/github/source/address.ts";
import { type Host, HostApi, unlessDenied } from "../../imports/github/source/api.ts";
import type { Arrivals } from "../../imports/github/store/arrivals.ts";
import type { Forge, SourceOrganisation, SourceRepository } from "../../imports/source.ts";
import type { importOrganisation } from "../../operations/imports/all.ts";
import type { OutputOf } from "../../operations/operation.ts";
import type { SecretList } from "../../operations/secrets/shapes.ts";
import type { ApiClient } from "../api-client.ts";
import type { Printed } from "../output.ts";
import { harmless, paint } from "../terminal.ts";
import { describeReport } from "./github-report.ts";
import { concludeAll, Outcome } from "./outcome.ts";
import { Progress } from "./progress.ts";
import { type Choices, importRepository, planRepository, type Result, sourceKey } from "./repository.ts";
import { claimScratch } from "./scratch.ts";

export type OrganisationChoices = Choices & {
  /** Its name here, if that is another. */
  owner: string | undefined;
  members: Record<string, string>;
  sameNames: boolean;
  /** Names at the source of repositories to leave out. */
  except: string[];
  atOnce: number;
  isPlan: boolean;
};

type Arrival = {
  forge: Forge;
  host: Host;
  theirs: SourceOrganisation;
  api: ApiClient | undefined;
  owner: string;
  choices: OrganisationChoices;
};

/** What has come with the organisation itself. `askedAs` stands in for it in a plan, until it exists. */
type OrganisationState = Arrivals & { hasPeople?: boolean; askedAs?: string };

type Part = Result & { name: string; outcome: Outcome };

export async function bringOrganisation(
  forge: Forge,
  host: Host,
  name: string,
  api: ApiClient | undefined,
  choices: OrganisationChoices,
): Promise<Printed> {
  const outcome = new Outcome(new Progress());
  const theirs = await forge.openOrganisation(new HostApi(host, `/orgs/${name}`, outcome), outcome.note);
  const owner = choices.owner ?? theirs.name;
  const arrival = { forge, host, theirs, api, owner, choices };
  const target = choices.isPlan ? undefined : api;
  using _lock = target && claimScratch(`organisation ${sourceKey(host, theirs.id)}`, `${target.url}/${owner}`);
  const listed = await listRepositories(arrival, outcome);
  const state = target ? await importOrganisationItself(arrival, target, outcome) : await lookAhead(arrival, outcome);
  const repositories = listed.filter((each) => !hasDeparted(arrival, each, state, outcome));

  const parts: Part[] = [];
  const waiting = repositories.values();
  const work = async (): Promise<void> => {
    for (let next = waiting.next(); !next.done; next = waiting.next()) {
      const part = await bringRepository(arrival, next.value, state);
      outcome.say(`${parts.push(part)} of ${repositories.length}: ${part.name}`);
    }
  };
  await Promise.all(Array.from({ length: choices.atOnce }, work));
  parts.sort((a, b) => a.name.localeCompare(b.name));
  concludeAll([outcome, ...parts.map((part) => part.outcome)]);
  return present(arrival, outcome, parts);
}

async function listRepositories({ theirs, choices }: Arrival, outcome: Outcome): Promise<SourceRepository[]> {
  const byId = new Map<number, SourceRepository>();
  await outcome.attempt("The list of repositories", async () => {
    for await (const page of theirs.repositories()) for (const each of page) byId.set(each.id, each);
  });
  const all = [...byId.values()];
  const named = (name: string) => all.find((each) => each.name.toLowerCase() === name.toLowerCase());
  const unknown = choices.except.filter((name) => !named(name));
  // A slip would bring the very repository that was to stay behind.
  if (unknown.length > 0 && outcome.data.failures.length === 0) {
    refuse(
      "invalid",
      `--except: ${theirs.name} has no repository ${allOf(unknown)}. Give its name at the source, without the owner.`,
    );
  }
  const excepted = new Set(choices.except.flatMap((name) => named(name) ?? []));
  if (excepted.size > 0) outcome.note(`Left out, as --except asks: ${allOf([...excepted].map(({ name }) => name))}.`);
  return all.filter((each) => !excepted.has(each));
}

/** Whether it came before and is no longer here, which is then reported. */
function hasDeparted(
  { host, owner }: Arrival,
  theirs: SourceRepository,
  { departed }: Arrivals,
  outcome: Outcome,
): boolean {
  if (!departed.includes(sourceKey(host, theirs.id))) return false;
  const command = `reviewos import ${host.name.toLowerCase()} ${siteOf(host.api)}/${theirs.fullName} --repo ${owner}/${theirs.name}`;
  outcome.note(`${theirs.name} was deleted or transferred here, and is left out. To bring it back: ${command}`);
  return true;
}

/** What a plan can learn of the server without changing it. */
async function lookAhead({ api, owner }: Arrival, outcome: Outcome): Promise<OrganisationState> {
  const nothing = { repositories: [], departed: [] };
  if (!api) return nothing;
  if (await api.get("/api/profile", { owner }).catch(unlessDenied)) {
    return (
      (await api.get<Arrivals>("/api/organisations/import", { organisation: owner }).catch(unlessDenied)) ?? nothing
    );
  }
  const { user } = await api.get<{ user: { name: string } }>("/api/user");
  outcome.note(
    `${owner} does not exist here yet, so its workflows were judged by the runners and settings that ${user.name} has.`,
  );
  return { ...nothing, askedAs: user.name };
}

async function importOrganisationItself(
  { host, theirs, owner, choices }: Arrival,
  api: ApiClient,
  outcome: Outcome,
): Promise<OrganisationState> {
  const unlessHidden = (what: string) => (error: unknown) => {
    unlessDenied(error);
    outcome.note(`The organisation's ${what} could not be read, and did not come. Import again with an owner's token.`);
    return undefined;
  };
  const people = await outcome.attempt("Members and teams", () =>
    theirs.people().catch(unlessHidden("members and teams")),
  );
  const variables = await outcome.attempt("Variables", () => theirs.variables().catch(unlessHidden("variables")));
  const secrets = await outcome.attempt("Secrets", () => theirs.secretNames().catch(unlessHidden("secrets' names")));

  if (!(await api.get("/api/profile", { owner }).catch(unlessDenied))) {
    await api.post("/api/organisations", { organisation: owner });
  }
  const send = (more: object) => {
    return api.post<OutputOf<typeof importOrganisation>>("/api/organisations/import", {
      ...{ organisation: owner, source: sourceKey(host, theirs.id) },
      ...more,
    });
  };
  const { members: users, authors, sameNames } = choices;
  const { repositories, departed } = outcome.add(await send({ users, authors, same_names: sameNames, people }));
  // By themselves, since they take a scope that the rest does not.
  if (variables) await outcome.attempt("Variables", async () => outcome.add(await send({ variables })));
  await outcome.attempt("Secrets", async () => {
    const here = secrets?.length ? (await api.get<SecretList>("/api/secrets", { owner })).secrets : [];
    const unset = secrets?.filter((secret) => !here.some((each) => each.name === secret)) ?? [];
    if (unset.length > 0) outcome.note(`The organisation's secrets ${allOf(unset)} have yet to be set here.`);
  });
  return { repositories, departed, hasPeople: people !== undefined };
}

async function bringRepository(
  arrival: Arrival,
  repository: SourceRepository,
  state: OrganisationState,
): Promise<Part> {
  const { forge, host, theirs, api, owner, choices } = arrival;
  // It may have been renamed on either side.
  const earlier = state.repositories.find(({ source }) => source === sourceKey(host, repository.id));
  const name = `${owner}/${earlier?.name ?? repository.name}`;
  const outcome = new Outcome(new Progress(name));
  const source = forge.open(new HostApi(host, `/repos/${repository.fullName}`, outcome), repository, outcome.note);

  const result = await outcome.attempt(name, async (): Promise<Result> => {
    if (!api || choices.isPlan) return planRepository(source, api, name, outcome, state.askedAs);
    if (earlier?.archived) return { closing: "It is archived here, and is left as it is." };
    const readRoles = async () => ({ ...(await theirs.rolesIn(source)), same_names: choices.sameNames });
    const more = { readRoles: state.hasPeople ? readRoles : undefined };
    const imported = await importRepository(source, api, name, outcome, { ...choices, ...more });
    if (repository.isArchived && outcome.data.failures.length === 0) {
      await api.repository(name).post("/api/repos/import/records", { archived: [true] });
    }
    return imported;
  });
  return { name, outcome, closing: "", ...result };
}

function present({ api, owner, choices }: Arrival, outcome: Outcome, parts: Part[]): Printed {
  const sections = parts.map(({ name, outcome: own, report, closing }) => {
    const lines = [own.describe(), report && describeReport(report), closing].filter(Boolean);
    return `${paint("bold", `== ${harmless(name)}`)}\n${lines.join("\n")}\n`;
  });
  const all = [outcome, ...parts.map((part) => part.outcome)];
  const total = (list: "conflicts" | "failures"): number => all.flatMap(({ data }) => data[list]).length;
  const repositories = count(parts.length, "repository", "repositories");
  const closing = choices.isPlan
    ? [`Nothing has moved. ${repositories} would come.`]
    : [
        outcome.summarise(`${api?.url}/${owner}`),
        `${repositories}, ${count(total("conflicts"), "conflict")} and ${count(total("failures"), "failure")}.`,
      ];
  const text = [...sections, paint("bold", `== ${harmless(owner)}`), outcome.describe(), ...closing]
    .filter(Boolean)
    .join("\n");
  const each = parts.map(({ name, report, outcome: own }) => ({ ...report, ...own.data, repository: name }));
  return { data: { organisation: owner, ...outcome.data, repositories: each }, text };
}
