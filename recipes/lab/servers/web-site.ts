import type { Run } from "../rig/run.ts";
import { put } from "../rig/sandbox.ts";
import { makeFiles } from "./files.ts";

export const SITE = "/srv/www";
export const ALBUMS = 4;

export const page = (title: string, body: string): string =>
  `<!doctype html><html><head><title>${title}</title><link rel="stylesheet" href="/style.css">
  <link rel="icon" href="/icons/site.png"><script src="/site.js"></script></head><body>${body}</body></html>`;

/** Linked articles and albums of thumbnails. The site has no icons, and some of its links and pictures are broken. */
export function makeSite(run: Run, neglected = false): number {
  const { articles, thumbnails, brokenShare } = run.note({
    articles: run.whole(40, 400),
    thumbnails: run.whole(100, 500),
    brokenShare: neglected ? run.between(0.3, 0.8) : run.pick([0, 0.02, 0.1]),
  });
  const perhapsBroken = (path: string): string =>
    run.chance(brokenShare) ? `/old/${run.random.below(1000)}${path}` : path;
  const link = (path: string): string => `<a href="${path}">Read more</a>`;
  const picture = (name: string): string => `<img width="60" height="40" src="${perhapsBroken(`/pictures/${name}`)}">`;
  const pictures = makeFiles(run, `${SITE}/pictures`, 2 * thumbnails, run.whole(1000, 20_000), "jpg");

  for (let at = 0; at < articles; at++) {
    const others = Array.from({ length: 4 }, () => perhapsBroken(`/articles/${run.random.below(articles)}.html`));
    const text = `<p>Notes on item ${at}, of ordinary length.</p>`.repeat(run.whole(5, 400));
    const links = [`/articles/${(at + 1) % articles}.html`, ...others].map(link).join(" ");
    put(`${SITE}/articles/${at}.html`, page(`Article ${at}`, text + picture(run.pick(pictures)) + links));
  }
  for (let at = 0; at < ALBUMS; at++) {
    const shown = run.random.shuffle([...pictures]).slice(0, thumbnails);
    put(`${SITE}/albums/${at}.html`, page(`Album ${at}`, shown.map(picture).join("")));
  }
  put(
    `${SITE}/index.html`,
    page("Home", ["/articles/0.html", "/app/item?id=1", "/app/search?q=lamp"].map(link).join(" ")),
  );
  put(`${SITE}/private/index.html`, page("Staff", "<h1>Welcome</h1>"));
  put(`${SITE}/style.css`, "p { margin: 1em; }\n".repeat(run.whole(20, 2000)));
  put(`${SITE}/site.js`, "void 0;\n".repeat(run.whole(20, 8000)));
  return articles;
}
