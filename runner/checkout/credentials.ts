// The token and the SSH key: how git gets them during a checkout, what stays for later steps, and how that is removed.
import { basename, join, relative } from "node:path";
import { isObject } from "../../src/common/json.ts";
import type { Job } from "../job/job.ts";
import { configText, type Setting } from "./config-text.ts";
import { words } from "./job-shell.ts";
import { type CheckoutRequest, type SshAccess, serversOf } from "./request.ts";

// The action promises that this host is always known.
const GITHUB_HOST_KEY =
  "github.com ssh-rsa AAAAB3NzaC1yc2EAAAADAQABAAABgQCj7ndNxQowgcQnjshcLrqPEiiphnt+VTTvDP6mHBL9j1aNUkY4Ue1gvwnGLVlOhGeYrnZaMgRK6+PKCUXaDbC7qtbW8gIkhL7aGCsOr/C56SJMy/BCZfxd1nWzAOxSDPgVsmerOBYfNqltV9/hWCqBywINIR+5dIg6JTJ72pcEpEjcYgXkE2YEFXV1JHnsKgbLWNlhScqb2UmyRkQyytRLtL+38TGxkxCflmO+5Z8CSSNY7GidjMIZ7Q4zMjA2n1nGrlTDkzwDCsw+wqFPGQA179cnfGWOWRVruj16z6XyvxvjJwbz0wQZ75XK5tKSb7FNyeIEs4TT4jk+S4dhPeAUC5y+bDYirYgM4GC7uEnztnZyaVWQ7B381AK4Qdrwt51ZqExKbQpTUNn+EjqoTwvqNj4kqx5QUCI0ThS/YkOxJCXmPUWZbhjpCg56i+2aB6CmK2JGhn57K5mj0MNdBXA4/WnwH6XoPWJzK5Nyu2zB3nAZp+S5hpQs+p1vN1/wsjk=";

/** Where a Docker action sees these two folders on GitHub. */
const DOCKER_WORKSPACE = "/github/workspace";
const DOCKER_TEMP = "/github/runner_temp";

const SSH_LIMITS = "-o BatchMode=yes -o ConnectTimeout=30 -o ServerAliveInterval=15";

export class Credentials {
  /** Send the token. Git sends each copy that it finds, and proxies refuse two, so it must find these only once. */
  readonly headers: Setting[];
  readonly #tokenFile: string;
  readonly #keyFile: string;
  readonly #servers: string[];

  constructor(
    private readonly job: Job,
    private readonly request: CheckoutRequest,
  ) {
    const basic = request.token && Buffer.from(`x-access-token:${request.token}`).toString("base64");
    if (basic) job.journal.masker.add(basic);
    this.#servers = serversOf(job, request);
    this.headers = basic ? this.#servers.map((server) => [headerKey(server), `AUTHORIZATION: basic ${basic}`]) : [];
    this.#tokenFile = join(job.folders.temp, `git-credentials-${crypto.randomUUID()}.config`);
    this.#keyFile = join(job.folders.temp, crypto.randomUUID());
  }

