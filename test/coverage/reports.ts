// Reports for the tests: those that real tools wrote (see fixtures/coverage/record), and LCOV made to order.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { capture, PROJECT, REVIEWOS } from "../support/shell.ts";

const FIXTURES = join(PROJECT, "fixtures/coverage");

export function recorded(name) {
  return readFileSync(join(FIXTURES, "reports", name), "utf8");
}

/** The files that the tools measured. */
export const SHOP = Object.fromEntries(
  [...new Bun.Glob("**").scanSync(join(FIXTURES, "project"))].map((path) => {
    return [path, readFileSync(join(FIXTURES, "project", path), "utf8")];
  }),
);

/** For each path, a character for each line: 1 ran, 0 did not, p took one of two branches, and a dot is not code. */
export function lcov(files) {
  const rowsOf = (mark, index) => {
    if (mark === ".") return [];
    const branches = mark === "p" ? [`BRDA:${index + 1},0,0,1`, `BRDA:${index + 1},0,1,0`] : [];
    return [`DA:${index + 1},${mark === "0" ? 0 : 3}`, ...branches];
  };
  const records = Object.entries(files).map(([path, marks]) => [
    `SF:${path}`,
    ...[...marks].flatMap(rowsOf),
    "end_of_record",
  ]);
  return `${records.flat().join("\n")}\n`;
}

/** As another CI would send it. */
export async function upload({ instance, caller, owner, name }, fields, body) {
  const query = new URLSearchParams({ owner, repo: name, ...fields });
  const headers = { authorization: `Bearer ${caller.token}`, "content-type": "application/octet-stream" };
  const sent = await fetch(`${instance.url}/api/repos/coverage/report?${query}`, { method: "POST", headers, body });
  return { status: sent.status, ...(await sent.json()) };
}

/** As `reviewos coverage report` would in the job of a stub runner. */
export async function uploadFromJob({ url }, { credential }, files, message = {}) {
  const query = new URLSearchParams({ message: JSON.stringify(message) });
  const headers = { authorization: `Bearer ${credential}`, "reviewos-protocol": "1" };
  const sent = await fetch(`${url}/api/runner/coverage/report?${query}`, {
    method: "POST",
    headers,
    body: lcov(files),
  });
  return { status: sent.status, ...(await sent.json()) };
}

export async function coverageOf(project, subject) {
  await project.instance.quiet();
  return project.get("/api/repos/coverage", subject);
}

/** The marks of a page, by line. */
export function marksOn({ document }) {
  const marks = [...document.querySelectorAll(".line-coverage")];
  return Object.fromEntries(marks.map((mark) => [mark.parentElement.textContent, mark.getAttribute("aria-label")]));
}

export function cli({ instance, caller, owner, name, tree }, words, cwd = tree) {
  const env = { REVIEWOS_URL: instance.url, REVIEWOS_TOKEN: caller.token, REVIEWOS_REPOSITORY: `${owner}/${name}` };
  return capture([...REVIEWOS, ...words], { cwd, env });
}
