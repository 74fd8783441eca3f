import type { Command } from "commander";
import { refuse } from "../../common/refusal.ts";
import type { Connection } from "../api-client.ts";
import { example } from "../options.ts";
import { printJson } from "../output.ts";
import { connect, defaultSuite } from "./destination.ts";

type Options = Connection & { key?: string; json?: boolean };

/** Both `reviewos tests split` and `reviewos-split`. */
export function defineSplit(parent: Command): Command {
  return parent
    .command("split")
    .description("Read test files from standard input, one to a line, and print this node's share")
    .argument("[suite]", "whose timings to use (default: the job's key, or tests)")
    .argument("[nodes]", "how many shards there are (default: the job's parallelism)")
    .argument("[index]", "which one this is, from 0")
    .option("--key <key>", "what the shards of one run share (default: the CI's run, or the commit)")
    .option("--json", "print JSON")
    .addHelpText("after", example("tests split unit 4 0 < files.txt"))
    .action(async (suite = defaultSuite(), givenNodes?: string, givenIndex?: string, options: Options = {}) => {
      const nodes = Number(givenNodes ?? process.env.REVIEWOS_PARALLEL_JOB_COUNT);
      const index = Number(givenIndex ?? process.env.REVIEWOS_PARALLEL_JOB);
      if (Number.isNaN(nodes + index)) {
        refuse("invalid", `Say which shard this is, as in "${suite} 4 0", or give the job a "parallelism".`);
      }
      const lines = (await Bun.stdin.text()).split("\n").map((line) => line.trim());
      const request = { suite, nodes, index, key: options.key, items: lines.filter(Boolean) };
      const { items, note } = await (await connect(options)).split(request);
      if (options.json) return printJson({ items, note });
      console.error(note);
      await Bun.write(Bun.stdout, items.map((item) => `${item}\n`).join(""));
    });
}
