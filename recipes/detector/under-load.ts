import { closeSync, mkdtempSync, openSync, readFileSync, rmSync, writeSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type EveRecord, Network, TcpFlag } from "weir-ids";
import { measure, weirCommand } from "../../bench/support/measure.ts";
import { synFlood } from "../../generator/attacks/floods.ts";
import { passwordGuessing } from "../../generator/attacks/guessing.ts";
import { httpFlood } from "../../generator/attacks/web.ts";
import { toCapture } from "../../generator/capture-file.ts";
import type { Behaviour } from "../../generator/catalogue.ts";
import { plainLogin, ssh } from "../../generator/logins.ts";
import { busySite } from "../../generator/ordinary/site.ts";
import { webServer } from "../../generator/ordinary/web.ts";
import { hostOf, play } from "../../generator/scenario.ts";
import { type Host, member, Scene, type SentPacket } from "../../generator/scene.ts";
import { FIRST_UNUSED_SEED } from "./generated.ts";

const SECONDS = 70;
const FILE_HEADER_BYTES = 24;
const SITE = hostOf("198.18.0.1");
const { syn, rst, ack } = TcpFlag;

/** Hands over its packets a second at a time, since a load has too many to hold. */
class StreamedScene extends Scene {
  constructor(
    seed: number,
    private waiting: SentPacket[],
    private readonly write: (packets: SentPacket[]) => void,
  ) {
    super(seed, { seconds: SECONDS, budget: Number.POSITIVE_INFINITY });
  }

  override *arrivals(rate: number): Generator<number> {
    let second = 1;
    for (const time of super.arrivals(rate)) {
      if (time >= second) this.flush(second++);
      yield time;
    }
  }

  flush(until: number): void {
    const all = this.waiting.concat(this.packets.splice(0));
    this.waiting = all.filter(({ time }) => time >= until);
    this.write(all.filter(({ time }) => time < until));
  }
}

const anyHost = (scene: Scene): Host => member(SITE, 65_536, scene.random.below(65_536));

/** Forged SYNs: so many a second on one host, and so many spread over the site. */
const forged =
  (onOne: number, spread: number): Behaviour =>
  (scene) => {
    const victim = hostOf("198.18.200.1");
    for (const time of scene.arrivals(onOne + spread)) {
      const host = scene.chance(onOne / (onOne + spread)) ? victim : anyHost(scene);
      scene.tcp(time, scene.client(scene.host()), { host, port: 80 }, syn);
    }
  };

const wideSweep: Behaviour = (scene) => {
  const [scanner, ports] = [scene.client(scene.host()), [22, 23, 80, 443, 445, 3389]];
  let turn = 0;
  for (const time of scene.arrivals(3000)) {
    const host = member(SITE, 65_536, Math.floor(turn / ports.length));
    scene.tcp(time, scanner, { host, port: ports[turn++ % ports.length] }, syn);
  }
};

const LOADS: Record<string, Behaviour> = {
  "no load": () => {},
  "50,000 SYNs a second on one host": forged(50_000, 0),
  "20,000 a second over a /16": forged(0, 20_000),
  "both floods": forged(50_000, 20_000),
  "a six-port sweep at 3,000 a second": wideSweep,
  "6,500 ordinary conversations a second": (scene) => busySite(scene, SITE, 6500),
  "50,000 ordinary conversations a second": (scene) => busySite(scene, SITE, 50_000),
};

/** Five closed ports, or five hosts, a second. */
const probing =
  (scanner: Host, isSweep: boolean): Behaviour =>
  (scene, victim) => {
    let turn = 0;
    for (const time of scene.arrivals(5)) {
      const [from, at] = [scene.client(scanner), (37 * turn++) % 1021];
      const to = isSweep ? { host: member(victim, 256, at & 255), port: 445 } : { host: victim, port: 1 + at };
      scene.tcp(time, from, to, syn);
      if (!isSweep) scene.tcp(time + 0.001, to, from, rst | ack);
    }
  };

const attacker = (at: number): Host => hostOf(`203.0.113.${at}`);
const guessing =
  (at: number, login: typeof ssh): Behaviour =>
  (scene, victim) =>
    passwordGuessing(scene, victim, [attacker(at)], { ...login(scene), port: login === ssh ? 22 : 21 }, 1);
