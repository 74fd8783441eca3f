import { expect, test } from "bun:test";
import { PROTOCOL_VERSION, VERSION_HEADER } from "../../src/protocol/messages.ts";
import { job, scene, sharedInstance, workflow } from "../support/scene.ts";

const shared = sharedInstance();

test("files whose paths make one name are all kept, from every leg of a matrix, and so is a very long path", async () => {
  shared.instance.startRunner({ labels: ["real"] });
  const paths = ["out/a-b.txt", "out/a/b.txt", "out/a:b.txt", `out/${"é".repeat(100)}/${"x".repeat(200)}/c.txt`];
  const run = paths.map((path) => `mkdir -p "$(dirname ${path})"; echo "${path} \${{ matrix.leg }}" > ${path}`);
  const build = {
    name: "Build${{ matrix.nothing }}",
    "runs-on": "real",
    strategy: { matrix: { leg: [1, 2, 3] } },
    reviewos: { "artifact-paths": ["out/**", "./out/a-b.txt"] },
    steps: [{ run: run.join("\n") }],
  };
  const repository = await shared.instance.repository();
  const { logs } = await repository.finish(workflow({ build }));
  const { artifacts } = await repository.get("/api/repos/workflow-runs/artifacts", { number: 1 });
  const read = ({ id }) => repository.get("/api/repos/artifacts/download", { artifact: id });
  const expected = paths.flatMap((path) => [1, 2, 3].map((leg) => `${path} ${leg}\n`));
  expect((await Promise.all(artifacts.map(read))).sort()).toEqual(expected.sort());
  expect(await read(artifacts.find(({ name }) => name === "out-a-b.txt"))).toStartWith("out/a-b.txt");
  for (const { name } of artifacts) {
    expect([logs.includes(` as ${name}`), name.endsWith(".txt"), Buffer.byteLength(name) <= 255]).toEqual([
      true,
      true,
      true,
    ]);
  }
});

test("a job may send a file twice, but not put another in its place", async () => {
  const { repository, runner } = await scene(shared);
  await repository.start(workflow({ build: job() }));
  const { credential } = await runner.claim();
  const upload = async (body) => {
    const headers = { authorization: `Bearer ${credential}`, [VERSION_HEADER]: String(PROTOCOL_VERSION) };
    return (await fetch(`${shared.instance.url}/api/runner/artifacts/upload?name=a`, { method: "POST", headers, body }))
      .status;
  };
  expect([await upload("one"), await upload("one"), await upload("two")]).toEqual([200, 200, 409]);
});
