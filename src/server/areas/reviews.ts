import type { Area } from "./area.ts";

export const REVIEWS: Area = { routes: [] };
