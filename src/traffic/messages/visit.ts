import { defangText } from "../../core/defang.ts";
import type { HttpRequest } from "../../input/messages/message.ts";
import type { Visit } from "../../input/messages/request-digest.ts";
import { agentOf } from "./agents.ts";
import { Sender, senderOf } from "./browser.ts";
import { hashText } from "./hash-text.ts";
import { pathOf } from "./offered.ts";
import { ORIGIN, referrerOf, siteOf } from "./referrers.ts";

export enum Trait {
  /** A picture, font, style, script or the like, which pages load. */
  asset = 1,
  /** What browsers and crawlers ask of every site, such as an icon. */
  customary = 2,
  /** A hidden file, a backup or an administrator's tool, to which no page links. */
  sensitive = 4,
  /** A program on the server, such as a PHP file. */
  program = 8,
  numbered = 16,
  robots = 32,
  /** What the user agent says that it is. */
  crawler = 64,
  packageManager = 128,
  forwarded = 256,
  /** A browser says that a page of another site made it ask. */
  crossSite = 512,
  /** These three say who sent it; see `Sender`. */
  browser = 1024,
  oldBrowser = 4096,
  impostor = 8192,
  /** The server answered as a store of files does. */
  fileStore = 2048,
  /** A picture or a link cannot make a browser ask in this way. */
  submitted = 16_384,
}

const MOST_SHOWN = 80;
const IDENTIFIER = /[\da-f-]{16,}|\d+/g;
const ASSET =
  /\.(?:png|jpe?g|gif|svg|webp|avif|ico|bmp|css|m?js|map|woff2?|ttf|eot|otf|mp[34]|m4[as]|m3u8|ts|webm|ogg|vtt|pdf)$/;
const CUSTOMARY =
  /(?:favicon|apple-touch-icon|android-chrome|mstile|browserconfig|sitemap|autodiscover)[\w.-]*(?:\.(?:ico|png|svg|xml|gz|txt|json))$|^\/\.well-known\/(?!.*\.php)|^\/(?:robots|ads|app-ads|humans|security|llms)\.txt$|^\/(?:manifest\.json|site\.webmanifest|sellers\.json|apple-app-site-association|wpad\.dat|crossdomain\.xml)$/;
const HIDDEN_FILE =
  /\/\.(?!well-known|\.|_|\/|$)|(?:\.(?:bak|old|orig|save|swp|sql|sqlite3?|mdb|env|ini|inc|conf|config|cfg|pem|key|log|properties)|~)$|\/(?:id_[dr]sa|passwd|credentials|web-inf|_vti_\w+)\b/;
const ADMIN_TOOL =
  /\/[\w.]{0,12}-?admin\w{0,10}(?:\.\w+|\/(?:[\w/-]+\.(?:php|aspx?|jsp))?)?$|\/(?:cgi-bin|cgi-sys|actuator|server-(?:status|info)|wp-(?:login|config|includes\/wlw)|xmlrpc|phpinfo|phpunit|pma|myadmin|manager\/|jmx-console|solr\/|hnap1|fckeditor|webdav|cpanel|telescope|_profiler|_ignition|(?:config|setup|install|shell|cmd|backup|dump|db|debug|console|test|info)\w{0,12}(?:\.(?:php|aspx?|jsp|json|ya?ml|xml|zip|tar|t?gz|rar)|\/?$))|^\/[^/]+\.(?:zip|rar|7z|tgz|tar\.gz)$|\/(?:plugins|themes)\/[^/]+\/(?:readme|changelog)\.(?:txt|md)$/;
const PROGRAM = /\.(?:php\d?|phtml|as[ph]x?|asmx|axd|jspx?|do|action|cgi|pl|cfm|nsf|dll|exe|sh)$/;
const PACKAGE_MANAGER =
  /^(?:pip|uv|poetry|npm|pnpm|yarn|bun|debian apt|apt-|libdnf|urlgrabber|pacman|apache-maven|gradle|apache ivy|coursier|nuget|composer|cargo|bundler|rubygems|conda|git|docker|containerd|helm|homebrew|ccache|bazel|aws-|boto|rclone|artifactory|nexus|verdaccio)|\bnix\//i;
