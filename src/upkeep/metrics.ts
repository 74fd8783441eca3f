// How the server itself is doing: its requests, its one thread, the events that it has yet to act on, and its disk.
import { readdir, statfs } from "node:fs/promises";
import { logFault } from "../common/log.ts";
import type { Metric, Sample } from "../common/prometheus.ts";
import { KIB } from "../common/sizes.ts";
import { endsWithin, MINUTE, SECOND } from "../common/time.ts";
import { type App, DATABASE_FILE } from "../store/app.ts";
import { DOORS, DURATION_BOUNDS, STATUS_CLASSES } from "../store/traffic.ts";

const MEASURE_EVERY = 5 * MINUTE;
const LONGEST_MEASURING = 4 * MINUTE;
const LONGEST_WAIT = 2 * SECOND;
const PARTS = ["database", "repositories", "logs", "blobs", "actions", "other"];

function gauge(name: string, help: string, ...samples: Sample[]): Metric {
  return { name, type: "gauge", help, samples };
}

export async function serverMetrics(app: App): Promise<Metric[]> {
  const stall = { value: Math.round(app.traffic.stalls.longest) / SECOND };
  return [
    ...requestMetrics(app),
    gauge(
      "event_loop_longest_stall_seconds",
      "The longest that the server's thread was blocked in the last five minutes.",
      stall,
    ),
    gauge("memory_bytes", "The server's resident memory.", { value: process.memoryUsage.rss() }),
    ...outboxMetrics(app),
    ...(await diskMetrics(app)),
  ];
}

function requestMetrics({ traffic }: App): Metric[] {
  const counts = DOORS.flatMap((door) => {
    return STATUS_CLASSES.map((status, index) => ({
      value: traffic.of(door).byStatus[index] ?? 0,
      labels: { door, status },
    }));
  });
  const times = DOORS.filter((door) => door !== "held").flatMap((door) => {
    const { byDuration, seconds } = traffic.of(door);
    let total = 0;
    const buckets = DURATION_BOUNDS.map((bound, index) => {
      total += byDuration[index] ?? 0;
      return { suffix: "_bucket", value: total, labels: { door, le: Number.isFinite(bound) ? String(bound) : "+Inf" } };
    });
    const labels = { door };
    return [...buckets, { suffix: "_sum", value: seconds, labels }, { suffix: "_count", value: total, labels }];
  });
  return [
    { name: "http_requests_total", type: "counter", help: "Requests answered since the start.", samples: counts },
    {
      name: "http_request_duration_seconds",
      type: "histogram",
      help: "The time until an answer began.",
      samples: times,
    },
  ];
}

function outboxMetrics({ db }: App): Metric[] {
  const sql = "SELECT count(*) AS waiting, total(failures > 0) AS failing FROM outbox";
  const { waiting = 0, failing = 0 } = db.get<{ waiting: number; failing: number }>(sql) ?? {};
  return [
    gauge("outbox_backlog", "Events that have yet to be acted on.", { value: waiting }),
    gauge("outbox_failing", "Those of them that have failed, and will be tried again.", { value: failing }),
  ];
}

async function diskMetrics(app: App): Promise<Metric[]> {
  if (!app.diskUse || Math.abs(app.now() - app.diskUse.at) >= MEASURE_EVERY) {
    const measuring = measureParts(app.folder).then(
      (bytesByPart) => void Object.assign(app.diskUse ?? {}, { bytesByPart }),
      (error) => logFault("measuring the data folder", error),
    );
    app.diskUse = { ...app.diskUse, at: app.now() };
    await endsWithin(LONGEST_WAIT, measuring);
  }
  const { bsize, blocks, bavail } = await statfs(app.folder);
  const used = Object.entries(app.diskUse.bytesByPart ?? {}).map(([part, value]) => ({ value, labels: { part } }));
  return [
    gauge("disk_used_bytes", "What each part of the data folder takes, measured every five minutes.", ...used),
    gauge("disk_free_bytes", "What is free on the data folder's file system.", { value: bavail * bsize }),
    gauge("disk_size_bytes", "The size of that file system.", { value: blocks * bsize }),
  ];
}

async function measureParts(folder: string): Promise<Record<string, number>> {
  const argv = ["du", "-sk", "--", ...(await readdir(folder))];
  // It complains of files that go while it looks, and counts the rest.
  const du = Bun.spawn(argv, { cwd: folder, stderr: "ignore", timeout: LONGEST_MEASURING });
  du.unref();
  const bytesByPart = Object.fromEntries(PARTS.map((part) => [part, 0]));
  for (const [, kib, name = ""] of (await new Response(du.stdout).text()).matchAll(/^(\d+)\t(.*)$/gm)) {
    const part = name.startsWith(DATABASE_FILE) ? "database" : (PARTS.find((each) => each === name) ?? "other");
    bytesByPart[part] = (bytesByPart[part] ?? 0) + Number(kib) * KIB;
  }
  if (du.signalCode) throw new Error("It took too long.");
  return bytesByPart;
}
