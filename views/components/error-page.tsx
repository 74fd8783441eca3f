import type { VNode } from "preact";
import { useSignInAddress, useViewer } from "../viewer.ts";
import { Empty } from "./blocks.tsx";
import { Layout } from "./layout.tsx";

const TITLES: Record<number, string> = { 403: "Not allowed", 404: "Not found", 410: "Gone", 500: "Something broke" };

export function ErrorPage({ status, message }: { status: number; message: string }): VNode {
  const { user } = useViewer();
  const signInAddress = useSignInAddress();
  const title = TITLES[status] ?? "That did not work";
  return (
    <Layout title={title} width="narrow">
      <h1 class="unseen">Error {status}</h1>
      <Empty title={title}>
        <p>{message}</p>
        <a class="button" href={user ? "/" : signInAddress}>
          {user ? "Go to your repositories" : "Sign in"}
        </a>
      </Empty>
    </Layout>
  );
}