const CROSS_SITE = /^sec-fetch-site: ?cross-site/im;
const SENDER_TRAITS = {
  [Sender.program]: 0,
  [Sender.impostor]: Trait.impostor,
  [Sender.oldBrowser]: Trait.oldBrowser,
  [Sender.browser]: Trait.browser,
};
/** Scanners name these in the hope of being taken for the server itself. */
const ONLY_LOOPBACK = /^(?:127\.[\d.]+|localhost|::1)$/;
/** Other methods are WebDAV's and APIs', whose clients look for files as a matter of course. */
const LOOKING = ["GET", "HEAD", "POST"];
/** A path that climbs or holds markup is an attack's or a mangled link's, and is judged as such. */
const NOT_A_GUESS = /\.\.|%2e%2e|[<>"]|%3[ce]|%22/;
const ROBOTS = /^\/robots\.txt/i;
const NOT_FOUND = 404;
const NOT_MODIFIED = 304;
const STORED = [201, 204];
const MULTI_STATUS = 207;
/** Many sites refuse or redirect what they would otherwise have to call missing. */
const TURNED_AWAY = [301, 302, 303, 307, 308, 400, 403, 405, 406, 410, 444];

function pathTraits(path: string): number {
  if (CUSTOMARY.test(path)) return Trait.customary;
  if (ASSET.test(path)) return Trait.asset;
  return (
    (HIDDEN_FILE.test(path) || ADMIN_TOOL.test(path) ? Trait.sensitive : 0) | (PROGRAM.test(path) ? Trait.program : 0)
  );
}

const mayBeMiss = ({ status }: HttpRequest): boolean => status >= 300 && status !== NOT_MODIFIED;

function isMiss({ status, method }: HttpRequest, path: string): boolean {
  const isAbsent = status === NOT_FOUND || (TURNED_AWAY.includes(status) && HIDDEN_FILE.test(path));
  return isAbsent && LOOKING.includes(method) && !NOT_A_GUESS.test(path);
}

function missTraits({ agent }: HttpRequest, path: string, pattern: string): number {
  return (
    pathTraits(path) |
    (pattern === path ? 0 : Trait.numbered) |
    (PACKAGE_MANAGER.test(agent) ? Trait.packageManager : 0)
  );
}

function isFileStore({ method, status }: HttpRequest): boolean {
  return status === MULTI_STATUS || (method === "PUT" && STORED.includes(status));
}

/** Of a masked request. Most are served, and of those little is worked out. */
export function visitOf(request: HttpRequest): Visit {
  const { uri, forwardedFor, ends } = request;
  const agent = agentOf(request.agent);
  const referrer = referrerOf(request.referrer);
  const target = uri[0] === "/" ? uri : uri.replace(ORIGIN, "");
  const written = mayBeMiss(request) || ROBOTS.test(target) ? pathOf(target) : "";
  const path = written.slice(0, 256).toLowerCase();
  const missed = isMiss(request, path);
  const pattern = missed ? path.replace(IDENTIFIER, "0") : "";
  const isForwarded = forwardedFor !== "" && ends.proxy === undefined && !ONLY_LOOPBACK.test(forwardedFor);
  return {
    path: missed ? hashText(path) : 0,
    pattern: missed ? hashText(pattern) : 0,
    depth: missed ? path.split("/").filter(Boolean).length : 0,
    length: missed ? path.length : 0,
    traits:
      (missed ? missTraits(request, path, pattern) : 0) |
      (path === "/robots.txt" ? Trait.robots : 0) |
      (agent.isCrawler ? Trait.crawler : 0) |
      (isForwarded ? Trait.forwarded : 0) |
      (request.headers !== "" && CROSS_SITE.test(request.headers) ? Trait.crossSite : 0) |
      SENDER_TRAITS[senderOf(request, agent, referrer)] |
      (request.method === "GET" ? 0 : Trait.submitted) |
      (isFileStore(request) ? Trait.fileStore : 0),
    visitor: isForwarded ? hashText(agent.text, hashText(forwardedFor)) : agent.hash,
    site: siteOf(request.host),
    referrer: referrer.site,
    missed: missed ? defangText(written.slice(0, MOST_SHOWN)) || "/" : "",
  };
}
