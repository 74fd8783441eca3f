import type { VNode } from "preact";
import { useSignInAddress, useViewer } from "../viewer.ts";
import { Empty } from "./blocks.tsx";
import { UnsentText } from "./form-result.tsx";
import { Layout } from "./layout.tsx";

const TITLES: Record<number, string> = { 403: "Not allowed", 404: "Not found", 410: "Gone", 500: "Something broke" };

/** `unsent` is the form that met the error. */
type ErrorProps = { status: number; message: string; unsent?: FormData };

export function ErrorPage({ status, message, unsent }: ErrorProps): VNode {
  const { user } = useViewer();
  const signInAddress = useSignInAddress();
  const title = TITLES[status] ?? "That did not work";
  return (
    <Layout title={title} width="narrow">
      <h1 class="unseen">Error {status}</h1>
      <Empty title={title} guide="troubleshooting">
        <p>{message}</p>
        <a class="button" href={user ? "/" : signInAddress}>
          {user ? "Go to your repositories" : "Sign in"}
        </a>
      </Empty>
      {unsent && <UnsentText form={unsent} />}
    </Layout>
  );
}
