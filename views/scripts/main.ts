// The script of every page. Pages are complete without it. Each module is also listed in `views/script.ts`.
import { findHeadings } from "./headings.ts";
import { keepLive } from "./live.ts";

findHeadings();
keepLive();
