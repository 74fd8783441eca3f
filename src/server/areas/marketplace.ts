import type { Area } from "./area.ts";

export const MARKETPLACE: Area = { routes: [] };
