// A push that may not change workflow files has to be looked into before git takes it, so it is first unpacked aside.
import { randomUUID } from "node:crypto";
import { createWriteStream } from "node:fs";
import { open, rm, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import type { ChangeContext } from "../../forge/change-context.ts";
import { gitDirectory } from "../../forge/repositories.ts";
import { whyChangesWorkflows } from "../../forge/workflow-changes.ts";
import type { PushRequest } from "../../git/packets.ts";
import { initBare } from "../../git/refs.ts";
import { answer } from "../../git/transport.ts";
import { scratchFolder } from "../../store/blobs.ts";

/** The objections by ref, or else the whole push again, from its first byte. */
export type Inspection = { objections: Map<string, string> } | { stream: ReadableStream<Uint8Array> };

export async function inspectPush(context: ChangeContext, request: PushRequest, protocol: string): Promise<Inspection> {
  const { app, repository } = context;
  const trial = join(scratchFolder(app), randomUUID());
  const copy = join(trial, "request");
  try {
    await initBare(trial);
    await writeFile(join(trial, "objects/info/alternates"), resolve(gitDirectory(app, repository), "objects"));
    await pipeline(request.stream, createWriteStream(copy));
    // The objects arrive whether or not the refs can move, and they are all that is wanted.
    const input = Bun.file(copy).stream();
    // This repository has no refs, so git would not see that it has the history behind a shallow clone's commits.
    const config = { "receive.shallowUpdate": "true" };
    await answer(trial, { service: "receive-pack", protocol, input, config }).pipeTo(new WritableStream());

    const objections = new Map<string, string>();
    for (const command of request.commands) {
      const reason = await whyChangesWorkflows(context, trial, command);
      if (reason) objections.set(command.ref, reason.replace(/\p{Cc}/gu, " "));
    }
    if (objections.size > 0) return { objections };
    // An open file can still be read once its folder has gone.
    return { stream: Readable.toWeb((await open(copy)).createReadStream()) as unknown as ReadableStream };
  } finally {
    await rm(trial, { recursive: true, force: true });
  }
}
