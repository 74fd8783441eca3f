// The script of every page. Pages are complete without it. Each module is also listed in `views/script.ts`.

import { tickClocks } from "./clocks.ts";
import { findHeadings } from "./headings.ts";
import { keepLive } from "./live/keep-live.ts";
import { receiveLines, showNewLines, startLogViewer } from "./log/viewer.ts";

findHeadings();
tickClocks();
startLogViewer();
keepLive({ duringUpdate: receiveLines, afterUpdate: showNewLines });