const ftp = (scene: Scene) => plainLogin(scene, 21);

const BUSY_HOSTS = ["198.18.2.2", "198.18.4.4"];
const ATTACKS: Record<string, { kind: string; victim: string; source?: string; behaviour: Behaviour }> = {
  "guessing, quiet host": { kind: "password-guessing", victim: "198.18.1.1", behaviour: guessing(1, ssh) },
  "guessing, busy host": { kind: "password-guessing", victim: BUSY_HOSTS[0], behaviour: guessing(2, ftp) },
  "scan, quiet host": { kind: "port-scan", victim: "198.18.3.3", behaviour: probing(attacker(3), false) },
  "scan, busy host": { kind: "port-scan", victim: BUSY_HOSTS[1], behaviour: probing(attacker(4), false) },
  sweep: { kind: "host-sweep", victim: "198.18.5.5", source: "203.0.113.5", behaviour: probing(attacker(5), true) },
  "SYN flood": { kind: "syn-flood", victim: "198.18.6.6", behaviour: (scene, victim) => synFlood(scene, victim, 1500) },
  "HTTP flood": {
    kind: "http-flood",
    victim: "198.18.7.7",
    behaviour: (scene, victim) => httpFlood(scene, victim, [attacker(7)]),
  },
};

function writeScene(path: string, load: Behaviour, seed: number): void {
  const timing = { seconds: SECONDS - 20, delay: 15, budget: 40_000 };
  const laidOver = [
    ...Object.values(ATTACKS).map(({ behaviour, victim }, at) => play(behaviour, hostOf(victim), seed + at, timing)),
    ...BUSY_HOSTS.map((host, at) =>
      play((scene, server) => webServer(scene, server, 30), hostOf(host), seed + 10 + at, {
        seconds: SECONDS,
        budget: 200_000,
      }),
    ),
  ];
  const file = openSync(path, "w");
  writeSync(file, toCapture([]));
  const scene = new StreamedScene(seed, laidOver.flat(), (packets) =>
    writeSync(file, toCapture(packets).subarray(FILE_HEADER_BYTES)),
  );
  load(scene, SITE);
  scene.flush(SECONDS);
  closeSync(file);
}

function judge(capture: string, eve: string) {
  const { seconds, megabytes } = measure(weirCommand("detect", capture, "--eve", eve), 1);
  const incidents = readFileSync(eve, "utf8")
    .trim()
    .split("\n")
    .map((line): EveRecord => JSON.parse(line))
    .filter(({ alert }) => alert.metadata.state[0] === "closed")
    .map(({ alert: { metadata } }) => ({
      kind: metadata.kind[0],
      target: metadata.target[0],
      sources: metadata.sources,
    }));
  const findings = Object.entries(ATTACKS).map(([name, { kind, victim, source }]) => ({
    name,
    incident: incidents.find(
      (found) =>
        found.kind === kind &&
        Network.parse(found.target).overlaps(Network.parse(victim)) &&
        (!source || found.sources.includes(source)),
    ),
  }));
  const others = incidents.filter((incident) => !findings.some((finding) => finding.incident === incident));
  return {
    missed: findings
      .filter(({ incident }) => !incident)
      .map(({ name }) => name)
      .join("; "),
    "flood's incident": findings.find(({ name }) => name === "SYN flood")?.incident?.target,
    others:
      others
        .map(({ kind, target }) => `${kind} ${target}`)
        .slice(0, 4)
        .join("; ") + (others.length > 4 ? ` (${others.length})` : ""),
    seconds,
    megabytes,
  };
}

/** Runs the command on seven attacks beside each load. */
export function checkUnderLoad(seed = 3 * FIRST_UNUSED_SEED): void {
  const folder = mkdtempSync(join(tmpdir(), "weir-load-"));
  try {
    const results = Object.entries(LOADS).map(([load, behaviour], at) => {
      writeScene(join(folder, "scene.pcap"), behaviour, seed + 100 * at);
      return { load, ...judge(join(folder, "scene.pcap"), join(folder, `${at}.json`)) };
    });
    console.table(results);
  } finally {
    rmSync(folder, { recursive: true });
  }
}
