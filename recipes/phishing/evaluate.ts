import { parseArgs } from "node:util";
import type { Model } from "weir-ids";
import { flaggedHosts, modelWithout, urlShares, withoutRules } from "./held-out.ts";
import { DEFAULT_FOLDER, FEEDS, LEGITIMATE_LISTS, type ListedUrl, OLDER_LISTS, readLists, readNames } from "./lists.ts";
import { feedRows, legitimateRows, type Rows, startOf } from "./splits.ts";

/** The host model's false alarms are too rare to count on one list, so these are left out together. */
const HOST_TEST_LISTS = ["hacker-news", "two-factor-directory", "weekly-links"];

const { values, positionals } = parseArgs({
  options: {
    data: { type: "string", default: DEFAULT_FOLDER },
    keep: { type: "string" },
    test: { type: "boolean" },
  },
  allowPositionals: true,
});
const rows: Rows = values.test ? "test" : "validation";
const listed = await readLists(values.data);
const data = { listed, names: await readNames(values.data, listed), keep: values.keep };

const percent = (share: number): string => `${(100 * share).toFixed(2)}%`;

async function report(trial: string, list: string, model: Model, urls: readonly ListedUrl[]): Promise<void> {
  const [on, off] = [await urlShares(model, urls), await urlShares(withoutRules(model), urls)];
  const figures = { rulesOff: percent(off.flagged), rulesOn: percent(on.flagged), review: percent(on.review) };
  console.log(JSON.stringify({ trial, list, hosts: urls.length, ...figures }));
}

const TRIALS: Record<string, () => Promise<void>> = {
  async dates() {
    for (const feed of FEEDS) {
      const model = await modelWithout(data, "urls", { from: startOf(feed, rows) });
      await report("dates", feed, model, feedRows(listed, feed, rows));
    }
  },
  async feeds() {
    for (const feed of FEEDS) {
      const model = await modelWithout(data, "urls", { lists: [feed], from: startOf(feed, rows) });
      await report("feeds", feed, model, feedRows(listed, feed, rows));
    }
  },
  async lists() {
    for (const list of LEGITIMATE_LISTS) {
      const model = await modelWithout(data, "urls", { lists: [list] });
      await report("lists", list, model, legitimateRows(listed, list, rows));
    }
  },
  async older() {
    const model = await modelWithout(data, "urls", { lists: OLDER_LISTS });
    for (const list of OLDER_LISTS) await report("older", list, model, legitimateRows(listed, list, rows));
  },
  async hosts() {
    for (const feed of FEEDS) {
      const model = await modelWithout(data, "hosts", { lists: HOST_TEST_LISTS, from: startOf(feed, rows) });
      const lists = {
        [feed]: feedRows(listed, feed, rows).map(({ host }) => host),
        legitimate: HOST_TEST_LISTS.flatMap((list) => legitimateRows(listed, list, rows)).map(({ host }) => host),
        ...(rows === "test" && { firewall: [...new Set(data.names.firewall)] }),
      };
      for (const [list, hosts] of Object.entries(lists)) {
        console.log(
          JSON.stringify({ trial: "hosts", list, hosts: hosts.length, flagged: await flaggedHosts(model, hosts) }),
        );
      }
    }
  },
};

for (const name of positionals.length > 0 ? positionals : Object.keys(TRIALS)) {
  if (!Object.hasOwn(TRIALS, name)) throw new Error(`there is no trial "${name}"; choose from ${Object.keys(TRIALS)}`);
  await TRIALS[name]();
}
