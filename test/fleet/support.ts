import { StubRunner } from "../support/stub-runner.ts";

export function changer(caller) {
  return (operation, fields) => caller.post("/api/instance/fleet", { operation, ...fields });
}

/** A new repository, and a pool that serves only it, with the queue "main" and a registration token. */
export async function poolScene(instance) {
  const repository = await instance.repository();
  const pool = instance.uniqueName("pool");
  const change = (operation, fields) => changer(instance.admin)(operation, { pool, ...fields });
  await change("create-pool");
  await change("add-repository", { repository: `acme/${repository.name}` });
  await change("create-queue", { queue: "main" });
  const { token_id: tokenId, token } = await change("create-token");

  const fleet = () => instance.admin.get("/api/instance/fleet");
  return {
    instance,
    repository,
    pool,
    change,
    token,
    tokenId,
    summary: async () => (await fleet()).pools.find(({ name }) => name === pool),
    runners: async () => (await fleet()).runners.filter((runner) => runner.pool === pool),
    /** A stub runner that joins with the registration token. */
    async enrol(fields = {}) {
      const message = { labels: ["ubuntu-latest"], name: pool, nonce: crypto.randomUUID(), ...fields };
      const own = await new StubRunner(instance.url).send("register", token, message);
      return Object.assign(new StubRunner(instance.url, own.token), { name: own.name });
    },
  };
}
