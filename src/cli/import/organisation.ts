// `reviewos import … --organisation`: its people first, then its repositories, a few at a time.
import { allOf, count } from "../../common/words.ts";
import { type Host, HostApi, unlessDenied } from "../../imports/github/source/api.ts";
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

export type OrganisationChoices = Choices & {
  /** Its name here, if that is another. */
  owner: string | undefined;
  members: Record<string, string>;
  sameNames: boolean;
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

/** What has come with the organisation itself. */
type Groundwork = {
  arrived: OutputOf<typeof importOrganisation>["repositories"];
  hasPeople: boolean;
  inherited: string[];
};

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
  const groundwork = api && !choices.isPlan ? await layGroundwork(arrival, api, outcome) : undefined;

  const repositories = new Map<number, SourceRepository>();
  await outcome.attempt("The list of repositories", async () => {
    for await (const page of theirs.repositories()) for (const each of page) repositories.set(each.id, each);
  });
  // A plan is asked of the owner here, which may not exist yet.
  const canAsk = groundwork || (await api?.get("/api/profile", { owner }).catch(unlessDenied));
  const parts: Part[] = [];
  const waiting = repositories.values();
  const work = async (): Promise<void> => {
    for (let next = waiting.next(); !next.done; next = waiting.next()) {
      const part = await bringRepository({ ...arrival, api: canAsk ? api : undefined }, next.value, groundwork);
      outcome.say(`${parts.push(part)} of ${repositories.size}: ${part.name}`);
    }
  };
  await Promise.all(Array.from({ length: choices.atOnce }, work));
  parts.sort((a, b) => a.name.localeCompare(b.name));
  concludeAll([outcome, ...parts.map((part) => part.outcome)]);
  return present(arrival, outcome, parts);
}

async function layGroundwork(
  { host, theirs, owner, choices }: Arrival,
  api: ApiClient,
  outcome: Outcome,
): Promise<Groundwork> {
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
  const users = { ...choices.authors, ...choices.members };
  const { repositories } = outcome.add(await send({ users, same_names: choices.sameNames, people }));
  // By themselves, since they take a scope that the rest does not.
  const hasVariables =
    variables && (await outcome.attempt("Variables", async () => outcome.add(await send({ variables }))));
  await outcome.attempt("Secrets", async () => {
    const here = secrets?.length ? (await api.get<SecretList>("/api/secrets", { owner })).secrets : [];
    const unset = secrets?.filter((secret) => !here.some((each) => each.name === secret)) ?? [];
    if (unset.length > 0) outcome.note(`The organisation's secrets ${allOf(unset)} have yet to be set here.`);
  });
  const inherited = hasVariables ? variables.map((variable) => variable.name) : [];
  return { arrived: repositories, hasPeople: people !== undefined, inherited };
}

async function bringRepository(arrival: Arrival, repository: SourceRepository, groundwork?: Groundwork): Promise<Part> {
  const { forge, host, theirs, api, owner, choices } = arrival;
  // It may have been renamed on either side.
  const earlier = groundwork?.arrived.find(({ source }) => source === sourceKey(host, repository.id));
  const name = `${owner}/${earlier?.name ?? repository.name}`;
  const outcome = new Outcome(new Progress(name));
  const source = forge.open(new HostApi(host, `/repos/${repository.fullName}`, outcome), repository, outcome.note);

  const result = await outcome.attempt(name, async (): Promise<Result> => {
    if (!api || !groundwork) return planRepository(source, api, name, outcome);
    if (earlier?.archived) return { closing: "It is archived here, and is left as it is." };
    const readRoles = async () => ({ ...(await theirs.rolesIn(source)), same_names: choices.sameNames });
    const more = { inherited: groundwork.inherited, readRoles: groundwork.hasPeople ? readRoles : undefined };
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
