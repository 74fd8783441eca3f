import type { Command } from "commander";
import { addConnectionOptions } from "./api-client.ts";
import { addSubjectOptions } from "./client/destination.ts";
import { collect, example } from "./options.ts";
import { printJson } from "./output.ts";
import { harmless } from "./terminal.ts";
import { connect, defaultSuite } from "./tests/destination.ts";
import { report } from "./tests/report.ts";
import { defineSplit } from "./tests/split.ts";

const REPORT_EXAMPLES = `
Inside a job, no option is needed. Examples:
  reviewos tests report -- pytest --junitxml=junit.xml
  reviewos tests report --suite unit 'build/test-results/**/*.xml'`;

export function define(program: Command): void {
  const tests = program.command("tests").description("Report test results from any CI, and split suites by them");

  addSubjectOptions(tests.command("report [files...]"))
    .usage("[options] [files...] [-- command...]")
    .description("Send JUnit or JSON reports, after running the command if there is one. Muted tests do not fail it")
    .option("--suite <name>", "the suite (default: the job's key, or tests)")
    .option("--key <key>", "what makes a resend a resend (default: from the CI's run and the report)")
    .option("--tag <name=value>", "a dimension, such as browser=firefox; may be repeated", collect)
    .option("--use-verdict", "exit with the server's verdict, whichever status the command gives for failed tests")
    .option("--json", "print each receipt as a line of JSON")
    .addHelpText("after", REPORT_EXAMPLES)
    .action(async (words: string[], options) => {
      const command = process.argv.includes("--") ? process.argv.slice(process.argv.indexOf("--") + 1) : [];
      process.exitCode = await report(words.slice(0, words.length - command.length), command, options);
    });

  addConnectionOptions(defineSplit(tests));

  addConnectionOptions(tests.command("skipped [suite]"))
    .description("Print the scope and name of each test that is not to be run, with a tab between")
    .option("--json", "print JSON")
    .addHelpText("after", example("tests skipped unit"))
    .action(async (suite: string | undefined, options) => {
      const skipped = await (await connect(options)).skipped(suite ?? defaultSuite());
      if (options.json) return printJson({ tests: skipped });
      for (const { scope, name } of skipped) console.log(harmless(`${scope}\t${name}`));
    });
}
