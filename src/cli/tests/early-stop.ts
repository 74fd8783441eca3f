// Whether a test command stops at its first failure. If it does, a muted failure hides the tests after it.
import { existsSync, readFileSync } from "node:fs";

const FLAG =
  /(?<![^\s"'=])(--exitfirst|--maxfail|--bail|--?fail-?fast|--stop-on-(failure|defect))(?![\w-]|[= ](0|false)\b)/;
const PYTEST_FLAG = /(?<=\bpytest\b.*[\s"'=])-[qsv]*x[qsv]*(?![^\s"'])/;
const PYTEST_OPTIONS = /^addopts\b.*(?:\r?\n[ \t].*)*/m;
const BAIL = /^[^#/\n]*\bbail["']?\s*:\s*(true|[1-9])/m;
const CARRIES_ON = /--no-fail-fast|--nff\b|--max-fail[= ]all|^\s*fail-fast\s*=\s*false/m;

const VARIABLES = ["PYTEST_ADDOPTS", "GOFLAGS", "SPEC_OPTS"];
const PYTEST_FILES = "{pytest.ini,.pytest.ini,pytest.toml,pyproject.toml,setup.cfg,tox.ini}";
const JAVASCRIPT_FILES = "{.mocharc,jest.config,vitest.config,vite.config}.*";

/** The setting that makes it stop, in words. `isNextest` is for a report by nextest, which stops unless told not to. */
export function findEarlyStop(command: string[], isNextest: boolean): string | undefined {
  const line = [...command, packageScript(command)].join(" ");
  const flag = flagIn(line);
  if (flag) return flag;
  if (isNextest && !CARRIES_ON.test(`${line}\n${read(".config/nextest.toml")}`)) return "no --no-fail-fast";

  const variable = VARIABLES.find((name) => flagIn(`pytest ${process.env[name] ?? ""}`));
  if (variable) return `${variable}=${process.env[variable]}`;
  const file =
    fileWhere(PYTEST_FILES, (text) => flagIn(`pytest ${PYTEST_OPTIONS.exec(text)?.[0].replace(/\s+/g, " ")}`)) ??
    fileWhere(JAVASCRIPT_FILES, (text) => BAIL.test(text)) ??
    fileWhere(".rspec", flagIn) ??
    fileWhere("phpunit.{xml,xml.dist,dist.xml}", (text) => /stopOn(Failure|Defect|Error)="true"/.test(text));
  return file && `the settings in ${file}`;
}

function flagIn(line: string): string | undefined {
  return (FLAG.exec(line) ?? PYTEST_FLAG.exec(line))?.[0];
}

/** What `npm test` or `yarn run NAME` stands for. */
function packageScript([program = "", ...args]: string[]): string {
  if (!["npm", "pnpm", "yarn", "bun"].includes(program)) return "";
  const name = args.find((word) => word !== "run" && !word.startsWith("-")) ?? "";
  return String(JSON.parse(read("package.json") || "{}").scripts?.[name] ?? "");
}

function fileWhere(pattern: string, stops: (text: string) => unknown): string | undefined {
  return [...new Bun.Glob(pattern).scanSync({ dot: true })].find((name) => stops(read(name)));
}

function read(path: string): string {
  return existsSync(path) ? new TextDecoder().decode(readFileSync(path)) : "";
}
