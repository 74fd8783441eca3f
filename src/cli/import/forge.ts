// `reviewos import github`, `gitea` and `forgejo`. The source's token stays on this machine, and the server needs no route to it.

import { statSync } from "node:fs";
import { basename, resolve } from "node:path";
import { Pairs } from "../../common/fields.ts";
import { refuse } from "../../common/refusal.ts";
import { validate } from "../../common/validate.ts";
import { quote } from "../../common/words.ts";
import { HostApi } from "../../imports/github/source/api.ts";
import type { Forge } from "../../imports/source.ts";
import { ApiClient } from "../api-client.ts";
import type { Action, Options } from "../client/commands.ts";
import { readLogins } from "../client/logins.ts";
import type { Printed } from "../output.ts";
import { describeReport, filesInFolder, makeReport } from "./github-report.ts";
import { bringOrganisation } from "./organisation.ts";
import { concludeAll, Outcome } from "./outcome.ts";
import { Progress } from "./progress.ts";
import { type Choices, importRepository, planRepository, type Result } from "./repository.ts";

type ImportOptions = Options & {
  plan?: boolean;
  author?: string[];
  reserveNumbers?: string;
  organisation?: string;
  owner?: string;
  member?: string[];
  except?: string[];
  sameNames?: boolean;
  atOnce?: string;
};

const USUALLY_AT_ONCE = 3;
const MOST_AT_ONCE = 16;
const MOST_RESERVED = 1_000_000_000;

export function importFrom(openForge: () => Forge): Action<undefined> {
  return async (_client, given, source) => {
    const options = given as ImportOptions;
    const forge = openForge();
    const choices = {
      authors: validate(Pairs, options.author ?? []),
      reserveNumbers: wholeNumber("--reserve-numbers", options.reserveNumbers, MOST_RESERVED) ?? 0,
    };
    // A plan needs no server, and a clone's remote is GitHub, so one is asked only if the user has named it.
    const api = !options.plan || options.url || readLogins().length > 0 ? await ApiClient.connect(options) : undefined;
    if (options.organisation !== undefined) return fromOrganisation(forge, source, api, options, choices);
    if (options.owner || options.member || options.sameNames || options.except || options.atOnce) {
      refuse("invalid", "--owner, --member, --same-names, --except and --at-once go with --organisation.");
    }
    return fromRepository(forge, source ?? ".", api, options, choices);
  };
}

function wholeNumber(flag: string, text: string | undefined, most: number): number | undefined {
  if (text === undefined) return undefined;
  const isWithin = /^[1-9]\d*$/.test(text) && Number(text) <= most;
  return isWithin ? Number(text) : refuse("invalid", `${flag} takes a whole number from 1 to ${most}.`);
}

/** `site` is the host's URL, unless the organisation is given by its own. */
function fromOrganisation(
  forge: Forge,
  site: string | undefined,
  api: ApiClient | undefined,
  options: ImportOptions,
  choices: Choices,
): Promise<Printed> {
  if (options.repo) refuse("invalid", "--repo names one repository. For an organisation's name here, use --owner.");
  const text = [site?.replace(/\/$/, ""), options.organisation].filter(Boolean).join("/");
  const advice = forge.name === "GitHub" ? "its name or URL" : "its URL, such as https://git.example.com/acme";
  const address =
    forge.parseAddress(text, "organisation") ??
    refuse("invalid", `${quote(text)} is not an organisation. Give ${advice}.`);
  return bringOrganisation(forge, { name: forge.name, api: address.api, token: forge.token }, address.fullName, api, {
    ...choices,
    owner: options.owner,
    members: validate(Pairs, options.member ?? []),
    except: options.except ?? [],
    sameNames: options.sameNames === true,
    atOnce: wholeNumber("--at-once", options.atOnce, MOST_AT_ONCE) ?? USUALLY_AT_ONCE,
    isPlan: options.plan === true,
  });
}

async function fromRepository(
  forge: Forge,
  text: string,
  api: ApiClient | undefined,
  options: ImportOptions,
  choices: Choices,
): Promise<Printed> {
  const outcome = new Outcome(new Progress());
  if (statSync(text, { throwIfNoEntry: false })?.isDirectory()) {
    if (!options.plan) {
      refuse("invalid", `A clone has no issues or settings. Add --plan, or give its address on ${forge.name}.`);
    }
    const newName = await nameHere(options, api, text);
    return present(outcome, {
      report: await makeReport(filesInFolder(text), newName, api),
      closing: "",
    });
  }

  const forms = forge.name === "GitHub" ? "a folder, owner/name, or" : "a folder or";
  const address =
    forge.parseAddress(text, "repository") ?? refuse("invalid", `${quote(text)} is not ${forms} a repository's URL.`);
  const asked = new HostApi(
    { name: forge.name, api: address.api, token: forge.token },
    `/repos/${address.fullName}`,
    outcome,
  );
  const theirs = await forge.readRepository(asked);
  // Under its present name, so that a redirect means that something has been moved out of it.
  const source = forge.open(asked.at(`/repos/${theirs.fullName}`), theirs, outcome.note);
  const newName = await nameHere(options, api, theirs.name);
  if (options.plan || !api || !newName) return present(outcome, await planRepository(source, api, newName, outcome));
  return present(outcome, await importRepository(source, api, newName, outcome, choices));
}

/** By default it keeps its name, under the caller's account. */
async function nameHere(
  { repo }: ImportOptions,
  api: ApiClient | undefined,
  source: string,
): Promise<string | undefined> {
  if (repo && !/^[^/]+\/[^/]+$/.test(repo)) refuse("invalid", `${quote(repo)} is not written as owner/name.`);
  if (repo || !api) return repo;
  const { user } = await api.get<{ user: { name: string } }>("/api/user");
  return `${user.name}/${basename(resolve(source))}`;
}

function present(outcome: Outcome, { report, closing }: Result): Printed {
  concludeAll([outcome]);
  const parts = [outcome.describe(), report && describeReport(report), closing];
  return { data: { ...report, ...outcome.data }, text: parts.filter(Boolean).join("\n") };
}
