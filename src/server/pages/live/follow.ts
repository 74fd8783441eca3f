// Puts a viewer of a live page in the room of those to whom it looks the same.
import { Refusal } from "../../../common/refusal.ts";
import { roleOf } from "../../../forge/access.ts";
import { type PageContext, type RepositoryPageContext, resolveVisitor } from "../context.ts";
import type { PageDefinition } from "../page.ts";
import { ownAddress, respond } from "../respond.tsx";
import { EventStream } from "./event-stream.ts";
import { type Drawing, LiveRoom, type Subject, type Viewer } from "./room.ts";

/** `enter` checks that a visitor may see the page. */
export async function followPage<Context extends PageContext>(
  page: PageDefinition<Context>,
  context: Context,
  enter: (context: PageContext) => Context,
): Promise<Response> {
  const { app, request } = context;
  const key = roomKey(page, context);
  const admit = (): Context | undefined => {
    try {
      const current = enter({ ...context, ...resolveVisitor(context) });
      return roomKey(page, current) === key ? current : undefined;
    } catch (error) {
      if (error instanceof Refusal) return undefined;
      throw error;
    }
  };
  let room = app.liveRooms.get(key) as LiveRoom<Context> | undefined;
  if (!room) {
    const subject = await findSubjectOnce(key, page, context);
    const open = (): LiveRoom<Context> => new LiveRoom(app, subject, () => app.liveRooms.delete(key));
    room = app.liveRooms.getOrInsertComputed(key, open) as LiveRoom<Context>;
  }

  const stream = new EventStream(request);
  const viewer: Viewer<Context> = { stream, admit, version: request.headers.get("last-event-id") };
  room.join(viewer);
  const leaving = context.leaving();
  if (leaving.aborted) room.leave(viewer);
  else leaving.addEventListener("abort", () => room.leave(viewer));
  return stream.response;
}

/** Opening a feed reads the end of a log, and after a restart every viewer comes back at the same moment. */
function findSubjectOnce<Context extends PageContext>(
  key: string,
  page: PageDefinition<Context>,
  context: Context,
): Promise<Subject<Context>> {
  const underWay = context.app.liveSubjects;
  const find = async (): Promise<Subject<Context>> => {
    const [topics = [], feed] = await Promise.all([page.topics?.(context), page.feed?.(context)]);
    return { topics, feed, draw: (current) => redraw(page.render, current) };
  };
  const found = underWay.getOrInsertComputed(key, () => find().finally(() => underWay.delete(key)));
  return found as Promise<Subject<Context>>;
}

function roomKey<Context extends PageContext>({ isSameForRole }: PageDefinition<Context>, context: Context): string {
  const { app, actor, repository } = context as PageContext & Partial<RepositoryPageContext>;
  const user = actor.kind === "user" ? actor.user : undefined;
  const audience = isSameForRole && repository && user ? roleOf(app.db, actor, repository) : user?.id;
  // A name can pass to another repository while a room is open.
  return JSON.stringify([repository?.id, audience, ownAddress(context)]);
}

/** Without a session it holds no token for forms. The browser puts its own in. */
async function redraw<Context extends PageContext>(
  render: PageDefinition<Context>["render"],
  context: Context,
): Promise<Drawing> {
  const shared = { ...context, session: undefined, isRedraw: true };
  const response = await respond(shared, await render(shared));
  const page = await response.text();
  const title = page.slice(page.indexOf("<title>"), page.indexOf("</title>") + "</title>".length);
  const main = page.slice(page.indexOf("<main"), page.lastIndexOf("</main>") + "</main>".length);
  return { html: title + main, isLive: /^<main [^>]*data-live=/.test(main) };
}