  /** For the clones of submodules, which do not read the repository's settings. */
  get forSubmodules(): Setting[] {
    return [...this.headers, ...this.#rewrites()];
  }

  /** Lines that every script which reaches the server starts with. */
  get useKey(): string[] {
    const { ssh } = this.request;
    if (!ssh) return [];
    return [
      'ssh=$(command -v ssh) || { echo "ssh-key needs ssh, which the job\'s PATH lacks."; exit 1; }',
      `export CHECKOUT_SSH="\\"$ssh\\""${words(` ${this.#sshOptions(ssh)}`)}`,
      `export GIT_SSH_COMMAND="$CHECKOUT_SSH ${SSH_LIMITS}"`,
    ];
  }

  writeKey(): string[] {
    const { ssh } = this.request;
    if (!ssh) return [];
    const hosts = words("", ssh.knownHosts, GITHUB_HOST_KEY);
    return [
      // OpenSSH cannot read a key whose lines end in CRLF.
      `(umask 077; printf '%s\\n' ${words(ssh.key.replaceAll("\r\n", "\n"))} > ${words(this.#keyFile)})`,
      `{ cat ~/.ssh/known_hosts 2> /dev/null || :; printf '%s\\n' ${hosts}; } > ${words(`${this.#keyFile}_known_hosts`)}`,
    ];
  }

  /** Run in the checkout. For the token it needs no git. */
  persist(): string[] {
    const { persist, folder, ssh } = this.request;
    if (!persist) return [];
    const keepKey = ssh ? [...this.useKey, 'git config --local core.sshCommand "$CHECKOUT_SSH"'] : [];
    if (persist === "config") return [...keepKey, append(".git/config", this.headers)];

    const includes = (gitFolder: string, file: string): Setting[] => [
      [`includeIf.gitdir:${gitFolder}.path`, file],
      [`includeIf.gitdir:${gitFolder}/worktrees/*.path`, file],
    ];
    const inDocker = join(DOCKER_WORKSPACE, relative(this.job.folders.workspace, folder), ".git");
    const settings = [
      ...includes(join(folder, ".git"), this.#tokenFile),
      ...includes(inDocker, this.#tokenFileInDocker),
    ];
    return [...keepKey, append(this.#tokenFile, this.headers), append(".git/config", settings)];
  }

  /** Run in each submodule, with CHECKOUT_HEADERS set to `headersText`. */
  persistInSubmodule(): string[] {
    const { persist, ssh } = this.request;
    if (!persist) return [];
    const rewrites = this.#rewrites();
    const inDocker = `${DOCKER_WORKSPACE}"\${folder#${words(this.job.folders.workspace)}}"`;
    const includes = [
      `git config --local "includeIf.gitdir:$folder.path" ${words(this.#tokenFile)}`,
      `git config --local includeIf.gitdir:${inDocker}.path ${words(this.#tokenFileInDocker)}`,
    ];
    return [
      "folder=$(git rev-parse --absolute-git-dir)",
      ...(persist === "file" ? includes : ['printf %s "$CHECKOUT_HEADERS" >> "$folder/config"']),
      `git config --local --unset-all ${words(this.#rewriteKey)} || :`,
      ...rewrites.map((setting) => `git config --local --add ${words(...setting)}`),
      ...(ssh ? ['git config --local core.sshCommand "$CHECKOUT_SSH"'] : []),
    ];
  }

  get headersText(): string {
    return configText(this.headers);
  }

  removeFiles(): string {
    return `rm -f ${words(this.#tokenFile, this.#keyFile, `${this.#keyFile}_known_hosts`)}`;
  }

  /** Run in the checkout. Takes out of its settings, and its submodules', what this or any earlier checkout left. */
  removeSettings(): string[] {
    const own = ["core.sshcommand", ...this.#servers.map(headerKey)].map((key) => words(key)).join("|");
    const forget = `
      git config --local --list | while IFS= read -r line; do
        case $line in
          includeif.gitdir:*.path=*/git-credentials-*.config)
            git config --local --unset-all "\${line%.path=*}.path" 'git-credentials-.*[.]config$' || :
            file=\${line##*.path=}
            case $file in ${words(this.job.folders.temp)}/*) [ ! -e "$file" ] || rm -f "$file" ;; esac ;;
          *) case \${line%%=*} in ${own}) git config --local --unset-all "\${line%%=*}" || : ;; esac ;;
        esac
      done`;
    return [forget, `[ ! -d .git/modules ] || git submodule foreach --quiet --recursive ${words(forget)}`];
  }

  get #tokenFileInDocker(): string {
    return join(DOCKER_TEMP, basename(this.#tokenFile));
  }

  get #rewriteKey(): string {
    return `url.${this.#servers[0]}/.insteadOf`;
  }

  /** Without a key, a submodule whose address is the server's SSH one is fetched over HTTP with the token. */
  #rewrites(): Setting[] {
    if (this.request.ssh) return [];
    const prefixes = new Set(this.#servers.map((server) => `git@${new URL(server).hostname}:`));
    const { event } = this.job.assignment.contexts.github;
    const owner = isObject(event) && isObject(event.repository) ? event.repository.owner : undefined;
    // GitHub's form of the address for an organisation that has a certificate authority.
    if (isObject(owner)) prefixes.add(`org-${owner.id}@github.com:`);
    return [...prefixes].map((prefix) => [this.#rewriteKey, prefix]);
  }

  #sshOptions({ isStrict }: SshAccess): string {
    const key = `$RUNNER_TEMP/${basename(this.#keyFile)}`;
    const strictness = isStrict ? " -o StrictHostKeyChecking=yes -o CheckHostIP=no" : "";
    return `-i "${key}"${strictness} -o "UserKnownHostsFile=${key}_known_hosts"`;
  }
}

function headerKey(server: string): string {
  return `http.${server}/.extraheader`;
}

function append(file: string, settings: Setting[]): string {
  return `printf %s ${words(configText(settings))} >> ${words(file)}`;
}
