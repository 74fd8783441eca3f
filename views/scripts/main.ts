// The script of every page. Pages are complete without it. Each module is also listed in `views/script.ts`.

import { tickClocks } from "./clocks.ts";
import { enableCopyButtons } from "./copy.ts";
import { followLinksInPlace } from "./diff/in-place.ts";
import { enableDiffKeys } from "./diff/keys.ts";
import { chooseRanges } from "./diff/ranges.ts";
import { markViewedInPlace } from "./diff/viewed.ts";
import { followDispatchBranch } from "./dispatch-form.ts";
import { keepDrafts } from "./drafts.ts";
import { findHeadings } from "./headings.ts";
import { keepLive } from "./live/keep-live.ts";
import { noticeToggling } from "./live/patch.ts";
import { receiveLines, showNewLines, startLogViewer } from "./log/viewer.ts";
import { enableMarkdownAreas } from "./markdown-area.ts";
import { keepPageIdOnBack, warnOfUnsentFiles } from "./sending.ts";
import { offerSuggestions } from "./suggestions.ts";

enableCopyButtons();
followDispatchBranch();
keepDrafts();
keepPageIdOnBack();
warnOfUnsentFiles();
offerSuggestions();
findHeadings();
enableMarkdownAreas();
followLinksInPlace();
chooseRanges();
markViewedInPlace();
enableDiffKeys();
noticeToggling();
tickClocks();
startLogViewer();
keepLive({ duringUpdate: receiveLines, afterUpdate: showNewLines });
