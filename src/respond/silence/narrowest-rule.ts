import { isIpv4, Network } from "../../core/address.ts";
import { kindOf } from "../../detectors/list.ts";
import type { Incident } from "../../incidents/incident.ts";
import { allNamesOf } from "../../incidents/names.ts";
import { coveringNetwork } from "../../traffic/windows/sketches.ts";
import type { Store } from "../store/store.ts";
import { plainName } from "../store/terms.ts";
import { isAllOf, type RuleScope, ScopeMatcher } from "./rule-scope.ts";

const MOST_LISTED = 20;
/** Any other name would not read back as itself. */
const PLAIN_NAME = /^[\w\\-]+(\.[\w\\-]+)*$/;

/** A few sources one by one; many as their range, if it is within an IPv4 /16 or an IPv6 /48. */
function sourcesOf(culprits: readonly string[]): readonly string[] | undefined {
  if (culprits.length <= MOST_LISTED) return culprits;
  const range = culprits.map(Network.parse).reduce(coveringNetwork);
  return range.prefixBits >= (isIpv4(range.words) ? 112 : 48) ? [`${range}`] : undefined;
}

/** The rule that would have hidden every report of an incident, and the least else. */
export function narrowestRule({ index }: Store, incident: Incident): RuleScope {
  const [culprits, kinds] = [index.culpritsOf(incident.id), index.kindsOf(incident.id)];
  const names = allNamesOf(incident)?.map(plainName).sort();
  const name = names?.every((one) => PLAIN_NAME.test(one)) ? names : undefined;
  const anySource: RuleScope = {
    // The target is then just the resolver or server that the host used last.
    ...(!(name && kindOf(incident.kind)?.affectsSource) && { target: [incident.target] }),
    kind: kinds.sort(),
    ...(name && { name }),
  };
  const source = sourcesOf(culprits.length > 0 ? culprits : [incident.sources[0].address]);
  const scope = { source, ...anySource };
  return source && isAllOf(incident, new Set(new ScopeMatcher(scope).silenced(incident))) ? scope : anySource;
}
