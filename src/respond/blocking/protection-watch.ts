import { type NamedProtections, namedProtections, type Protection } from "./protections.ts";

export type HostLookup = () => Promise<Protection[]>;

/** Every protection as it stands: the operator's, which a reload replaces, and the host's, which are looked up. */
export class ProtectionWatch {
  named: Protection[];
  /** What the fleet spares within the ranges that it blocks. */
  shared: Protection[] = [];
  private host?: { protections: Promise<Protection[]>; time: number };
  private lastKnown?: Protection[];

  constructor(
    named: NamedProtections,
    private readonly lookUpHost: HostLookup,
  ) {
    this.named = namedProtections(named);
  }

  replaceNamed(named: NamedProtections): void {
    this.named = namedProtections(named);
    this.host = undefined;
  }

  /** Looks the host's up again if they are older than `maxAgeMs`. After one success, a failure gives the last known. */
  async current(maxAgeMs: number): Promise<Protection[]> {
    if (!this.host || performance.now() - this.host.time > maxAgeMs) {
      this.host = { protections: this.lookUpHost(), time: performance.now() };
    }
    const host = await this.host.protections.catch((error) => {
      if (!this.lastKnown) throw error;
      return this.lastKnown;
    });
    this.lastKnown = host;
    return [...this.named, ...this.shared, ...host];
  }
}

export function watchProtections(named: NamedProtections, strict: boolean): ProtectionWatch {
  return new ProtectionWatch(named, async () => (await import("./host-protections.ts")).hostProtections(strict));
}
