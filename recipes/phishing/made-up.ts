import type { LabelledUrl, Random } from "weir-ids";
import type { ListedUrl } from "./lists.ts";

/** The legitimate lists come from crawls and searches, which seldom reach the pages that every site with accounts has. */
const ACCOUNT_PATHS = `
  login login/ signin sign-in log-in account account/login accounts/login/ my-account/ user/login users/sign_in auth/login
  customer/account/login/ wp-login.php login.php login.aspx Account/Login?ReturnUrl=%2F login?next=/dashboard register
  signup password/reset forgot-password my-account/lost-password/ account/settings/security checkout cart support
  help/billing customer-service order-tracking sso/login oauth/authorize?response_type=code&client_id=web
`
  .trim()
  .split(/\s+/);
const ACCOUNT_SUBDOMAINS = "login account accounts auth sso id my secure portal app mail webmail support online".split(
  " ",
);
/** The lists hold almost none of the honest sites on these. */
const PLATFORMS = "netlify.app vercel.app pages.dev web.app herokuapp.com weebly.com wixsite.com github.io".split(" ");
const SHARES = { homePage: 0.25, accountPage: 0.05, accountHost: 0.02, onPlatform: 0.015 };

/** Ordinary addresses on the legitimate sites of the training lists, of kinds that those lists leave out. */
export function madeUpUrls(listed: readonly ListedUrl[], random: Random): LabelledUrl[] {
  const sites = new Map(listed.filter(({ phishing }) => !phishing).map((url) => [url.site, url]));
  const known = new Set(listed.map(({ key }) => key));
  return [...sites.values()].flatMap(({ host, site, key }) => {
    const urls = [
      random.float() < SHARES.homePage && !known.has(host) && host,
      random.float() < SHARES.accountPage && `${host}/${random.pick(ACCOUNT_PATHS)}`,
      random.float() < SHARES.accountHost &&
        `${random.pick(ACCOUNT_SUBDOMAINS)}.${site}/${random.pick(["", "login", "signin"])}`,
      random.float() < SHARES.onPlatform &&
        `${site.split(".")[0]}.${random.pick(PLATFORMS)}${random.pick(["", key.slice(host.length)])}`,
    ];
    return urls.filter((url) => url !== false).map((url) => ({ url: `https://${url}`, phishing: false, madeUp: true }));
  });
}
