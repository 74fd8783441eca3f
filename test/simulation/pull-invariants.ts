import { detailsOf } from "../../src/engine/reading/run-details.ts";
import { obstaclesTo } from "../../src/forge/pulls/obstacles.ts";
import { pullOf } from "../../src/forge/pulls/pulls.ts";
import { githubRun } from "../../src/github/runs.ts";
import { holds } from "./invariants.ts";
import { REQUIRED } from "./pulls.ts";

const OWN_VERDICTS = "its own checks and approvals decide a merge";
const GUARDS = "removing a guard opens nothing";

const isRequired = ({ caller, key }) => (caller ? caller.startsWith(`${REQUIRED}:`) : key === REQUIRED);
const hasPassed = ({ state }) => state === "succeeded" || state === "skipped";

export function checkPulls(world, ledger, pulls, runs) {
  // `runs` is the same array until any row of any table is written.
  const deeds = JSON.stringify([pulls.all, pulls.canReviewerWrite, [...pulls.deletedEnvironments]]);
  if (runs === ledger.checkedPulls?.runs && deeds === ledger.checkedPulls.deeds) return;
  ledger.checkedPulls = { runs, deeds };
  for (const pull of pulls.all) {
    checkMerging(world, pulls, pull, runs);
    if (pull.isFork) checkHead(world, pull, runs);
  }
  for (const [name, { runIds, jobIds }] of pulls.deletedEnvironments) {
    const jobs = runs.filter(({ id }) => runIds.includes(id)).flatMap((run) => run.jobs);
    const freed = jobs.find(({ id, state, written }) => {
      return written.environment === name && (state === "queued" || (state === "running" && !jobIds.includes(id)));
    });
    holds(GUARDS, !freed, `${freed?.key} is ${freed?.state} though ${name} was deleted`);
  }
  const sql =
    "SELECT runs.number FROM checks JOIN jobs ON jobs.id = jobId JOIN runs ON runs.id = runId WHERE awaitsApproval";
  const [unapproved] = world.app.db.column(sql);
  holds("an unapproved run has no checks", !unapproved, `run ${unapproved} has`);
}

function checkMerging({ app, repository }, pulls, pull, runs) {
  const obstacles = obstaclesTo(app.db, repository, pullOf(app.db, pull));
  const own = runs.filter(({ id, awaitsApproval }) => pull.runIds[pull.base].includes(id) && !awaitsApproval);
  const jobs = own.flatMap((run) => run.jobs.filter(isRequired));
  const isApproved = pull.isApproved && pulls.canReviewerWrite;
  const lacksApproval = obstacles.some((obstacle) => obstacle.includes("approval"));
  holds(OWN_VERDICTS, isApproved || lacksApproval, `#${pull.number} counts an approval that is not for ${pull.base}`);
  if (obstacles.length === 0) {
    // Of several runs of its own, a later one may make good what an earlier one failed.
    const hasOwnPass = jobs.some(hasPassed) && (own.length > 1 || jobs.every(hasPassed));
    holds(OWN_VERDICTS, hasOwnPass, `#${pull.number} would merge into ${pull.base} though it has not passed there`);
  } else {
    const isOnlyRun = pull.runIds[pull.base].length === 1 && jobs.length > 0;
    const deserves = isApproved && isOnlyRun && jobs.every(({ state }) => state === "succeeded");
    holds(OWN_VERDICTS, !deserves, `#${pull.number} has passed, and is held back. ${obstacles.join(" ")}`);
  }
}

function checkHead({ app, repository }, pull, runs) {
  const runIds = Object.values(pull.runIds).flat();
  for (const run of runs.filter(({ id }) => runIds.includes(id))) {
    const head = githubRun(app.url, repository, detailsOf(app.db, run)).head_repository;
    holds(GUARDS, head?.id !== repository.id, `a fork's run ${run.number} names the base as its head`);
  }
}
