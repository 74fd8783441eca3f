import { SMTPServer } from "smtp-server";

/** A real mail server on a loopback port. Give `url` to the setting smtp_url. */
export async function startMailbox() {
  const messages = [];
  const server = new SMTPServer({
    authOptional: true,
    disabledCommands: ["STARTTLS"],
    disableReverseLookup: true,
    async onData(stream, { envelope }, done) {
      const raw = Buffer.concat(await stream.toArray()).toString();
      // Long lines arrive folded, as quoted-printable.
      messages.push({ to: envelope.rcptTo.map(({ address }) => address), text: raw.replaceAll("=\r\n", "") });
      done();
    },
  });
  await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
  const stop = () => new Promise((closed) => server.close(closed));
  return { url: `smtp://127.0.0.1:${server.server.address().port}`, messages, stop };
}
