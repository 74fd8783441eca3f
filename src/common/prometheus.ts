// Prometheus's text format.

/** `suffix` is for the parts of a histogram, such as `_bucket`. */
export type Sample = { value: number; labels?: Record<string, string>; suffix?: string };

export type Metric = { name: string; type: "gauge" | "counter" | "histogram"; help: string; samples: Sample[] };

export function formatMetrics(metrics: Metric[]): string {
  const lines = metrics.flatMap(({ name, type, help, samples }) => [
    `# HELP reviewos_${name} ${help}`,
    `# TYPE reviewos_${name} ${type}`,
    ...samples.map(({ value, labels, suffix = "" }) => `reviewos_${name}${suffix}${formatLabels(labels)} ${value}`),
  ]);
  return `${lines.join("\n")}\n`;
}

function formatLabels(labels: Record<string, string> = {}): string {
  const pairs = Object.entries(labels).map(([name, value]) => `${name}=${JSON.stringify(value)}`);
  return pairs.length > 0 ? `{${pairs.join(",")}}` : "";
}
