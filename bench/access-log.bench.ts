import { appendFileSync, writeFileSync } from "node:fs";
import { devNull } from "node:os";
import { linesOf } from "../recipes/compromise/names.ts";
import { cached } from "./support/inputs.ts";
import { measureInTurn, threeDigits, weirCommand } from "./support/measure.ts";

const LINES = Number(process.env.WEIR_BENCH_ROWS ?? 2_000_000);
const LINES_A_SECOND = 20;
const REAL_LOGS = ["ordinary/semicomplete_access.log.gz", "web/rootly_access.log.gz"];
const UP_TO_TARGET = /^\S+ (\S+ \S+) \[[^\]]+\] ("[A-Z]+ [^\s"]+)/;
/** So that remembering what it has seen helps no program more than on a real site. */
const ONE_NEW_TARGET_IN = 5;

/** Two real sites' lines again and again, each time from other clients. */
function writeLog(path: string): void {
  const real = REAL_LOGS.flatMap((log) => linesOf(`traffic/${log}`)).filter((line) => UP_TO_TARGET.test(line));
  const clients = new Map(real.map((line, at) => [line.split(" ")[0], at]));
  writeFileSync(path, "");
  for (let first = 0; first < LINES; first += real.length) {
    const lines = real.slice(0, LINES - first).map((line, at) => {
      const client = first + (clients.get(line.split(" ")[0]) ?? 0);
      const address = [20 + (client % 80), client >> 16, (client >> 8) & 255, client & 255].join(".");
      const [, day, month, year, clock] = new Date(1.77e12 + (1000 * (first + at)) / LINES_A_SECOND)
        .toUTCString()
        .split(" ");
      return line.replace(UP_TO_TARGET, (_, user, request) => {
        const query = at % ONE_NEW_TARGET_IN === 0 ? `${request.includes("?") ? "&" : "?"}id=${first + at}` : "";
        return `${address} ${user} [${day}/${month}/${year}:${clock} +0000] ${request}${query}`;
      });
    });
    appendFileSync(path, `${lines.join("\n")}\n`, "latin1");
  }
}

const log = await cached(`access-${LINES}.log`, writeLog);
const programs = {
  "weir detect": weirCommand("detect", log),
  goaccess: ["sh", "-c", `goaccess "$0" --log-format=COMBINED --no-progress -o json > ${devNull}`, log],
  "fail2ban-regex, nginx-botsearch": ["fail2ban-regex", "--print-no-missed", log, "nginx-botsearch"],
};
const runs = measureInTurn(Object.values(programs), 1);
console.table(
  Object.keys(programs).map((program, at) => ({
    program,
    s: threeDigits(runs[at].seconds),
    MB: threeDigits(runs[at].megabytes),
    "lines/s": threeDigits(LINES / runs[at].seconds),
    "Weir is faster by": threeDigits(runs[at].seconds / runs[0].seconds),
  })),
);
