import { type Context, createContext } from "preact";
import { useContext } from "preact/hooks";
import { MarkdownAllowance } from "./markdown/allowance.ts";

/** Who is looking, and at what. Every view can read this. */
export type Viewer = {
  user?: { name: string; isAdmin: boolean; maintainsPools: boolean; unread: number };
  csrf?: string;
  /** New each time that a page is drawn, so that a form which arrives twice can be told from one sent afresh. */
  pageId?: string;
  /** The page's own path and query. */
  address: string;
  /** Such a page cannot be drawn again from its address, so it is never live. */
  isAnswerToForm?: boolean;
  now: number;
  markdown: MarkdownAllowance;
  /** The form that was just sent and refused, so that the page can say why and keep what was typed. */
  refused?: { message: string; form: FormData };
};

export type RepositoryHeader = {
  owner: string;
  name: string;
  path: string;
  isPrivate: boolean;
  isArchived: boolean;
  canAdminister: boolean;
};

export const ViewerContext: Context<Viewer> = createContext<Viewer>({
  address: "/",
  now: 0,
  markdown: new MarkdownAllowance(),
});

export function useViewer(): Viewer {
  return useContext(ViewerContext);
}

/** Signing in leads back to the page, unless that is itself a way in, whose link may be spent. */
export function useSignInAddress(): string {
  const { address } = useViewer();
  const isWayIn = /^\/(sign-in|reset-password|join)([/?]|$)/.test(address);
  return isWayIn ? "/sign-in" : `/sign-in?${new URLSearchParams({ next: address })}`;
}
