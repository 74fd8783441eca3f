import type { ComponentChildren, VNode } from "preact";
import { useViewer } from "../viewer.ts";

/**
 * A control for some people only, or for everybody if there are no `names`. A live page's drawing has no session and is shared
 * by a role, so there it is the browser that removes what is not its reader's. It must hold nothing secret.
 */
export function OnlyFor({ names, children }: { names?: string[]; children: ComponentChildren }): VNode | null {
  const { user, csrf } = useViewer();
  if (!names) return <>{children}</>;
  if (csrf !== undefined && !names.includes(user?.name ?? "")) return null;
  return <div data-only-for={names.join(" ")}>{children}</div>;
}
