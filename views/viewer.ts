import { type Context, createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Pacer } from "../src/common/pacing.ts";
import type { FieldFault } from "../src/common/refusal.ts";
import { MarkdownAllowance } from "./markdown/allowance.ts";

/** Who is looking, and at what. Every view can read this. */
export type Viewer = {
  user?: { name: string; isAdmin: boolean; maintainsPools: boolean; unread: number };
  csrf?: string;
  /**
   * New each time that a page is drawn, so that a form which arrives twice can be told from one sent afresh. It starts with
   * the account's id, which says whose a form was once its session has ended.
   */
  pageId?: string;
  /** The page's own path and query. */
  address: string;
  /** Such a page cannot be drawn again from its address, so it is never live. */
  isAnswerToForm?: boolean;
  now: number;
  markdown: MarkdownAllowance;
  /** Without one, the page is drawn in one go. */
  pacer?: Pacer;
  /** The form that was just sent and refused, so that the page can say why and keep what was typed. */
  refused?: RefusedForm;
  /** The form that was just accepted. */
  done?: DoneForm;
  /** On a repository's pages. */
  repositoryPath?: string;
  /** Set while the page is drawn, by `useCredential`. */
  showsCredential?: boolean;
  /** Set while the page is drawn. A terminal writes styles of its own, so its page shows no Markdown. */
  showsTerminal?: boolean;
};

export type RefusedForm = {
  message: string;
  form: FormData;
  faults?: FieldFault[];
  /** The labels of the form's controls, by name. It is filled in as they are drawn. */
  controls?: Map<string, string>;
};

/** By the `receipt` the script knows which draft has been sent. */
export type DoneForm = { receipt: string; notice?: string };

export type RepositoryHeader = {
  owner: string;
  name: string;
  path: string;
  isPrivate: boolean;
  isArchived: boolean;
  canAdminister: boolean;
  seesFindings: boolean;
};

export const ViewerContext: Context<Viewer> = createContext<Viewer>({
  address: "/",
  now: 0,
  markdown: new MarkdownAllowance(),
});

export function useViewer(): Viewer {
  return useContext(ViewerContext);
}

/** For a view that shows a credential, or whose address is one. Its page is neither stored nor compressed. */
export function useCredential(): void {
  useViewer().showsCredential = true;
}

export function isWayIn(address: string): boolean {
  return /^\/(sign-in|reset-password|join)([/?]|$)/.test(address);
}

/** Signing in leads back to the page, unless that is itself a way in, whose link may be spent. */
export function useSignInAddress(): string {
  const { address } = useViewer();
  return isWayIn(address) ? "/sign-in" : `/sign-in?${new URLSearchParams({ next: address })}`;
}
