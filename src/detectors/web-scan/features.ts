import { Span } from "../../traffic/history/history-table.ts";
import { Web, type WebHistory } from "../../traffic/history/web-history.ts";
import { Trait } from "../../traffic/messages/visit.ts";

export const WEB_SCAN_PROFILE = "web-scan";

/** Of the client that `history` has just added a miss to. Shares are of its different missing paths. Pace is no feature. */
export function webScanFeatures(history: WebHistory) {
  const day = (tally: Web): number => history.tally(history.slot, tally, Span.day);
  const paths = day(Web.newMisses);
  const share = (tally: Web): number => day(tally) / paths;
  return {
    missing_paths_1d: paths,
    sensitive_paths_1d: day(Web.sensitive),
    unprompted_paths_1d: day(Web.unprompted),
    miss_share: day(Web.misses) / (day(Web.misses) + day(Web.served)),
    tries_per_path: share(Web.misses),
    patterns_per_path: share(Web.newPatterns),
    linked_share: share(Web.linked),
    asset_share: share(Web.assets),
    customary_share: share(Web.customary),
    sensitive_share: share(Web.sensitive),
    program_share: share(Web.programs),
    numbered_share: share(Web.numbered),
    mean_depth: share(Web.depths),
    mean_length: share(Web.lengths),
    follows_links: day(Web.followed) / (day(Web.served) || 1),
    read_robots: Number(history.hasReadRobots),
    says_crawler: Number(history.saysCrawler),
    says_package_manager: Number((history.visit.traits & Trait.packageManager) !== 0),
  };
}

export type WebScanFeatures = ReturnType<typeof webScanFeatures>;
