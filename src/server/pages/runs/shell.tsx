import { ShellPage } from "../../../../views/runs/shell.tsx";
import { queryEntry } from "../../../operations/runs/queries.ts";
import { showJob, showRun } from "../../../operations/runs/runs.ts";
import { closeShell, openShell, readShell, writeShell } from "../../../operations/runs/shells.ts";
import { type Page, repositoryPage } from "../page.ts";

export const SHELL_PAGE: Page = repositoryPage({
  path: "/run/:number/shell",
  ability: "workflow:shell",
  async render({ header, query, call }) {
    const { run } = await call(showRun);
    const { id, obstacle } = await call(queryEntry, { job: query.job });
    const { job } = await call(showJob, { job: id });
    return <ShellPage header={header} run={run} job={job} obstacle={obstacle} />;
  },
  calls: { open: openShell, input: writeShell, output: readShell, close: closeShell },
});
