import { execFile } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { promisify } from "node:util";
import * as v from "valibot";
import { expect, onTestFinished, test } from "vitest";
import { readConfiguration } from "weir-ids";
import { settingsFrom } from "../../../src/cli/detect-settings.ts";
import { DISCORD } from "../../../src/respond/notify/chat/discord.ts";
import { SLACK } from "../../../src/respond/notify/chat/slack.ts";
import { TEAMS } from "../../../src/respond/notify/chat/teams.ts";
import { chatServiceOf, Webhook } from "../../../src/respond/notify/webhook.ts";
import { ROOT, scratchFolder, WEIR } from "../../support/weir.ts";
import { report } from "../support.ts";

const scratch = scratchFolder();

const upTo = (most) => v.pipe(v.string(), v.trim(), v.nonEmpty(), v.maxLength(most));
const plain = (most) => v.object({ type: v.literal("plain_text"), text: upTo(most) });
const embedLength = ({ title, fields, footer }) =>
  [title, footer.text, ...fields.flatMap(({ name, value }) => [name, value])].join("").length;

/** What each maker documents of an incoming webhook's body. */
const ACCEPTED = {
  slack: v.object({
    text: upTo(4000),
    blocks: v.array(
      v.variant("type", [
        v.object({ type: v.literal("header"), text: plain(150) }),
        v.object({ type: v.literal("section"), text: plain(3000) }),
        v.object({ type: v.literal("context"), elements: v.pipe(v.array(plain(3000)), v.maxLength(10)) }),
      ]),
    ),
  }),
  discord: v.object({
    embeds: v.strictTuple([
      v.pipe(
        v.object({
          title: upTo(256),
          fields: v.pipe(v.array(v.object({ name: upTo(256), value: upTo(1024) })), v.maxLength(25)),
          footer: v.object({ text: upTo(2048) }),
        }),
        v.check((embed) => embedLength(embed) <= 6000),
      ),
    ]),
  }),
  teams: v.pipe(
    v.looseObject({
      type: v.literal("message"),
      attachments: v.strictTuple([
        v.object({
          contentType: v.literal("application/vnd.microsoft.card.adaptive"),
          content: v.looseObject({ type: v.literal("AdaptiveCard"), version: v.literal("1.2") }),
        }),
      ]),
    }),
    v.check((body) => Buffer.byteLength(JSON.stringify(body)) < 28_000),
  ),
  eve: v.object({ event_type: v.literal("alert") }),
};

/** Gives `answers` in turn, and then acts as the service that the path names. */
async function receiver(...answers) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const [body, service] = [await text(request), /\w+/.exec(request.url)[0]];
    const [status, headers, answer] = answers.shift() ?? [v.is(ACCEPTED[service], JSON.parse(body)) ? 200 : 400];
    requests.push({ service, body, status, url: request.url, headers: request.headers, time: performance.now() });
    response.writeHead(status, headers).end(answer);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { requests, origin: `http://127.0.0.1:${server.address().port}` };
}

const now = (fields) => report({ end: Date.now() * 1000, ...fields });

async function post({ origin }, settings, reports, limits) {
  const webhook = new Webhook({ url: `${origin}/${settings.format}`, ...settings }, {}, { firstRetryMs: 1, ...limits });
  for (const one of reports) webhook.write(one);
  await webhook.close();
  return webhook.counters;
}

test("the command tells each service in its own format, with its own headers and filter", async () => {
  const { origin, requests } = await receiver();
  const table = (service, more) => `[[webhook]]\nurl = "${origin}/${service}"\nformat = "${service}"\n${more}\n`;
  const tables = [
    table("slack", 'kinds = ["reflection", "port-scan"]'),
    table("discord", ""),
    table("teams", 'severity = "high"'),
    table("eve", 'headers = ["Authorization: Bearer a:b"]\nseverity = 1'),
  ];
  writeFileSync(scratch("weir.toml"), tables.join(""));
  const args = [WEIR, "detect", `${ROOT}/samples/office.pcap.gz`, "--config", scratch("weir.toml")];
  const { stderr } = await promisify(execFile)(process.execPath, args);
  expect([stderr.includes("webhook"), requests.filter(({ status }) => status !== 200)]).toEqual([false, []]);
  const told = (name) => requests.filter(({ service }) => service === name);
  const kinds = (name) => told(name).map(({ body }) => /(scan|guessing|reflection) against 192.0.2.10/.exec(body)[1]);
  expect(kinds("slack").sort()).toEqual(["reflection", "scan"]);
  expect(kinds("discord").sort()).toEqual(["guessing", "reflection", "scan"]);
  expect(kinds("teams")).toEqual(["guessing"]);
  expect(told("teams")[0].body).toMatch(/now over.*198\.51\.100\.23.*Incident \w{16}, high severity/);
  expect(told("discord")[0].url).toBe("/discord?wait=true");
  expect(new Set(told("eve").map(({ body }) => JSON.parse(body).alert.metadata.state[0]))).toContain("closed");
  expect(requests.filter(({ headers }) => headers.authorization === "Bearer a:b")).toEqual(told("eve"));
});

test.each([
  ["https://hooks.slack.com/services/T0/B0/x", SLACK],
  ["https://discord.com/api/webhooks/1/x", DISCORD],
  ["https://canary.discordapp.com/api/v10/webhooks/1/x?thread_id=2", DISCORD],
  ["https://prod-1.westus.logic.azure.com:443/workflows/x", TEAMS],
  ["https://x.1.environment.api.powerplatform.com/powerautomate/automations/direct/workflows/x", TEAMS],
  ["https://example.webhook.office.com/webhookb2/x", TEAMS],
  ["https://hooks.slack.com.example/x", undefined],
  ["https://example.org/a.webhook.office.com/", undefined],
])("the format of %s is known from it", (url, service) => expect(chatServiceOf({ url })).toBe(service));

