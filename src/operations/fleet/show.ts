import * as v from "valibot";
import { formatMetrics } from "../../common/prometheus.ts";
import { findBinary } from "../../fleet/binaries.ts";
import { fleetMetrics } from "../../fleet/metrics.ts";
import { serverMetrics } from "../../upkeep/metrics.ts";
import { Nothing, omittable } from "../fields.ts";
import { Download } from "../files.ts";
import { openOperation, userOperation } from "../operation.ts";
import { visibleFleet } from "./access.ts";
import { PoolSummary, RunnerSummary, summarisePools, summariseRunners } from "./shapes.ts";

export const showFleet = userOperation({
  route: "GET /api/instance/fleet",
  summary: "List the pools, queues and runners that the caller manages",
  scope: "fleet:read",
  input: Nothing,
  output: v.object({ pools: v.array(PoolSummary), runners: v.array(RunnerSummary), unassigned_jobs: v.number() }),
  read: (context) => {
    const { pools, loads } = visibleFleet(context);
    return {
      pools: summarisePools(context, pools, loads),
      runners: summariseRunners(
        context,
        loads.flatMap(({ runners }) => runners),
      ),
      unassigned_jobs: loads.find(({ queue }) => !queue)?.waiting ?? 0,
    };
  },
});

export const showMetrics = userOperation({
  route: "GET /api/metrics",
  summary:
    "Read the load of each queue that the caller manages, and for an administrator the server's, in Prometheus's format",
  scope: "fleet:read",
  input: Nothing,
  output: v.instance(Download),
  read: async (context) => {
    const ofFleet = fleetMetrics(visibleFleet(context).loads);
    const ofServer = context.user.isAdmin ? await serverMetrics(context.app) : [];
    return new Download("text/plain; version=0.0.4", formatMetrics([...ofFleet, ...ofServer]));
  },
});

export const downloadRunner = openOperation({
  route: "GET /api/runner/download",
  summary: "Download this release for a `target` such as linux-x64. It holds no secret",
  input: v.object({ target: omittable(v.string()) }),
  output: v.instance(Download),
  read: ({ app }, { target }) =>
    new Download("application/octet-stream", Bun.file(findBinary(app, target)), "reviewos"),
});
