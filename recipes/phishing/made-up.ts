import type { LabelledUrl, Random } from "weir-ids";
import type { ListedUrl } from "./lists.ts";

/** The legitimate lists come from crawls and searches, which seldom reach the pages that every site with accounts has. */
const ACCOUNT_PATHS = `
  login login/ signin sign-in log-in account account/login accounts/login/ my-account/ user/login users/sign_in auth/login
  customer/account/login/ wp-login.php login.php login.aspx Account/Login?ReturnUrl=%2F login?next=/dashboard register
  signup password/reset forgot-password my-account/lost-password/ account/settings/security checkout cart support
  help/billing customer-service order-tracking sso/login oauth/authorize?response_type=code&client_id=web
  account/password account/manage settings/password profile profile/edit myaccount/profile dashboard change-password
`
  .trim()
  .split(/\s+/);
/**
 * What every page of a site refers to, and so what crawls and proxy logs are full of. Without these, a site's own
 * folders would appear only where a kit was dropped in them. `WORD`, `NUMBER` and `HEX` are filled in.
 */
const FURNITURE_PATHS = `
  en/ zh/ zh-CN/ ja/ de/ en/WORD zh/WORD app home docs/ demo/ index.html
  favicon.ico robots.txt sitemap.xml manifest.json feed/ comments/feed/ WORD/feed/ xmlrpc.php xmlrpc.php?rsd ?p=NUMBER
  wp-json/ wp-json/wp/v2/pages/NUMBER wp-json/oembed/1.0/embed?url=https%3A%2F%2FHOST%2F
  wp-json/oembed/1.0/embed?url=https%3A%2F%2FHOST%2FWORD%2F&format=xml wp-includes/wlwmanifest.xml
  wp-includes/js/jquery/jquery.min.js?ver=3.7.1 wp-includes/css/dist/block-library/style.min.css?ver=6.4.2
  wp-includes/css/dashicons.min.css wp-content/themes/WORD/style.css?ver=NUMBER wp-content/themes/WORD/images/favicon.ico
  wp-content/themes/WORD/assets/fonts/WORD.woff2 wp-content/plugins/WORD/assets/css/WORD.min.css?ver=1.2.0
  wp-content/plugins/WORD/includes/js/WORD.js wp-content/cache/min/1/HEX.css wp-content/uploads/2023/04/WORD-300x200.jpg
  wp-content/uploads/2019/11/WORD.png wp-content/uploads/2021/06/WORD.pdf sites/default/files/css/css_HEX.css
  templates/WORD/css/template.css components/com_WORD/assets/WORD.js modules/WORD/WORD.css static/js/main.HEX.js
  assets/application-HEX.css css/WORD.css?v=HEX images/WORD/WORD.png cdn-cgi/l/email-protection#HEX
  index.php?route=WORD/WORD&id=NUMBER index.php?option=com_content&view=article&id=NUMBER
`
  .trim()
  .split(/\s+/);
const FILLERS = "main theme slider gallery forms logo header shop news common vendor custom widgets events icons".split(
  " ",
);
const ACCOUNT_SUBDOMAINS = "login account accounts auth sso id my secure portal app mail webmail support online".split(
  " ",
);
const SHARES = { homePage: 0.25, furniture: 0.12, accountPage: 0.05, accountHost: 0.02, popularAccountPage: 0.4 };

function furniture(host: string, random: Random): string {
  const hex = (): string =>
    Array.from({ length: random.pick([8, 20, 32]) }, () => random.below(16).toString(16)).join("");
  const path = random
    .pick(FURNITURE_PATHS)
    .replaceAll("WORD", () => random.pick(FILLERS))
    .replace("NUMBER", () => `${random.below(10 ** (1 + random.below(5)))}`)
    .replace("HEX", hex)
    .replace("HOST", host);
  return `${host}/${path}`;
}

export const asMadeUp = (url: string): LabelledUrl => ({ url: `https://${url}`, phishing: false, madeUp: true });

/** Account pages of popular sites. They keep their popularity, and teach that it excuses such wording. */
export function popularUrls(sites: readonly string[], random: Random): LabelledUrl[] {
  return sites
    .filter(() => random.float() < SHARES.popularAccountPage)
    .map((site) => `${random.pick(["www", random.pick(ACCOUNT_SUBDOMAINS)])}.${site}/${random.pick(ACCOUNT_PATHS)}`)
    .map((url) => ({ url: `https://${url}`, phishing: false }));
}

/** Ordinary addresses on the legitimate sites of the training lists, of kinds that those lists leave out. */
export function madeUpUrls(legitimate: readonly ListedUrl[], random: Random): string[] {
  const sites = new Map(legitimate.map((url) => [url.site, url]));
  const known = new Set(legitimate.map(({ key }) => key));
  return [...sites.values()].flatMap(({ host, site }) => {
    const urls = [
      random.float() < SHARES.homePage && !known.has(host) && host,
      random.float() < SHARES.furniture && furniture(host, random),
      random.float() < SHARES.accountPage && `${host}/${random.pick(ACCOUNT_PATHS)}`,
      random.float() < SHARES.accountHost &&
        `${random.pick(ACCOUNT_SUBDOMAINS)}.${site}/${random.pick(["", "login", "signin"])}`,
    ];
    return urls.filter((url) => url !== false);
  });
}
