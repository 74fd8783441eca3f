import { type Command, InvalidArgumentError, Option } from "commander";
import { serverCommands } from "./client/commands.ts";
import { collect, example, wholeNumber } from "./options.ts";

const SERVICE_ACCOUNT = "/var/run/secrets/kubernetes.io/serviceaccount";

export function define(program: Command): void {
  const fleet = program.command("fleet").description("Declare pools and queues, and scale them");

  serverCommands(fleet)(
    "apply <file>",
    "Create what a file declares, and report what it does not. Nothing is deleted",
    "apply fleet.yml --plan",
    async (...given) => (await import("./fleet/apply.ts")).applyFleetFile(...given),
  ).option("--plan", "only print what would change");

  fleet
    .command("kubernetes")
    .description("Start a Kubernetes Job with a one-shot runner for each job that waits for a queue")
    .addOption(new Option("--url <url>", "the server").env("REVIEWOS_URL").argParser(origin).makeOptionMandatory())
    .addOption(
      new Option("--token <token>", "the pool's registration token").env("REVIEWOS_TOKEN").makeOptionMandatory(),
    )
    .requiredOption("--template <file>", "a pod template in YAML, whose first container runs `reviewos runner`")
    .option("--queue <name>", "which of the pool's queues, if it has several")
    .option("--max <n>", "the most Jobs at once", wholeNumber, 10)
    .option("--labels <a,b>", "the labels that the pods answer to (default: a runner's own)")
    .option("--tags <k=v,k=v>", "the pods' tags; repeatable", collect)
    .option("--isolation <mode>", "how the pods' runners isolate jobs", "host")
    .option("--runner-url <url>", "the server as pods reach it (default: --url)", origin)
    .option("--namespace <name>", "where the Jobs go (default: this pod's own)")
    .option("--kube-url <url>", "the Kubernetes API (default: this pod's own)", origin)
    .option("--kube-credentials <dir>", "a folder with its `token` and `ca.crt`", SERVICE_ACCOUNT)
    .addHelpText("after", example("fleet kubernetes --template pod.yaml --max 20"))
    .action(async (options) => (await import("./fleet/kubernetes.ts")).runController(options));
}

function origin(text: string): string {
  if (/^https?:\/\//i.test(text) && URL.canParse(text)) return new URL(text).origin;
  throw new InvalidArgumentError("It must start with http:// or https://.");
}
