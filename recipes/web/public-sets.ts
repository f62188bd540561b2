import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { readTable } from "weir-ids";
import { ROOT, shared } from "../../bench/support/inputs.ts";
import { type Asked, askedWith, bytesOf, parseRequest } from "./requests.ts";

export interface Sample {
  /** The publisher or tool, which is the unit that is left out of training. */
  readonly origin: string;
  /** Samples of one group stay in one fold. */
  readonly group: string;
  readonly isAttack: boolean;
  readonly asked: Asked;
  /** The request as it was sent, where the set has it. */
  readonly raw?: string;
}

const LINK_LISTS = [
  "hacker-news",
  "weekly-links",
  "free-courses",
  "small-web",
  "two-factor-directory",
  "password-pages",
];
/** From the packages `wfuzz` and `wapiti`. */
export const WFUZZ = "/usr/share/wfuzz/wordlist";
const WAPITI = "/usr/lib/python3/dist-packages/wapitiCore/data/attacks";
const WAPITI_MARKS: Readonly<Record<string, string>> = {
  ...{ TIME: "7", LF: "\n", TAB: "\t", FF: "\f", NULL: "\0", VALUE: "1", DIRVALUE: "files", FILE_NAME: "index.php" },
  ...{ ATTR_SEP: '" ', VALUE_SEP: '"', EXTERNAL_ENDPOINT: "http://203.0.113.5/" },
};
/** Packages of the lock file whose manuals and code stand for what people post to wikis, trackers and code hosts. */
const DOCUMENTED = [
  "fastify",
  "preact",
  "linkedom",
  "libsql",
  "commander",
  "pino",
  "prom-client",
  "htmlparser2",
  "ajv",
];

export const linesOf = (path: string): string[] =>
  readFileSync(path, "latin1")
    .split(/\r?\n/)
    .filter((line) => line !== "" && !line.startsWith("#"));

async function columnsOf(path: string, ...names: string[]): Promise<string[][]> {
  const { columns } = await readTable(shared("data", path));
  return names.map((wanted) => {
    const column = columns.find(({ name }) => name === wanted);
    if (!column) throw new Error(`${path} has no column ${wanted}`);
    if (column.type === "number") return Array.from(column.values, String);
    return Array.from(column.codes, (code) => bytesOf(column.levels[code] ?? ""));
  });
}

export function blazeHttp(): Sample[] {
  const lines = gunzipSync(readFileSync(shared("data/traffic/web/blazehttp.jsonl.gz")));
  return `${lines}`
    .trim()
    .split("\n")
    .map((line) => {
      const { label, raw } = JSON.parse(line);
      const asked = parseRequest(raw);
      // A site is its last two labels, or three under a name like com.cn.
      const group = /[^.]+(?:\.(?:com|net|org|gov|edu|co))?\.[^.]+$/.exec(asked.host ?? "")?.[0] ?? "";
      return { origin: "BlazeHTTP", group, isAttack: label === "attack", asked, raw };
    });
}

export async function httpParams(): Promise<Sample[]> {
  const [values, labels] = await columnsOf("traffic/web/httpparams.csv.gz", "payload", "label");
  return values.map((value, at) => ({
    origin: "HttpParams",
    group: value,
    isAttack: labels[at] !== "norm",
    asked: askedWith(value),
  }));
}

/** Its ordinary values are HttpParams' too, so it has the same origin. */
export async function csic(): Promise<Sample[]> {
  const [urls, bodies, labels] = await columnsOf("traffic/web/csic2010.csv.gz", "URL", "content", "classification");
  return urls.map((url, at) => ({
    origin: "HttpParams",
    group: url,
    isAttack: labels[at] === "1",
    asked: { uri: url.replace(/^http:\/\/[^/]*| HTTP\/1.1$/g, "") || "/", body: bodies[at] },
  }));
}

/** The paths and queries of pages that people have linked to. */
export async function linkedPages(): Promise<Sample[]> {
  const lists = await Promise.all(LINK_LISTS.map((list) => columnsOf(`urls/${list}.csv.gz`, "url")));
  return lists.flat(2).flatMap((url) => {
    const [, group, uri] = /^\w+:\/\/([^/]+)(\/[^#]+)/.exec(url) ?? [];
    return uri ? { origin: "links", group, isAttack: false, asked: { uri } } : [];
  });
}

export function toolPayloads(): Sample[] {
  const wfuzz = ["SQL", "Traversal", "XML", "XSS", "All_attack"].flatMap((name) =>
    linesOf(`${WFUZZ}/Injections/${name}.txt`),
  );
  const wapiti = readdirSync(WAPITI)
    .filter((name) => /^(?:blindSQL|exec|fileHandling|xss|xxe)Payloads/.test(name))
    .sort()
    .flatMap((name) =>
      linesOf(join(WAPITI, name)).flatMap((line) =>
        name.endsWith(".txt") ? line : (/^payload = (.*)/.exec(line)?.[1] ?? []),
      ),
    )
    .map((line) => line.replace(/\[([A-Z_]+)\]/g, (_, mark) => WAPITI_MARKS[mark] ?? "x").replaceAll("\\0", "\0"));
  return Object.entries({ wfuzz, wapiti }).flatMap(([origin, values]) =>
    values.map((value) => ({ origin, group: value, isAttack: true, asked: askedWith(value) })),
  );
}

export function postedDocuments(): Sample[] {
  return DOCUMENTED.flatMap((group) => {
    const folder = join(ROOT, "node_modules", group);
    return readdirSync(folder, { recursive: true, encoding: "utf8" })
      .filter((file) => /\.(?:md|html|sh|js)$/.test(file) && !/node_modules|\.min\./.test(file))
      .sort((a, b) => Number(a.endsWith(".js")) - Number(b.endsWith(".js")) || (a < b ? -1 : 1))
      .slice(0, 60)
      .flatMap(
        (file) =>
          readFileSync(join(folder, file), "latin1")
            .match(/.{300,1200}?\n\n|.{1200}/gs)
            ?.slice(0, 30) ?? [],
      )
      .map((text) => ({
        origin: "documents",
        group,
        isAttack: false,
        asked: { uri: "/notes", body: JSON.stringify({ text }) },
      }));
  });
}
