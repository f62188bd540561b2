import { readdirSync } from "node:fs";
import { formatAddress, Random } from "weir-ids";
import type { Example } from "./fit.ts";
import { linesOf, linkedPages, WFUZZ } from "./public-sets.ts";
import { type Asked, rowsByRequest } from "./requests.ts";

const SITE = "http://shop.example";
const BROWSER = "Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Gecko/20100101 Firefox/128.0";
const CRAWLERS = ["Mozilla/5.0 (compatible; ExampleBot/2.1)", "Wget/1.21", "LinkChecker/10.2", "Example Spider"];
const PLAIN = [BROWSER, BROWSER, "python-requests/2.31", "Go-http-client/1.1", "curl/8.5", ""];
const VISITS = 2400;
/** A visit is an example at each of these counts of scored rows. */
const STAGES = [0, 2, 5, 10, 20, 40, 80, 140];
/** What is looked for on every server of the Internet, in a few folders. */
const SOUGHT =
  `.env .env.bak .git/config .git/HEAD .aws/credentials .svn/entries .DS_Store wp-login.php xmlrpc.php info.php
  phpinfo.php config.json config.php.bak backup.zip db.sql adminer.php phpmyadmin/ admin/ actuator/health server-status
  shell.php upload.php 1.php about.php cgi-bin/luci login.action vendor/phpunit/eval-stdin.php owa/ api/config`.split(
    /\s+/,
  );
const ICONS = [
  "favicon.ico",
  "apple-touch-icon.png",
  "apple-touch-icon-120x120.png",
  "robots.txt",
  "sitemap.xml",
  "ads.txt",
];

/** Draws one client's visit. */
class Visits {
  constructor(
    private readonly random: Random,
    /** Paths of real pages, and lists of paths that scanners try. */
    private readonly pages: readonly string[],
    private readonly lists: readonly (readonly string[])[],
  ) {}

