// Puts a survey and the server's answers together, as things to do.

import { quote } from "../../../common/words.ts";
import { isCodecovAction, parseActionReference } from "../../../workflow/references.ts";
import type { SecretName } from "../source/settings.ts";
import type { Answers } from "./answers.ts";
import { type Concern, TOPICS } from "./concerns.ts";
import type { Machine } from "./machines.ts";
import type { Equipment, Obstacles, Questions } from "./obstacles.ts";
import { isOwnCheckout, type Survey } from "./survey.ts";

/** One thing to do, and every place that it concerns. */
export type Item = Omit<Concern, "place"> & { places: string[] };

export type SecretNames = { onGitHub: SecretName[]; here: SecretName[] };

/** What a new server would answer: it has no actions host and no other repository, and this one runner. */
export function assumeObstacles(
  { actions, calls, machines }: Questions,
  { labels, ...runner }: Equipment & { labels: string[] },
): Obstacles {
  const noHost = 'Start the server with --actions-host github.com, or bring it in with "reviewos actions import".';
  const noRepository =
    "A called workflow has to be on the same server. Import or mirror its repository, and name it as it is there.";
  const hasStandIn = (uses: string): boolean =>
    [isOwnCheckout, isCodecovAction].some((is) => is(parseActionReference(uses)));
  const isServed = (machine: Machine): boolean =>
    !machine.pool && machine.labels.every((label) => labels.includes(label));
  return {
    actions: actions.map((uses) => (hasStandIn(uses) ? null : noHost)),
    calls: calls.map(() => noRepository),
    machines: machines.map((machine) => (isServed(machine) ? null : "")),
    equipment: machines.map((machine) => (isServed(machine) ? [runner] : [])),
    default_token: "read",
    container_actions: "none",
  };
}

/** `judged` is what was found in the jobs' steps. */
export function listItems(survey: Survey, answers: Answers, judged: Concern[], secrets: SecretNames): Item[] {
  const blocked = (
    kind: "actions" | "calls" | "machines",
    describe: (subject: string, reason: string) => Concern,
  ): Concern[] => {
    return survey[kind].flatMap(({ subject, place }) => {
      const reason = answers.reasons.get(subject);
      return reason === undefined ? [] : { ...describe(subject, reason), place };
    });
  };
  const unresolved = (uses: string, fix: string): Concern => ({
    topic: "action",
    message: `${uses} will not resolve.`,
    fix,
  });
  const concerns = [
    ...survey.concerns,
    ...judged,
    ...blocked("actions", unresolved),
    ...blocked("calls", unresolved),
    ...blocked("machines", (text, reason) => describeMachine(JSON.parse(text), reason)),
    ...missingSecrets(survey, secrets),
  ];

  const alike = Map.groupBy(concerns, ({ topic, message, fix }) => JSON.stringify([topic, message, fix]));
  const items = [...alike].map(([identity, same]): Item => {
    const [topic, message, fix] = JSON.parse(identity);
    return {
      topic,
      message,
      fix,
      example: same[0]?.example,
      places: [...new Set(same.flatMap(({ place }) => place ?? []))],
    };
  });
  return items.sort(
    (a, b) => TOPICS.indexOf(a.topic) - TOPICS.indexOf(b.topic) || a.message.localeCompare(b.message, "en"),
  );
}

function describeMachine({ labels, pool }: Machine, reason: string): Concern {
  const wanted = [...labels, ...(pool ? [`the pool ${quote(pool)}`] : [])].join(", ");
  const advice = pool
    ? "Create the pool, and add a runner to it."
    : "Give a runner these with --labels, or skip such jobs in the repository's workflow settings.";
  return {
    topic: "label",
    message: `No runner answers to ${wanted}.`,
    fix: [reason, advice].filter(Boolean).join(" "),
  };
}

/** Those that GitHub has, and those that a workflow reads and GitHub was not asked about or does not have. */
function missingSecrets(survey: Survey, { onGitHub, here }: SecretNames): Concern[] {
  const isSame = (a: SecretName, b: SecretName): boolean =>
    a.name === b.name && a.environment?.toLowerCase() === b.environment?.toLowerCase();
  const reach = (all: SecretName[], { name, environment }: SecretName): SecretName[] => {
    // An environment that is an expression may be any of them.
    const isOwn = (other: SecretName): boolean =>
      isSame(other, { name, environment }) || (other.name === name && Boolean(environment?.includes("${{")));
    return all.some(isOwn) ? all.filter(isOwn) : all.filter((other) => isSame(other, { name }));
  };
  const describe = ({ name, environment }: SecretName, place?: string): Concern => ({
    topic: "secret",
    message: `${name}${environment ? ` in the environment ${quote(environment)}` : ""} is not set.`,
    fix: "A secret's value cannot be read at the source. Set it with: reviewos secret set NAME [--env ENVIRONMENT]",
    place,
  });

  const unset = onGitHub.filter((secret) => !here.some((other) => isSame(other, secret)));
  const read = survey.secrets.flatMap(({ subject: name, environment, place }) => {
    const theirs = reach(onGitHub, { name, environment });
    if (theirs.length > 0) {
      return theirs.filter((secret) => unset.includes(secret)).map((secret) => describe(secret, place));
    }
    return reach(here, { name, environment }).length > 0 ? [] : [describe({ name }, place)];
  });
  return [...unset.map((secret) => describe(secret)), ...read];
}
