// All that a job inherits from the runner, whose own environment may hold credentials.
import type { Variables } from "./machine.ts";

export const PROXIES = /^(https?|all|no)_proxy$/i;
export const CERTIFICATES =
  /^(SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS|(REQUESTS|CURL)_CA_BUNDLE|GIT_SSL_CA(INFO|PATH))$/;
const SESSION = /^(PATH|HOME|USER|LOGNAME|LANG|LANGUAGE|LC_\w+)$/;

export function inherit(names: string[], patterns: RegExp[] = [SESSION, PROXIES, CERTIFICATES]): Variables {
  const isInherited = (name: string): boolean => names.includes(name) || patterns.some((pattern) => pattern.test(name));
  return Object.fromEntries(Object.entries(process.env as Variables).filter(([name]) => isInherited(name)));
}

/** For a job that has a /tmp of its own, and in which the machine's temporary folder does not exist. */
export function withoutTemporaryFolder(names: string[]): string[] {
  return names.filter((name) => !/^(TMPDIR|TMP|TEMP)$/.test(name));
}
