import { availableParallelism } from "node:os";
import { parseArgs } from "node:util";
import { type Model, openHostJudge } from "weir-ids";
import { HeldOutModels, urlShares, withoutRules } from "./held-out.ts";
import { HOST_WITHHELD } from "./hosts.ts";
import { DEFAULT_FOLDER, FEEDS, LEGITIMATE_LISTS, type ListedUrl, readLists, readNames } from "./lists.ts";
import { THRESHOLD_ODDS, type Withheld } from "./recipe.ts";
import { feedRows, legitimateRows, type Rows, startOf } from "./splits.ts";

/** Each fit takes over a gigabyte. */
const MOST_THREADS = 4;

const { values, positionals } = parseArgs({
  options: {
    data: { type: "string", default: DEFAULT_FOLDER },
    keep: { type: "string" },
    odds: { type: "string", default: `${THRESHOLD_ODDS}` },
    test: { type: "boolean" },
    threads: { type: "string", default: `${Math.min(MOST_THREADS, availableParallelism())}` },
  },
  allowPositionals: true,
});
const rows: Rows = values.test ? "test" : "validation";
const listed = await readLists(values.data);
const names = await readNames(values.data, listed);
const models = new HeldOutModels({ listed, names }, Number(values.threads), values.keep);

const percent = (share: number): string => `${(100 * share).toFixed(2)}%`;
const without = (withheld: Withheld): Promise<Model> => models.without(withheld, Number(values.odds));

async function report(trial: string, list: string, model: Model, urls: readonly ListedUrl[]): Promise<void> {
  const [on, off] = [await urlShares(model, urls), await urlShares(withoutRules(model), urls)];
  const figures = { rulesOff: percent(off.flagged), rulesOn: percent(on.flagged), review: percent(on.review) };
  console.log(JSON.stringify({ trial, list, hosts: urls.length, ...figures }));
}

/** Each starts its fits at once. */
const TRIALS: Record<string, () => Promise<void>[]> = {
  dates: () =>
    FEEDS.map(async (feed) =>
      report("dates", feed, await without({ from: startOf(feed, rows) }), feedRows(listed, feed, rows)),
    ),
  feeds: () =>
    FEEDS.map(async (feed) => {
      const model = await without({ lists: [feed], from: startOf(feed, rows) });
      await report("feeds", feed, model, feedRows(listed, feed, rows));
    }),
  lists: () =>
    LEGITIMATE_LISTS.map(async (list) =>
      report("lists", list, await without({ lists: [list] }), legitimateRows(listed, list, rows)),
    ),
  hosts: () => [hostTrial()],
};

/** The bundled model itself, which was trained without these rows. */
async function hostTrial(): Promise<void> {
  const judge = await openHostJudge();
  const lists = {
    phishing: feedRows(listed, "phishing-database", rows).map(({ host }) => host),
    legitimate: HOST_WITHHELD.lists.flatMap((list) => legitimateRows(listed, list, rows)).map(({ host }) => host),
    ...(rows === "test" && { firewall: [...new Set(names.firewall)] }),
  };
  for (const [list, hosts] of Object.entries(lists)) {
    const flagged = judge.judge(hosts).filter(({ phishing }) => phishing).length;
    console.log(JSON.stringify({ trial: "hosts", list, hosts: hosts.length, flagged }));
  }
}

const chosen = positionals.length > 0 ? positionals : Object.keys(TRIALS);
const unknown = chosen.find((name) => !Object.hasOwn(TRIALS, name));
if (unknown) throw new Error(`there is no trial "${unknown}"; choose from ${Object.keys(TRIALS)}`);
await Promise.all(chosen.flatMap((name) => TRIALS[name]()));
await models.close();
