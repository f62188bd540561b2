import { readFileSync } from "node:fs";
import { packageFile } from "../core/package-file.ts";
import type { Model } from "../model/model.ts";
import { decodeModelWith } from "../model/model-file.ts";
import { RULE_VERDICT, restoreOver } from "../model/phish/phish.predictor.ts";
import restoreTrees from "../model/trees/trees.predictor.ts";
import { Extractor } from "./features/extractor.ts";
import type { Lexicon } from "./lexicon/lexicon.ts";
import { words } from "./lexicon/word-finder.ts";
import { reasonsFor } from "./reasons.ts";
import { type CleanUrl, cleanUrl, NotUrl } from "./url/clean-url.ts";
import { isVetted, registrableDomain } from "./url/site.ts";
import { factsOf, isOpaque, type UrlFacts } from "./url/url-facts.ts";
import { THRESHOLD } from "./verdict.ts";

export interface HostVerdict {
  /** As given. */
  readonly host: string;
  readonly phishing: boolean;
  /** From 0 to 1, and above 0.5 for phishing. A name that is passed over scores 0. */
  readonly score: number;
  /** Empty unless it is phishing. */
  readonly reasons: readonly string[];
}

const HOST_MODEL = "models/phishing-hosts.weir";
const BATCH_NAMES = 512;
const NO_REASONS: readonly string[] = [];
const NOT_A_NAME = /[\s/\\?#@]/;
const LOCAL_NAME = /\.(?:arpa|local|localhost|internal|invalid)$/;
/** Networks that make up their customers' names, or put a customer's whole domain in front of their own. */
const CONTENT_NETWORKS = new Set(
  words(`
    akadns.net akamai.net akamaiedge.net akamaihd.net akamaized.net edgekey.net edgesuite.net cloudfront.net
    amazonaws.com awsglobalaccelerator.com on.aws azure.com azureedge.net azurefd.net cloudapp.net trafficmanager.net
    windows.net sharepoint.com googleapis.com googleusercontent.com cloudflare.net fastly.net fastlylb.net cdn77.org
    b-cdn.net aliyuncs.com myqcloud.com
  `),
);

/** A long random label holds a short word by chance, so brands and lure words must make up this much of one. */
const TELLING_SHARE = 1 / 3;
/** As long as the `com` and `co.jp` that make a subdomain read like another address. */
const ENDING_LETTERS = 3;

/**
 * The part of a subdomain that speaks to a reader. Tunnels, content networks and trackers make labels as random as any
 * that phishing makes, so such labels are no evidence, and a site without others is judged by its own name.
 */
function tellingLabels({ subdomain, domain }: CleanUrl, { brands, lures }: Lexicon): string {
  const tells = (label: string): boolean => {
    const indicators = [brands.borrowed(label, domain)?.name, brands.imitated(label)?.word, ...lures.find(label)];
    return indicators.join("").length > TELLING_SHARE * label.length;
  };
  const labels = subdomain.split(".");
  return labels.some(tells) ? labels.filter((label) => label.length <= ENDING_LETTERS || tells(label)).join(".") : "";
}

/** Judges the names in DNS look-ups, TLS hellos and HTTP requests, and flags only those that it is sure of. */
export class HostJudge {
  private readonly extractor: Extractor;

  constructor(private readonly model: Model) {
    this.extractor = new Extractor(model);
  }

  /** It does not wait, so a detector can load it when the first name comes. */
  static bundled(): HostJudge {
    const path = packageFile(HOST_MODEL);
    return new HostJudge(decodeModelWith(restoreOver(restoreTrees), readFileSync(path), path));
  }

  /** One verdict for each name, in order. A name may have capitals, a final dot or a port. */
  judge(hosts: readonly string[]): HostVerdict[] {
    const verdicts = hosts.map((host): HostVerdict => ({ host, phishing: false, score: 0, reasons: NO_REASONS }));
    for (let start = 0; start < hosts.length; start += BATCH_NAMES) {
      const subjects = hosts.slice(start, start + BATCH_NAMES).flatMap((host, at) => {
        const facts = this.read(host);
        return facts ? { facts, at: start + at } : [];
      });
      if (subjects.length === 0) continue;
      const features = this.extractor.extract(subjects);
      // The rule for look-alikes would raise too many false alarms on all the names of a network.
      features.columns[features.columns.length - 1].fill(RULE_VERDICT.none);
      const probabilities = this.model.predictor.predict(features);
      subjects.forEach(({ facts, at }, row) => {
        const score = probabilities[2 * row + 1];
        const phishing = score > THRESHOLD;
        const reasons = phishing ? reasonsFor(facts, { phishing }, this.extractor.wording) : NO_REASONS;
        verdicts[at] = { host: hosts[at], phishing, score, reasons };
      });
    }
    return verdicts;
  }

  /** Undefined for what the name alone cannot speak against. */
  private read(host: string): UrlFacts | undefined {
    const { lexicon } = this.extractor;
    const url = NOT_A_NAME.test(host) ? undefined : cleanUrl(host, lexicon);
    if (!url || url instanceof NotUrl || this.isPassedOver(url)) return undefined;
    const facts = factsOf({ ...url, subdomain: tellingLabels(url, lexicon), port: "" }, lexicon);
    return facts.reputation === "unknown" && !isOpaque(facts) ? facts : undefined;
  }

  private isPassedOver(url: CleanUrl): boolean {
    if (url.isAddress || this.extractor.popularity.of(url) > 0) return true;
    return LOCAL_NAME.test(url.host) || isVetted(url.ending) || CONTENT_NETWORKS.has(registrableDomain(url.host));
  }
}
