import { copyPacket, formatAddress, type Model, type Packet } from "weir-ids";
import { toCapture } from "../../generator/capture-file.ts";
import { nameServer } from "../../generator/ordinary/datagrams.ts";
import { browsing, webServer } from "../../generator/ordinary/web.ts";
import { hostOf, play } from "../../generator/scenario.ts";
import { FIRST_UNUSED_SEED } from "./generated.ts";
import { forEachPacket, incidentsFrom } from "./incidents.ts";
import { isVictim, type PublicCapture, readCapture } from "./public-captures.ts";

const LEAD_SECONDS = 20;

function packetsOf(capture: Uint8Array): Packet[] {
  const packets: Packet[] = [];
  forEachPacket(capture, (packet) => packets.push(copyPacket(packet)));
  return packets;
}

/** Whether a real attack is still found while its victim serves pages and names, and browses, before and during it. */
export async function isFoundUnderCover(capture: PublicCapture, models?: readonly Model[]): Promise<boolean> {
  const attack = packetsOf(readCapture(capture));
  const victim = hostOf(formatAddress(capture.attack?.victims[0].words ?? new Int32Array(4)));
  const seconds = ((attack.at(-1)?.time ?? 0) - attack[0].time) / 1e6 + 2 * LEAD_SECONDS;
  const ordinary = play(
    (scene, host) => {
      webServer(scene, host, 2);
      nameServer(scene, host, 5);
      browsing(scene, host, 0.1);
    },
    victim,
    FIRST_UNUSED_SEED + attack.length,
    { seconds, budget: Number.POSITIVE_INFINITY },
  );
  const cover = packetsOf(toCapture(ordinary, { start: attack[0].time / 1e6 - LEAD_SECONDS }));
  const together = attack.concat(cover).sort((a, b) => a.time - b.time);
  const incidents = await incidentsFrom((detector) => together.map((packet) => detector.addPacket(packet)), models);
  const attackers = new Set(attack.map(({ addresses }) => formatAddress(addresses)));
  return incidents.some(
    ({ target, sources }) => isVictim(capture, target) && sources.some(({ address }) => attackers.has(address)),
  );
}
