import type { RunOptions } from "../core/run-options.ts";
import type { Model } from "../model/model.ts";
import type { HostJudge, HostVerdict } from "./host-judge.ts";
import { textOf } from "./input/entry.ts";
import type { PhishJudge } from "./judge.ts";
import type { PhishVerdict } from "./verdict.ts";

export type { HostJudge, HostVerdict, PhishJudge, PhishVerdict };

/** Loads a phishing model: a file, one in memory, or by default the bundled one. Keep it for many calls. */
export async function openPhishJudge(model?: Model | string): Promise<PhishJudge> {
  return (await import("./judge.ts")).PhishJudge.open(model);
}

/** Loads the bundled model of host names, which flags far fewer than `openPhishJudge` does. Keep it for many calls. */
export async function openHostJudge(model?: Model): Promise<HostJudge> {
  const { HostJudge } = await import("./host-judge.ts");
  return model ? new HostJudge(model) : HostJudge.bundled();
}

/** The URLs of a text, CSV or JSON list, or of mail, in order, a batch at a time. `-` is standard input. */
export async function* readUrlList(
  path: string,
  options: RunOptions & { column?: string } = {},
): AsyncGenerator<string[]> {
  const { entryBatches } = await import("./input/list-reader.ts");
  for await (const entries of entryBatches(path, options)) yield entries.map(textOf);
}

export interface UrlIdentity {
  /** Equal for two spellings that a phishing model cannot tell apart. */
  readonly key: string;
  readonly host: string;
  /** What one owner controls; on a shared platform, one customer's subdomain. */
  readonly site: string;
  /** By the registries' part of the public suffix list, so a platform's customers share one. */
  readonly registrableDomain: string;
}

/** For removing repeats and keeping sites out of training. Undefined for what is no URL. */
export async function identifyUrls(urls: readonly string[]): Promise<(UrlIdentity | undefined)[]> {
  const [{ cleanUrl, NotUrl }, { destinationOf }, { registrableDomain }, { currentLexicon }] = await Promise.all([
    import("./url/clean-url.ts"),
    import("./url/forwarding.ts"),
    import("./url/site.ts"),
    import("./lexicon/current.ts"),
  ]);
  return urls.map((text) => {
    const url = cleanUrl(text, currentLexicon());
    if (url instanceof NotUrl) return undefined;
    const { host, domain, path, query } = destinationOf(url, currentLexicon());
    return {
      key: host + path.replace(/\/$/, "") + query,
      host,
      site: domain,
      registrableDomain: registrableDomain(host),
    };
  });
}
