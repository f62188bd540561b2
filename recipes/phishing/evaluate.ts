import { parseArgs } from "node:util";
import type { Model } from "weir-ids";
import { flaggedHosts, modelWithout, urlShares, withoutRules } from "./held-out.ts";
import { HOST_WITHHELD } from "./hosts.ts";
import { DEFAULT_FOLDER, FEEDS, LEGITIMATE_LISTS, type ListedUrl, OLDER_LISTS, readLists, readNames } from "./lists.ts";
import { feedRows, isBefore, legitimateRows, type Rows, startOf } from "./splits.ts";

const HARDEST_LISTS = ["hosted-projects", "password-pages", "weekly-links", "two-factor-directory"];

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
  /** One fit, without the hardest lists and without each feed's last six months. */
  async together() {
    const earlier = listed.filter((url) =>
      FEEDS.every((feed) => url.list !== feed || isBefore(url, startOf(feed, "validation"))),
    );
    const model = await modelWithout({ ...data, listed: earlier }, "urls", { lists: HARDEST_LISTS });
    for (const feed of FEEDS) await report("together", feed, model, feedRows(listed, feed, rows));
    for (const list of HARDEST_LISTS) await report("together", list, model, legitimateRows(listed, list, rows));
  },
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
    const model = await modelWithout(data, "hosts", HOST_WITHHELD);
    const lists = {
      phishing: feedRows(listed, "phishing-database", rows).map(({ host }) => host),
      legitimate: HOST_WITHHELD.lists.flatMap((list) => legitimateRows(listed, list, rows)).map(({ host }) => host),
      ...(rows === "test" && { firewall: [...new Set(data.names.firewall)] }),
    };
    for (const [list, hosts] of Object.entries(lists)) {
      const flagged = await flaggedHosts(model, hosts);
      console.log(JSON.stringify({ trial: "hosts", list, hosts: hosts.length, flagged }));
    }
  },
};

for (const name of positionals.length > 0 ? positionals : Object.keys(TRIALS)) {
  if (!Object.hasOwn(TRIALS, name)) throw new Error(`there is no trial "${name}"; choose from ${Object.keys(TRIALS)}`);
  await TRIALS[name]();
}
