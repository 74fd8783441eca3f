// The browser's modules, as text, so that the source, the package and the compiled program all bundle them the same way.

import htmlDelta from "../src/common/html-delta.ts" with { type: "text" };
import suggestionBlock from "../src/common/suggestion-block.ts" with { type: "text" };
import time from "../src/common/time.ts" with { type: "text" };
import browsingFileFinder from "./scripts/browsing/file-finder.ts" with { type: "text" };
import browsingLastCommits from "./scripts/browsing/last-commits.ts" with { type: "text" };
import browsingLineRanges from "./scripts/browsing/line-ranges.ts" with { type: "text" };
import browsingShortcuts from "./scripts/browsing/shortcuts.ts" with { type: "text" };
import clocks from "./scripts/clocks.ts" with { type: "text" };
import copy from "./scripts/copy.ts" with { type: "text" };
import diffInPlace from "./scripts/diff/in-place.ts" with { type: "text" };
import diffKeys from "./scripts/diff/keys.ts" with { type: "text" };
import diffRanges from "./scripts/diff/ranges.ts" with { type: "text" };
import diffViewed from "./scripts/diff/viewed.ts" with { type: "text" };
import dispatchForm from "./scripts/dispatch-form.ts" with { type: "text" };
import draftStore from "./scripts/draft-store.ts" with { type: "text" };
import drafts from "./scripts/drafts.ts" with { type: "text" };
import headings from "./scripts/headings.ts" with { type: "text" };
import liveConnection from "./scripts/live/connection.ts" with { type: "text" };
import liveKeepLive from "./scripts/live/keep-live.ts" with { type: "text" };
import liveOwnDrawing from "./scripts/live/own-drawing.ts" with { type: "text" };
import livePairing from "./scripts/live/pairing.ts" with { type: "text" };
import livePatch from "./scripts/live/patch.ts" with { type: "text" };
import logBlocks from "./scripts/log/blocks.ts" with { type: "text" };
import logFind from "./scripts/log/find.ts" with { type: "text" };
import logFollowing from "./scripts/log/following.ts" with { type: "text" };
import logFullScreen from "./scripts/log/full-screen.ts" with { type: "text" };
import logGroups from "./scripts/log/groups.ts" with { type: "text" };
import logLineLinks from "./scripts/log/line-links.ts" with { type: "text" };
import logLoading from "./scripts/log/loading.ts" with { type: "text" };
import logViewer from "./scripts/log/viewer.ts" with { type: "text" };
import main from "./scripts/main.ts" with { type: "text" };
import markdownArea from "./scripts/markdown-area.ts" with { type: "text" };
import scrollPosition from "./scripts/scroll-position.ts" with { type: "text" };
import sending from "./scripts/sending.ts" with { type: "text" };
import suggestions from "./scripts/suggestions.ts" with { type: "text" };

export const SCRIPT_SOURCES: Record<string, string> = {
  "/src/common/html-delta.ts": htmlDelta,
  "/src/common/suggestion-block.ts": suggestionBlock,
  "/src/common/time.ts": time,
  "/views/scripts/browsing/file-finder.ts": browsingFileFinder,
  "/views/scripts/browsing/last-commits.ts": browsingLastCommits,
  "/views/scripts/browsing/line-ranges.ts": browsingLineRanges,
  "/views/scripts/browsing/shortcuts.ts": browsingShortcuts,
  "/views/scripts/clocks.ts": clocks,
  "/views/scripts/copy.ts": copy,
  "/views/scripts/diff/in-place.ts": diffInPlace,
  "/views/scripts/diff/keys.ts": diffKeys,
  "/views/scripts/diff/ranges.ts": diffRanges,
  "/views/scripts/diff/viewed.ts": diffViewed,
  "/views/scripts/dispatch-form.ts": dispatchForm,
  "/views/scripts/draft-store.ts": draftStore,
  "/views/scripts/drafts.ts": drafts,
  "/views/scripts/headings.ts": headings,
  "/views/scripts/live/connection.ts": liveConnection,
  "/views/scripts/live/keep-live.ts": liveKeepLive,
  "/views/scripts/live/own-drawing.ts": liveOwnDrawing,
  "/views/scripts/live/pairing.ts": livePairing,
  "/views/scripts/live/patch.ts": livePatch,
  "/views/scripts/log/blocks.ts": logBlocks,
  "/views/scripts/log/find.ts": logFind,
  "/views/scripts/log/following.ts": logFollowing,
  "/views/scripts/log/full-screen.ts": logFullScreen,
  "/views/scripts/log/groups.ts": logGroups,
  "/views/scripts/log/line-links.ts": logLineLinks,
  "/views/scripts/log/loading.ts": logLoading,
  "/views/scripts/log/viewer.ts": logViewer,
  "/views/scripts/main.ts": main,
  "/views/scripts/markdown-area.ts": markdownArea,
  "/views/scripts/scroll-position.ts": scrollPosition,
  "/views/scripts/sending.ts": sending,
  "/views/scripts/suggestions.ts": suggestions,
};

export async function bundleScript(): Promise<string> {
  const { outputs } = await Bun.build({ entrypoints: ["/views/scripts/main.ts"], files: SCRIPT_SOURCES, minify: true });
  return new Response(outputs[0]).text();
}
