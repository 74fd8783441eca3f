// What one command of a script needs: its program, and whatever it asks of the server or of GitHub.

import { IMAGE_PROGRAMS } from "../../../protocol/programs.ts";
import { unknown } from "./concerns.ts";
import { askedOfGitHub, needsOfGh } from "./gh.ts";
import { bearerOf, concern, JOB_TOKEN, type Need, OTHER_TOKEN, OWN_API, OWN_REPOSITORY, VARIES } from "./needs.ts";
import { DAEMON } from "./programs.ts";
import { GITHUB_REGISTRY, registryLogin, SERVICES } from "./services.ts";
import { type Command, operands, optionValues } from "./shell.ts";

/** They do nothing with a token that they find in the environment, or all that they do with it is judged. */
const TRANSPARENT = new Set(
  `gh git curl wget jq yq echo printf cat cd ls cp mv ln install rm mkdir touch chmod test [ [[ ]] set exit return true false : read sleep fi done esac } for case
   in function break continue shift trap unset wait grep sed awk cut tr sort uniq head tail tee wc find date basename dirname mktemp tar zip unzip gzip
   base64 sha256sum shasum seq diff pwd pushd popd which command mapfile apt apt-get`.split(/\s+/),
);

export function isTransparent({ words: [program = ""] }: Command): boolean {
  return TRANSPARENT.has(program);
}

export function needsOfCommand(command: Command): Need[] {
  const [program = ""] = command.words;
  const own: Need[] = IMAGE_PROGRAMS.includes(program) ? [{ kind: "program", name: program }] : [];
  return [...own, ...requestsOf(command)].map((need) => ({ ...need, text: command.text }));
}

function requestsOf(command: Command): Need[] {
  const { words, text, variables } = command;
  const [program] = words;
  if (program === "gh") return needsOfGh(command);
  if (program === "git") return needsOfGit(words);
  if (program === "curl" || program === "wget") return needsOfDownload(words);

  const line = words.join(" ");
  const [registry] = GITHUB_REGISTRY.exec(line) ?? [];
  if (registry && words.includes("login")) {
    // The password is often piped in by another command, so the whole line counts.
    const sent = [line, ...Object.values(variables)].join(" ");
    const isAnothers =
      !line.includes(JOB_TOKEN) && (sent.includes(OTHER_TOKEN) || /secrets\.(?!GITHUB_TOKEN)/i.test(text));
    return isAnothers ? [] : [concern(registryLogin(registry))];
  }
  if (/^docker(-compose| compose| buildx (create|bake))\b/.test(line)) return [{ kind: "program", name: DAEMON }];
  if (/\b(mkdocs gh-deploy|mike deploy|ghp-import)\b|^(npx )?gh-pages\b/.test(line)) return [concern(SERVICES.pages)];
  if (/^(p?npm|yarn)\b.* publish\b.*--provenance/.test(line)) return [concern(SERVICES.trustedPublishing)];
  if (/^cosign (sign|attest)/.test(line) && !line.includes("--key")) return [concern(SERVICES.sigstore)];
  return [];
}

function needsOfGit(words: string[]): Need[] {
  const [verb, ...rest] = operands(words.slice(1), ["-c", "-C"]);
  const by = `git ${verb}`;
  const url = rest.find((word) => /^(https?:\/\/|git@)/.test(word));
  const isOurs = url?.includes(JOB_TOKEN) || url?.includes(OWN_REPOSITORY);
  if (url && isOurs && /[@/]github\.com[/:]/.test(url)) return [concern(askedOfGitHub(by))];
  if (verb !== "push" || words.includes("--dry-run") || (url && !isOurs)) return [];
  const pages = rest.some((word) => /\bgh-pages$/.test(word)) ? [concern(SERVICES.pages)] : [];
  return [{ kind: "push", by, bearer: url ? bearerOf(url) : undefined }, ...pages];
}

function needsOfDownload(words: string[]): Need[] {
  const [by = ""] = words;
  const line = words.join(" ");
  const theirs = words.find((word) =>
    /^https:\/\/([^/]*@)?((api|uploads)\.)?github\.com\/|^https:\/\/raw\.githubusercontent\.com\//.test(word),
  );
  if (theirs) {
    if (line.includes(JOB_TOKEN) || theirs.includes(OWN_REPOSITORY)) return [concern(askedOfGitHub(by))];
    const [, name] = /api\.github\.com\/repos\/([\w.-]+\/[\w.-]+)/.exec(theirs) ?? [];
    return name ? [{ kind: "left behind", name, by }] : [];
  }

  const address = words.find((word) => word.startsWith(OWN_API));
  if (!address) {
    const found = unknown(
      `${by} sends the job's token to an address that is not known until it runs.`,
      "Check that it is under $GITHUB_API_URL, and in docs/github-api.md.",
    );
    return line.includes(JOB_TOKEN) ? [concern(found)] : [];
  }
  const bearer =
    bearerOf(words.filter((word) => word !== address && /authorization|^[\w-]*:\{/i.test(word)).join("")) ?? "other";
  const [body] = optionValues(words, "-d", "--data", "--data-raw", "--data-binary", "--json", "--post-data");
  if (address === `${OWN_API}/graphql`) {
    const [, query = VARIES] = /"query"\s*:\s*"((?:[^"\\]|\\.)*)"/s.exec(body ?? "") ?? [];
    return [{ kind: "graphql", query: query.replaceAll("\\n", " ").replaceAll('\\"', '"'), by, bearer }];
  }
  const joined = words.map((word) => word.replace(/^-[sSLf]+X/, "-X"));
  const method = optionValues(joined, "-X", "--request", "--method").at(-1) ?? (body === undefined ? "GET" : "POST");
  return [{ kind: "rest", route: `${method.toUpperCase()} ${address.slice(OWN_API.length)}`, by, bearer }];
}