test.each(["slack", "discord", "teams"])("%s takes an incident with the longest text", async (format) => {
  const mock = await receiver();
  const long = ["*", "😀", "&", "\0", '"'].map((character) => character.repeat(1000));
  const spared = long.map((reason, at) => ({ address: `192.0.2.${at}`, reason }));
  const fields = { kind: long[0], reasons: long, names: long, end: Date.now() * 1000 };
  const counters = await post(mock, { format }, [report(fields, { spared, seenBy: long })]);
  expect(counters).toEqual({ webhookDeliveries: 1, webhookLosses: 0 });
  expect(mock.requests[0].body).not.toMatch(/\\ud8/);
});

test("text from traffic pings nobody and becomes no link", async () => {
  const mock = await receiver();
  const kind = "<!channel> @everyone [a](http://b) {{DATE(x)}}";
  for (const format of ["slack", "discord", "teams"]) await post(mock, { format }, [now({ kind, reasons: [kind] })]);
  const [slack, discord, teams] = mock.requests.map(({ body }) => JSON.parse(body));
  expect(slack.text).toMatch(/^&lt;!channel&gt; /);
  expect(discord.allowed_mentions).toEqual({ parse: [] });
  expect(discord.embeds[0].title).toContain("\\<!channel\\> \\@everyone \\[a\\](http\\://b)");
  expect(JSON.stringify(teams)).not.toMatch(/"TextBlock"|\{\{/);
});

test("a live incident is told once: at its start, or when its kind first passes the filter", async () => {
  const mock = await receiver();
  const life = (id, ...kinds) => kinds.map((kind, at) => now({ id, kind, state: ["open", "update", "closed"][at] }));
  const reports = [
    ...life("a", "http-flood", "http-flood", "http-flood"),
    ...life("b", "port-scan", "syn-flood", "port-scan"),
    ...life("c", "port-scan", "port-scan", "port-scan"),
    ...life("told-before-a-restart", "syn-flood", "syn-flood", "syn-flood").slice(1),
  ];
  await post(mock, { format: "discord", severity: "medium" }, reports);
  expect(mock.requests.map(({ body }) => /going on.*Incident (\w+)/.exec(body)[1])).toEqual(["a", "b"]);
});

test.each([
  ["Retry-After in seconds", "eve", [429, { "retry-after": "1" }], 3],
  [
    "Retry-After as a date",
    "eve",
    [503, { date: new Date(1000).toUTCString(), "retry-after": new Date(2000).toUTCString() }],
    3,
  ],
  ["Discord's empty bucket", "discord", [200, { "x-ratelimit-remaining": "0", "x-ratelimit-reset-after": "1.0" }], 2],
])("%s is honoured, even while Weir is stopping", async (_, format, answer, posts) => {
  const mock = await receiver(answer);
  const counters = await post(mock, { format }, [now({ id: "a" }), now({ id: "b" })], { closeMs: 900 });
  expect([counters.webhookDeliveries, mock.requests.length]).toEqual([2, posts]);
  expect(mock.requests[1].time - mock.requests[0].time).toBeGreaterThanOrEqual(1000);
});

test("a pause of an hour does not hold up the end, and costs counted messages", async () => {
  const mock = await receiver([429, { "retry-after": "3600" }]);
  const counters = await post(mock, { format: "eve" }, [now({ id: "a" }), now({ id: "b" })], { closeMs: 900 });
  expect([counters.webhookLosses, mock.requests.length]).toEqual([2, 1]);
});

test("a Teams connector's refusal under status 200 is tried again", async () => {
  const mock = await receiver([200, {}, "Microsoft Teams endpoint returned HTTP error 429 with ContextId x"]);
  await post(mock, { format: "teams" }, [now()]);
  expect(mock.requests).toHaveLength(2);
});

test.each([
  ['webhook = "http://a"\nwebhook-header = "secret"', /webhook-header: write a header [^s]*s one line/],
  ['webhook = "http://a"\nwebhook-header = "A: secret\\r\\nB: c"', /write a header/],
  ['webhook = ["http://a", "http://b"]\nwebhook-header = "A: secret"', /several URLs/],
  ['[[webhook]]\nurl = "http://a/secret"\nkind = "x"', /webhook.kind must be given as a url, with any of/],
  ['[webhook]\nurl = "http://a/secret"\nformat = "irc"', /"irc" is not a format/],
  ['notify-severity = "4"', /"4" is not a severity/],
  ['syslog = "/dev/log"', /not a syslog server/],
  ['syslog = "514"', /not a syslog server/],
])("%s is refused without its secret", async (content, message) => {
  writeFileSync(scratch("bad.toml"), content);
  const error = await readConfiguration(scratch("bad.toml")).catch(String);
  expect([message.test(error), error.includes("secret")], error).toEqual([true, false]);
});

test("a file's headers do not follow a webhook that a flag puts in its place", async () => {
  writeFileSync(scratch("own.toml"), 'webhook = "http://a"\nwebhook-header = "A: secret"');
  expect((await settingsFrom({ config: scratch("own.toml"), webhook: ["http://b"] })).webhookHeader).toBeUndefined();
});
