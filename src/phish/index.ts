import type { RunOptions } from "../core/run-options.ts";
import type { Model } from "../model/model.ts";
import type { PhishJudge, PhishVerdict } from "./judge.ts";

export type { PhishJudge, PhishVerdict };

/** Loads a phishing model: a file, one in memory, or by default the bundled one. Keep it for many calls. */
export async function openPhishJudge(model?: Model | string): Promise<PhishJudge> {
  return (await import("./judge.ts")).PhishJudge.open(model);
}

/** The URLs of a text, CSV or JSON list, in order, a batch at a time. `-` is standard input. */
export async function* readUrlList(
  path: string,
  options: RunOptions & { column?: string } = {},
): AsyncGenerator<string[]> {
  yield* (await import("./list-reader.ts")).urlBatches(path, options);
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
  const [{ cleanUrl, NotUrl }, { destinationOf }, { registrableDomain }] = await Promise.all([
    import("./clean-url.ts"),
    import("./forwarding.ts"),
    import("./site.ts"),
  ]);
  return urls.map((text) => {
    const url = cleanUrl(text);
    if (url instanceof NotUrl) return undefined;
    const { host, domain, path, query } = destinationOf(url);
    return {
      key: host + path.replace(/\/$/, "") + query,
      host,
      site: domain,
      registrableDomain: registrableDomain(host),
    };
  });
}
