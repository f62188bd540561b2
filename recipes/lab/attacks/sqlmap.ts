import { probing } from "../stories/web-probing.ts";

export const packages = ["sqlmap"];

const truth = "web-attack";
const sqlmap = (target: string, options: string): string =>
  `sqlmap --batch --disable-coloring ${options} -u '${target}'`;

export const scenarios = [
  probing("query", { truth, tls: false }, /./, (run, { url }) =>
    sqlmap(`${url}/app/item?id=1`, `--level ${run.whole(1, 3)} ${run.pick(["", "--random-agent"])}`),
  ),
  probing("query-https", { truth, tls: true, runs: 1 }, /./, (_, { url }) =>
    sqlmap(`${url}/app/search?q=lamp`, "--level 2 --random-agent"),
  ),
  probing("body", { truth, tls: false, runs: 1 }, /./, (_, { url }) =>
    sqlmap(`${url}/app/search`, "--level 2 --data q=lamp"),
  ),
  probing("slow", { truth, tls: false, runs: 1, seconds: [200, 300] }, /./, (_, { url }) =>
    sqlmap(`${url}/app/item?id=1`, "--delay 2 --random-agent"),
  ),
];
