import { Dice } from "../generator/dice.ts";
import { ZeekLogs } from "../generator/zeek-logs.ts";
import { linesOf, ordinaryHosts } from "../recipes/compromise/names.ts";
import { cached } from "./support/inputs.ts";
import { measure, threeDigits, weirCommand } from "./support/measure.ts";

const ROWS = Number(process.env.WEIR_BENCH_ROWS ?? 10_000_000);
const ROWS_OF_A_HOST = 20_000;
const UNFAMILIAR_SHARE = 0.15;
const DAY = 86_400;

/** An office whose hosts browse at random, and one of which has an implant. */
function writeDay(folder: string): void {
  const [dice, logs] = [new Dice(1), new ZeekLogs(folder)];
  const lists = [linesOf("traffic/names/benign-opendns-top.txt.gz"), ordinaryHosts().flat()];
  for (let nextCheckIn = 0; logs.rows < ROWS; ) {
    const at = (DAY * logs.rows) / ROWS;
    if (at >= nextCheckIn) {
      logs.connection({ at, client: "10.0.0.1", server: "203.0.113.9" }, 400, 900);
      nextCheckIn += dice.between(30, 90);
    }
    const [host, list] = [dice.random.below(ROWS / ROWS_OF_A_HOST), Number(dice.chance(UNFAMILIAR_SHARE))];
    const rank = list === 0 ? dice.whole(1, lists[0].length) - 1 : dice.random.below(lists[1].length);
    const [client, name] = [`10.0.${host >> 7}.${1 + (host & 127)}`, lists[list][rank]];
    const server = `${20 + list}.${rank >> 16}.${(rank >> 8) & 255}.${rank & 255}`;
    const [lookup, visit] = [
      { at, client, server: "10.0.255.53", port: 53 },
      { at: at + 0.02, client, server, port: dice.chance(0.2) ? 80 : 443 },
    ];
    logs.lookup(lookup, name, server);
    logs.connection(lookup, 40, 90);
    logs.connection(visit, dice.whole(500, 5000), dice.whole(1000, 500_000));
    if (visit.port === 443) logs.hello(visit, name);
    else logs.request(visit, name, `/pages/${rank}.html`);
  }
  logs.close();
}

const folder = await cached(`zeek-day-${ROWS}`, writeDay);
const { seconds, megabytes, stdout } = measure(weirCommand("detect", folder, "--json"), 1);
const incidents = stdout.split("\n").filter((line) => line.includes('"state":["closed"]')).length;
console.table([{ rows: ROWS, s: threeDigits(seconds), MB: threeDigits(megabytes), incidents }]);
