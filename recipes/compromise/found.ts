import type { Incident, Model } from "weir-ids";
import { type Feed, incidentsFrom } from "../detector/incidents.ts";
import { MadeUpHost, type Story } from "./made-up/host.ts";
import { KINDS } from "./recordings.ts";
import { replay } from "./replay.ts";

/** No host of the training set has a seed this small, but for a chance in thousands. */
let nextSeed = 1;

const COUNTED: readonly string[] = [...KINDS, "icmp-tunnel"];

/** The incidents about compromised hosts. `models` take the place of the bundled ones. */
export async function foundIn(feed: Feed, models?: readonly Model[]): Promise<Incident[]> {
  return (await incidentsFrom(feed, models)).filter(({ kind }) => COUNTED.includes(kind));
}

/** For how many of some new hosts the story raises an incident. */
export async function timesFound(story: Story, hosts: number, models?: readonly Model[]): Promise<number> {
  let start = 1e9;
  const observations = Array.from({ length: hosts }, () => {
    const host = new MadeUpHost(nextSeed++, start);
    story(host);
    start += host.time + 60;
    return host.observations;
  });
  const incidents = await foundIn(replay(observations.flat()), models);
  return new Set(incidents.map(({ sources }) => sources[0].address)).size;
}

export const summaryOf = (incidents: readonly Incident[]): string =>
  incidents
    .map(({ kind, names, target, targetPort }) => `${kind} ${names?.[0] ?? `${target}:${targetPort}`}`)
    .join("; ");
