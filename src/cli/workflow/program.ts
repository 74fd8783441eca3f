// Bundles a workflow's program with what it imports, and runs that apart from this process's own globals.
import { readFileSync } from "node:fs";
import { SourceMap } from "node:module";
import { dirname, relative, resolve } from "node:path";
import { SourceTextModule, SyntheticModule } from "node:vm";
import { refuse } from "../../common/refusal.ts";
import { formatProblem, type Problem } from "../../workflow/problem.ts";
import { Surroundings } from "./surroundings.ts";

const BUNDLE = "workflow-program.js";
const FRAME = new RegExp(`${BUNDLE}:(\\d+):(\\d+)`, "g");
const SAME_EVERYWHERE =
  "A workflow has to come out the same everywhere. Write the value in the program, read it from a file, or leave it " +
  "to an expression or a step.";

type SourcePosition = { file: string; line: number; column: number };
type Complaint = Pick<Problem, "rule" | "message" | "fix">;

export class Program {
  private constructor(
    private readonly path: string,
    private readonly code: string,
    private readonly map: SourceMap,
  ) {}

  static async load(path: string): Promise<Program> {
    const { outputs, logs } = await Bun.build({
      entrypoints: [resolve(path)],
      target: "bun",
      external: ["reviewos"],
      sourcemap: "external",
      // Otherwise the bundler would fill these in, or run code, before anything could object.
      define: { "process.env.NODE_ENV": "process.env.NODE_ENV", "process.env.BUN_ENV": "process.env.BUN_ENV" },
      ...{ macros: false },
      treeShaking: false,
      throw: false,
    });
    const [code, map] = outputs;
    if (code && map) return new Program(path, await code.text(), new SourceMap(JSON.parse(await map.text())));
    const errors = logs.map(({ message, position }) => {
      const complaint = { rule: "program", message, fix: "Correct the program." };
      return position ? describeAt(position, complaint) : `${path}: ${message}`;
    });
    return refuse("conflict", errors.join("\n\n"));
  }

  /** Returns its default export. Each run starts afresh. */
  async run(): Promise<unknown> {
    let forbidden: string | undefined;
    const surroundings = new Surroundings((name, reads) => {
      const complaint = { rule: "not-repeatable", message: `${name} reads ${reads}`, fix: SAME_EVERYWHERE };
      forbidden ??= this.#describe(new Error().stack, complaint);
      throw new Error(complaint.message);
    });
    const exported = await this.#evaluate(surroundings).catch((error) => {
      const complaint = { rule: "program", message: error?.message ?? String(error), fix: "Correct the program." };
      return refuse("conflict", forbidden ?? this.#describe(error?.stack, complaint));
    });
    // The program may have caught the error and carried on.
    return forbidden ? refuse("conflict", forbidden) : exported;
  }

  async #evaluate(surroundings: Surroundings): Promise<unknown> {
    const { context } = surroundings;
    const file = resolve(this.path);
    const provide = async (specifier: string): Promise<SyntheticModule> => {
      const exports = Object.entries(surroundings.module(specifier));
      const names = exports.map(([name]) => name);
      const fill = (): void => {
        for (const [name, value] of exports) provided.setExport(name, value);
      };
      const provided = new SyntheticModule(names, fill, { context });
      await provided.link(provide);
      await provided.evaluate();
      return provided;
    };
    const module = new SourceTextModule(`${this.code}\n//# sourceURL=${BUNDLE}`, {
      context,
      importModuleDynamically: provide,
      initializeImportMeta(meta) {
        const dir = dirname(file);
        const url = Bun.pathToFileURL(file).href;
        const require = (specifier: string): object => surroundings.module(specifier);
        Object.assign(meta, { dir, dirname: dir, url, require, env: surroundings.standIn("import.meta.env") });
      },
    });
    await module.link(provide);
    await module.evaluate();
    return (module.namespace as { default?: unknown }).default;
  }

  /** At the innermost line of the program's own that the stack passes through. */
  #describe(stack = "", complaint: Complaint): string {
    for (const [, line, column] of stack.matchAll(FRAME)) {
      const entry = this.map.findEntry(Number(line) - 1, Number(column) - 1);
      if (!("originalSource" in entry) || !entry.originalSource) continue;
      const place = { file: entry.originalSource, line: entry.originalLine + 1, column: entry.originalColumn + 1 };
      return describeAt(place, complaint);
    }
    return `${this.path}: ${complaint.message}\n${complaint.fix}`;
  }
}

function describeAt({ file, line, column }: SourcePosition, complaint: Complaint): string {
  const excerpt = new TextDecoder().decode(readFileSync(file)).split(/\r?\n/)[line - 1] ?? "";
  return formatProblem(relative(".", file), { ...complaint, line, column: Math.max(column, 1), length: 1, excerpt });
}
