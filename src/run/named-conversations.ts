import { isIP } from "node:net";
import { plainName } from "../detectors/compromise/domain.ts";
import type { Incident } from "../incidents/incident.ts";
import { allNamesOf } from "../incidents/names.ts";
import { type Reading, readingOf } from "../input/input-settings.ts";
import { type Ends, type Message, type MessageType, nameIn } from "../input/messages/message.ts";
import { openTraffic } from "../input/open-traffic.ts";
import type { InputOptions } from "../input/read-options.ts";
import type { IncidentTraffic, NamedTraffic } from "../respond/evidence/incident-traffic.ts";
import { observeTraffic } from "./observe-traffic.ts";

export const NAMING = ["dns", "tls", "http"] as const satisfies readonly MessageType[];

/**
 * Reads the inputs for where an incident's host used its domains. Its target is only one resolver, proxy or server of
 * these, and carries the host's other business too. Gives nothing if the names do not account for all of the incident.
 */
export async function findNamedTraffic(
  inputs: readonly string[],
  incident: Incident,
  traffic: IncidentTraffic,
  options: Pick<InputOptions, Reading | "signal">,
): Promise<(NamedTraffic & { readonly types: ReadonlySet<MessageType> }) | undefined> {
  const domains = allNamesOf(incident);
  // Conversations are counted, and addresses named, where something was found by its address.
  if (!domains || incident.conversations > 0 || domains.some((name) => isIP(name))) return undefined;
  const isAbout = (message: Message): boolean => {
    const name = `.${plainName(nameIn(message))}`;
    return domains.some((domain) => name.endsWith(`.${domain}`));
  };
  const [conversations, servers, types] = [[] as Ends[], new Set<string>(), new Set<MessageType>()];
  const onMessage = (message: Message): void => {
    if (!traffic.isFromSource(message) || !isAbout(message)) return;
    // An answer from before the incident may still be in use.
    if (message.type === "dns") for (const answer of message.answers) if (isIP(answer)) servers.add(answer);
    if (!traffic.isDuring(message.time)) return;
    conversations.push(message.ends);
    types.add(message.type);
  };
  const { signal } = options;
  const input = openTraffic(inputs, { ...readingOf(options), signal, recorded: true, wanted: ["packets", ...NAMING] });
  await observeTraffic(input, { needs: NAMING, onObservation: (message) => onMessage(message as Message) }, {});
  return types.size > 0 ? { conversations, servers, isAbout, types } : undefined;
}
