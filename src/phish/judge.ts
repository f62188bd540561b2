import { packageFile } from "../core/package-file.ts";
import type { Model } from "../model/model.ts";
import { loadModel } from "../model/model-file.ts";
import { NotUrl } from "./clean-url.ts";
import { Extractor, type Subject } from "./features.ts";
import type { ListOptions } from "./list-reader.ts";
import type { Page } from "./parse-page.ts";
import { reasonsFor } from "./reasons.ts";
import { readUrl } from "./url-facts.ts";
import { weighPage } from "./weigh-page.ts";

export interface PhishVerdict {
  /** As given. */
  readonly url: string;
  readonly verdict: "phishing" | "legitimate" | "invalid";
  /** From 0 to 1, and above 0.5 for phishing; null for what is no URL. */
  readonly score: number | null;
  readonly reasons: readonly string[];
  /** What the saved page shows. Present only when a page was given. */
  readonly warnings?: readonly string[];
}

const BUNDLED_MODEL = "models/phishing.weir";
const THRESHOLD = 0.5;
const SCORE_STEPS = 1e6;
/** Few enough that a batch's objects die young. */
const BATCH_URLS = 1024;

/** Rounded up, so that no flagged URL shows the threshold itself. */
const shown = (score: number): number => Math.ceil(score * SCORE_STEPS) / SCORE_STEPS;

/** A loaded phishing model. It opens no connection and looks nothing up. */
export class PhishJudge {
  private readonly extractor: Extractor;

  constructor(
    private readonly model: Model,
    private readonly path?: string,
  ) {
    this.extractor = new Extractor(model, path);
  }

  static async open(model: Model | string = packageFile(BUNDLED_MODEL)): Promise<PhishJudge> {
    return typeof model === "string" ? new PhishJudge(await loadModel(model), model) : new PhishJudge(model);
  }

  /** One verdict for each URL, in order. */
  judge(urls: readonly string[]): PhishVerdict[] {
    const verdicts: PhishVerdict[] = [];
    for (let start = 0; start < urls.length; start += BATCH_URLS) {
      verdicts.push(...this.judgeBatch(urls.slice(start, start + BATCH_URLS)));
    }
    return verdicts;
  }

  /** The verdicts of a text, CSV or JSON list, in order, a batch at a time. A long list is shared among threads. */
  async *judgeList(path: string, options: ListOptions = {}): AsyncGenerator<PhishVerdict[]> {
    yield* (await import("./judge-list.ts")).verdictBatches(this, this.path, path, options);
  }

  /** Adds what the URL's saved page shows. The score changes only under a model that was trained with pages. */
  async judgePage(url: string, html: string): Promise<PhishVerdict> {
    const { parsePage } = await import("./parse-page.ts");
    return this.judgeBatch([url], parsePage(html))[0];
  }

  private judgeBatch(urls: readonly string[], page?: Page): PhishVerdict[] {
    const subjects = urls.map((url): Subject => {
      const facts = readUrl(url);
      return { facts, page: page && !(facts instanceof NotUrl) ? weighPage(page, facts.pageUrl) : undefined };
    });
    const probabilities = this.model.predictor.predict(this.extractor.extract(subjects));
    return subjects.map((subject, row) => this.verdictOf(urls[row], subject, probabilities[2 * row + 1]));
  }

  private verdictOf(url: string, { facts, page }: Subject, score: number): PhishVerdict {
    if (facts instanceof NotUrl) return { url, verdict: "invalid", score: null, reasons: [facts.why] };
    const phishing = score > THRESHOLD;
    const reasons = reasonsFor(facts, phishing, this.extractor.wording);
    if (page && this.extractor.readsPages) reasons.push("the saved page counts in the score");
    const verdict = { url, verdict: phishing ? "phishing" : "legitimate", score: shown(score), reasons } as const;
    return page ? { ...verdict, warnings: page.warnings } : verdict;
  }
}
