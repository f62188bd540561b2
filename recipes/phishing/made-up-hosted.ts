import type { Random } from "weir-ids";
import type { ListedUrl } from "./lists.ts";

/** Here people name a site after a handle or a project, or keep the name that they were given. */
const DEVELOPER_PLATFORMS = new Set(
  `github.io gitlab.io vercel.app pages.dev netlify.app onrender.com web.app firebaseapp.com surge.sh herokuapp.com
  glitch.me replit.app fly.dev`.split(/\s+/),
);
/** How many honest sites are made up for each phishing site on a platform. */
const PER_PHISHING_SITE = { github: 1, developers: 0.4, others: 0.35 };
const HANDLE_SHARE = 0.35;
const VERCEL_WORDS =
  `one two three four five six seven eight nine ten alpha beta gamma delta epsilon zeta eta theta iota
  kappa lambda mu nu xi omicron pi rho sigma tau phi chi psi omega blue red green teal jade amber lilac olive ruby`.split(
    /\s+/,
  );
const [DIGITS, HEX, LETTERS_AND_DIGITS] = ["0123456789", "0123456789abcdef", "0123456789abcdefghijklmnopqrstuvwxyz"];

export const nameOf = ({ site }: { site: string }): string => site.slice(0, site.indexOf("."));
export const endingOf = ({ site }: { site: string }): string => site.slice(site.indexOf(".") + 1);
export const pathOf = ({ key, host }: ListedUrl): string => key.slice(host.length).split(/[?#]/)[0];
export const isHosted = ({ site, registrableDomain }: ListedUrl): boolean => site !== registrableDomain;

/** The name as a platform changes it when it is taken, or when none was chosen. */
function assignedName(name: string, platform: string, words: readonly string[], random: Random): string {
  const code = (length: number, from = LETTERS_AND_DIGITS): string =>
    Array.from({ length }, () => random.pick(from)).join("");
  const [one, two] = [random.pick(VERCEL_WORDS), random.pick(VERCEL_WORDS)];
  const forms: Record<string, string[]> = {
    "netlify.app": [name, `${random.pick(words)}-${random.pick(words)}-${code(6, HEX)}`],
    "pages.dev": [`${name}-${code(3)}`, `${code(8, HEX)}.${name}`],
    "onrender.com": [name, `${name}-${code(4)}`],
    "web.app": [name, `${name}-${code(5, HEX)}`],
    "vercel.app": [
      ...[one, code(4), one, code(4), `${one}-${two}`, `${one}-${two}-${code(2, DIGITS)}`, `${one}-${two}-${code(10)}`],
      `${code(9)}-${random.pick(words)}s-projects`,
    ].map((suffix) => `${name}-${suffix}`),
  };
  return random.pick(forms[platform] ?? [name]);
}

/** Words as people spell them in a repository's name, which an article's address never does. */
function repositoryName(words: string, owner: string, random: Random): string {
  const capitalised = words.replace(/\b[a-z]/g, (letter) => letter.toUpperCase());
  const short = words
    .replace(/[aeiou-]/g, (vowel) => (random.float() < 0.5 ? "" : vowel))
    .slice(0, 3 + random.below(3));
  return random.pick([
    ...[words, words, words, capitalised, capitalised.replaceAll("-", ""), words.replaceAll("-", "_")],
    ...[short, short.toUpperCase(), `${short}${random.below(100)}`, owner],
    `${random.pick([short, words, owner])}${random.pick([".js", "js", "JS", "-ui", "-docs", "-website", ".github.io"])}`,
  ]);
}

/**
 * Honest sites on each platform that phishing uses, named after legitimate sites. The feeds hold thousands of a
 * platform's customers where the legitimate lists may hold none, and a model would flag them all.
 */
export function hostedUrls(legitimate: readonly ListedUrl[], phishing: readonly ListedUrl[], random: Random): string[] {
  const hosted = legitimate.filter(isHosted);
  const segments = legitimate.flatMap((url) => pathOf(url).toLowerCase().split("/"));
  const projects = segments.filter((segment) => /^(?=.{6,24}$)[a-z]+(?:-[a-z]+){0,2}$/.test(segment));
  const words = [...new Set(segments.flatMap((segment) => segment.match(/\b[a-z]{4,9}\b/g) ?? []))];
  // Phishing in a project's folder on GitHub Pages is mostly a learner's copy of a brand's page, under an ordinary handle.
  const handles = phishing.filter((url) => endingOf(url) === "github.io" && pathOf(url) !== "");
  return phishing.filter(isHosted).flatMap((url) => {
    const platform = endingOf(url);
    const developers = DEVELOPER_PLATFORMS.has(platform);
    const rate = PER_PHISHING_SITE[platform === "github.io" ? "github" : developers ? "developers" : "others"];
    return Array.from({ length: Math.floor(rate + random.float()) }, () => {
      const model = random.pick(developers && random.float() < 0.5 ? hosted : legitimate);
      const byHandle = developers && handles.length > 0 && random.float() < HANDLE_SHARE;
      const [own, project] = [nameOf(byHandle ? random.pick(handles) : model), random.pick(projects)];
      const varied = random.pick([project, `${own}-${project}`, own + random.below(10 ** (1 + random.below(4)))]);
      const chosen = random.float() < (developers ? 0.4 : 0.16) ? varied : own;
      const name = random.float() < 0.5 ? assignedName(chosen, platform, words, random) : chosen;
      const [path, share] =
        platform === "github.io"
          ? [`/${repositoryName(random.pick(projects), own, random)}`, 0.6]
          : [pathOf(model), 0.2];
      return `${name}.${platform}${random.float() < share ? path : ""}`;
    });
  });
}
