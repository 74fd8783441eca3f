export { changeFleet } from "./change.ts";
export { downloadRunner, showFleet, showMetrics } from "./show.ts";
