// Reports for the tests: those that real scanners wrote (see fixtures/findings/record), and SARIF made to order.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { capture, PROJECT, REVIEWOS } from "../support/shell.ts";

const FIXTURES = join(PROJECT, "fixtures/findings");

export function recorded(name) {
  return readFileSync(join(FIXTURES, "reports", name), "utf8");
}

/** The files that they scanned. */
export const SCANNED = Object.fromEntries(
  [...new Bun.Glob("**").scanSync({ cwd: join(FIXTURES, "project"), dot: true })].map((path) => {
    return [path, readFileSync(join(FIXTURES, "project", path), "utf8")];
  }),
);

export function location(uri, startLine, message) {
  return {
    physicalLocation: { artifactLocation: { uri }, region: { startLine } },
    message: message && { text: message },
  };
}

/** A result's other fields are SARIF's own, and so are the run's. */
export function sarif(found, { tool = "lint", help, ...run } = {}) {
  const results = found.map(({ path, line, rule = "bad", message = "It is bad.", ...others }) => {
    return { ruleId: rule, level: "error", message: { text: message }, locations: [location(path, line)], ...others };
  });
  const rules =
    help && [...new Set(results.map(({ ruleId }) => ruleId))].map((id) => ({ id, help: { markdown: help } }));
  return JSON.stringify({ version: "2.1.0", runs: [{ tool: { driver: { name: tool, rules } }, results, ...run }] });
}

export function packed(text) {
  return Buffer.from(Bun.gzipSync(text)).toString("base64");
}

async function post(address, token, body) {
  const headers = {
    authorization: `Bearer ${token}`,
    "content-type": "application/octet-stream",
    "reviewos-protocol": "1",
  };
  const sent = await fetch(address, { method: "POST", headers, body });
  const answer = await sent.json();
  if (!sent.ok) throw new Error(`${sent.status} ${answer.error.message}`);
  return answer;
}

/** As another CI would. A refusal throws "422 The message". */
export function sendSarif({ instance, caller, owner, name }, fields, body) {
  const query = new URLSearchParams({ owner, repo: name, ...fields });
  return post(`${instance.url}/api/repos/findings/report?${query}`, caller.token, body);
}

export function sendSarifFromJob({ url }, { credential }, body, fields = {}) {
  return post(
    `${url}/api/runner/findings/report?${new URLSearchParams({ message: JSON.stringify(fields) })}`,
    credential,
    body,
  );
}

/** A scanner that objects to each line with "bad" in it. It reads the working tree's copy of the commit. */
export async function scan(project, sha, options) {
  const { stdout } = await capture(["git", "grep", "--line-number", "bad", sha, "--", "*.txt"], { cwd: project.tree });
  const found = [...stdout.matchAll(/^\w+:([^:]+):(\d+):(.*)$/gm)].map(([, path, line, text]) => {
    return { path, line: Number(line), message: text.trim(), level: text.includes("slightly") ? "warning" : "error" };
  });
  return sarif(found, options);
}

export function reviewos({ instance, caller, owner, name, tree }, words, cwd = tree) {
  const env = { REVIEWOS_URL: instance.url, REVIEWOS_TOKEN: caller.token, REVIEWOS_REPOSITORY: `${owner}/${name}` };
  return capture([...REVIEWOS, ...words], { cwd, env });
}
