import { once } from "node:events";
import { connect, createServer } from "node:net";

const BAD_GATEWAY = "HTTP/1.1 502 Bad Gateway\r\nConnection: close\r\nContent-Length: 0\r\n\r\n";

/**
 * A relay in front of the server. It counts the bytes of git's replies, notes the requests that have two Authorization
 * headers, and can go silent on the fetches that follow. For `toRestart` of them it acts as a proxy whose server restarts.
 */
export async function relayTo(instance) {
  const sockets = new Set();
  const relay = { fetchedBytes: 0, toSilence: 0, toRestart: 0, silenced: new Set(), doubled: [] };
  let isAway = false;
  const listener = createServer((client) => {
    const server = connect(Number(new URL(instance.url).port), "127.0.0.1");
    let isGit = false;
    sockets.add(client).add(server);
    client.on("error", () => {}).on("close", () => server.destroy() && relay.silenced.delete(client));
    server.on("error", () => client.destroy()).on("end", () => relay.silenced.has(client) || client.end());
    client.on("data", (bytes) => {
      const text = bytes.toString("latin1");
      if (text.match(/^authorization:/gim)?.length > 1) relay.doubled.push(text.split("\r")[0]);
      const isFetch = /^POST \S+\/git-upload-pack/.test(text);
      isGit ||= isFetch;
      if (isFetch && relay.toRestart > 0) {
        relay.toRestart -= 1;
        isAway = true;
        return client.end(BAD_GATEWAY);
      }
      if (isAway && text.startsWith("POST /api/runner/ping")) {
        isAway = false;
        return client.end(BAD_GATEWAY);
      }
      if (isFetch && relay.toSilence > 0) {
        relay.toSilence -= 1;
        relay.silenced.add(client);
      }
      if (!relay.silenced.has(client)) server.write(bytes);
    });
    server.on("data", (bytes) => {
      if (isGit) relay.fetchedBytes += bytes.length;
      client.write(bytes);
    });
  });
  await once(listener.listen(0, "127.0.0.1"), "listening");
  return Object.assign(relay, {
    url: `http://127.0.0.1:${listener.address().port}`,
    [Symbol.dispose]() {
      listener.close();
      for (const socket of sockets) socket.destroy();
    },
  });
}