  readonly scans = {
    wordList: (): Asked[] => {
      const list = this.random.pick(this.lists);
      const [from, ending] = [this.random.below(list.length), this.random.pick(["", "", "", "/", ".php", ".html"])];
      const folder = this.random.pick(["/", "/", "/", "/app/", "/shop/en/"]);
      return this.scan((at) => folder + list[(from + at) % list.length].replace(/^\//, "") + ending);
    },
    knownFiles: (): Asked[] =>
      this.scan(() => `/${this.chance(0.5) ? `${this.word()}/` : ""}${this.random.pick(SOUGHT)}`),
    oneFile: (): Asked[] => {
      const file = this.random.pick(SOUGHT.slice(0, 18));
      return this.scan(() => `/${this.word()}/${file}`);
    },
    webShells: (): Asked[] =>
      this.scan(() => `${this.random.pick(["/", "/", "/images/", "/wp-content/"])}${this.word()}.php`),
  };

  readonly ordinary = {
    crawler: (): Asked[] => {
      const [agent, linked] = [this.random.pick([...CRAWLERS, ...PLAIN]), this.random.pick([0, 0, 1])];
      const robots = this.chance(0.6) ? [{ uri: "/robots.txt", agent, status: this.random.pick([200, 404]) }] : [];
      return [...robots, ...this.visit(() => this.page(), agent, this.random.pick([0.03, 0.2, 0.5, 0.8, 1]), linked)];
    },
    movedSite: (): Asked[] => {
      const ending = this.random.pick([".php", ".html", ".aspx", "/"]);
      const path = () => this.page().replace(/(?:\.\w+|\/)?$/, ending);
      return this.visit(
        path,
        this.random.pick([...CRAWLERS, BROWSER]),
        0.5 + this.random.float() / 2,
        this.random.below(2),
      );
    },
    shortLinks: (): Asked[] => {
      const isCrawler = this.chance(0.5);
      const agent = isCrawler ? this.random.pick(CRAWLERS) : BROWSER;
      const path = () => (this.chance(0.3) ? this.page() : `/${this.plainWord()}`);
      return this.visit(path, agent, this.random.float() * 0.7, isCrawler ? this.random.below(2) : 0.9);
    },
    brokenPictures: (): Asked[] => {
      const [folder, ending] = [
        this.random.pick(["/", "/img/", "/static/a/"]),
        this.random.pick(["png", "jpg", "js", "woff2"]),
      ];
      const path = () => (this.chance(0.15) ? `/${this.random.pick(ICONS)}` : `${folder}${this.word()}.${ending}`);
      return this.visit(path, this.random.pick(PLAIN), this.random.pick([0.3, 0.9, 1]), this.random.pick([0, 1, 1]));
    },
    records: (): Asked[] => {
      const folder = this.random.pick([
        "/",
        "/api/orders/",
        "/v2/blobs/sha256:",
        "/admin/users/",
        "/tiles/12/",
        "/cache/",
      ]);
      const id = () => this.random.below(1e6).toString();
      const hash = () => Array.from({ length: 32 }, () => this.random.below(16).toString(16)).join("");
      const name = this.chance(0.5) ? id : hash;
      return this.visit(() => folder + name(), this.random.pick(PLAIN), this.random.pick([0.1, 0.5, 1]), 0);
    },
    namedRecords: (): Asked[] => {
      const folder = this.random.pick(["/api/v1/users/", "/v1/kv/service/", "/api/items/"]);
      return this.visit(() => folder + this.plainWord(), this.random.pick(PLAIN), this.random.pick([0.1, 0.5, 1]), 0);
    },
    packages: (): Asked[] => {
      const [agent, path] = this.random.pick([
        ["npm/10.2.4 node/v20", "/NAME"],
        ["pip/24.0", "/simple/NAME/"],
        ["Apache-Maven/3.9", "/maven2/org/NAME/NAME/1.2/NAME-1.2.pom"],
        ["Debian APT-HTTP/1.3", "/debian/dists/NAME/main/i18n/Translation-en.xz"],
        ["Go-http-client/1.1", "/example.org/NAME/NAME/@v/list"],
      ]);
      return this.visit(() => path.replaceAll("NAME", this.word()), agent, this.random.pick([0.2, 0.7, 1]), 0);
    },
  };

  private scan(path: (at: number) => string): Asked[] {
    const agent = this.chance(0.08) ? CRAWLERS[0] : this.random.pick(PLAIN);
    const requests = this.visit(path, agent, this.random.pick([1, 1, 0.97, 0.85]), Number(this.chance(0.08)));
    // Some tools crawl the site first.
    const crawl = this.chance(0.25) ? this.visit(() => this.page(), agent, 0.02, this.random.below(2)) : [];
    return [...crawl, ...requests];
  }

  private visit(path: (at: number) => string, agent: string, missShare: number, linkedShare: number): Asked[] {
    const tries = this.random.pick([1, 1, 1, 2]);
    return Array.from({ length: 15 + this.random.below(this.chance(0.5) ? 40 : 200) }, (_, at) => {
      const referrer = this.chance(linkedShare) ? `${SITE}/` : "";
      return new Array(tries).fill({ uri: path(at), agent, referrer, status: this.chance(missShare) ? 404 : 200 });
    }).flat();
  }

  private chance(share: number): boolean {
    return this.random.float() < share;
  }

  private page(): string {
    return this.random.pick(this.pages);
  }

  private word(): string {
    return this.random.pick(this.lists[0]);
  }

  private plainWord(): string {
    return this.random.pick(this.page().match(/[a-z]{3,12}/g) ?? ["page"]);
  }
}

/** Made-up visits, of real pages' paths and wfuzz's lists. No list of dirb's is used, since the lab's scanners use those. */
export async function scanExamples(seed = 1): Promise<Example[]> {
  const random = new Random(seed);
  const pages = (await linkedPages())
    .map(({ asked }) => asked.uri)
    .filter((uri) => !/feed|rss|atom|index\.xml/.test(uri));
  const general = ["common", "medium", "big", "admin-panels", "spanish"].map((name) => `general/${name}.txt`);
  const products = readdirSync(`${WFUZZ}/vulns`)
    .filter((name) => !/Traversal|sql_inj/.test(name))
    .sort();
  const lists = [...general, ...general, ...general, ...products.map((name) => `vulns/${name}`)];
  const visits = new Visits(
    random,
    pages,
    lists.map((list) => linesOf(`${WFUZZ}/${list}`)),
  );
  const drawn = Array.from({ length: VISITS }, (_, at) => {
    const isAttack = at % 3 === 0;
    const { wordList } = visits.scans;
    const draw = random.pick(
      isAttack ? [wordList, wordList, ...Object.values(visits.scans)] : Object.values(visits.ordinary),
    );
    const client = formatAddress(Int32Array.of(0, 0, 0xffff, 0x0a00_0001 + at));
    return { isAttack, client, requests: draw().map((asked) => ({ ...asked, client })) };
  });
  const rows = await rowsByRequest(
    "web-scan",
    drawn.flatMap(({ requests }) => requests),
  );
  let next = 0;
  return drawn.flatMap(({ isAttack, client, requests }) => {
    next += requests.length;
    const own = rows.slice(next - requests.length, next).flat();
    return own.filter((_, at) => STAGES.includes(at)).map((features) => ({ features, isAttack, group: client }));
  });
}
