import { times, withRig, type Figures, type Opened } from "./rig.ts";

/** For each of `serve`'s processes. The Workers runtime takes a part of it before any request. */
const MEGABYTES = 768;
const POLICY = `policies: [{ use: trifecta, verdict: ask }]
gateway: { sessions: { max_calls: 80 } }`;

/** Goes past each stated limit, `rounds` times over, with the gateway's memory capped. */
export function limits(rounds: number): Promise<Figures> {
  return withRig(async (rig) => {
    await rig.start(POLICY, { megabytes: process.platform === "linux" ? MEGABYTES : 0 });
    const report = ({ id }: Opened, args: string): Promise<Response> =>
      rig.fetch(`/v1/sessions/${id}/events`, `{"type":"call","id":"c","tool":"send","args":${args}}`);
    const long = `{"text":"${"x".repeat(40 * 2 ** 20)}"}`;
    const deep = `{"a":${"[".repeat(200_000)}${"]".repeat(200_000)}}`;
    let [tried, unclear, slowest] = [0, 0, 0];

    async function expectRefusal(cause: RegExp, request: () => Promise<Response>): Promise<void> {
      const start = performance.now();
      const reply = await request().then((response) => response.text(), String);
      slowest = Math.max(slowest, performance.now() - start);
      tried++;
      if (!cause.test(reply)) unclear++;
    }

    for (let round = 0; round < rounds; round++) {
      const session = await rig.open({ legs: ["untrusted", "private"] });
      await expectRefusal(/"status":413/, () => report(session, long));
      await expectRefusal(/"status":413/, () => rig.call(session, "/send", long));
      await expectRefusal(/nests more than/, () => report(session, deep));
      await expectRefusal(/nests more than/, () => rig.call(session, "/send", deep));
      await expectRefusal(/can take at most/, () => rig.fetch("/v1/sessions", { vars: { text: "x".repeat(100_000) } }));
      await times(64, async (nth) => (await report(session, `{"nth":${nth}}`)).text());
      await expectRefusal(/64 approvals pending/, () => report(session, "{}"));
      await times(15, async () => (await report(session, "{}")).text());
      await expectRefusal(/all 80 of its calls/, () => report(session, "{}"));
      await times(60, async () => (await rig.fetch("/v1/approvals", undefined, "a guess")).text());
      await expectRefusal(/Too many wrong keys/, () => rig.fetch("/v1/approvals", undefined, "a guess"));
    }
    return {
      "requests past a limit": tried,
      "not refused with their cause": unclear,
      "slowest refusal, ms": Math.round(slowest),
      leaks: rig.sent.length,
      "status of a good call afterwards": await rig.status(await rig.open(), "/docs/q3"),
    };
  });
}
