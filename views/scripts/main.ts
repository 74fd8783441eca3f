// The script of every page. Pages are complete without it. Each module is also listed in `views/script.ts`.

import { tickClocks } from "./clocks.ts";
import { enableCopyButtons } from "./copy.ts";
import { followDispatchBranch } from "./dispatch-form.ts";
import { keepDrafts } from "./drafts.ts";
import { findHeadings } from "./headings.ts";
import { keepLive } from "./live/keep-live.ts";
import { receiveLines, showNewLines, startLogViewer } from "./log/viewer.ts";
import { offerSuggestions } from "./suggestions.ts";

enableCopyButtons();
followDispatchBranch();
keepDrafts();
offerSuggestions();
findHeadings();
tickClocks();
startLogViewer();
keepLive({ duringUpdate: receiveLines, afterUpdate: showNewLines });
