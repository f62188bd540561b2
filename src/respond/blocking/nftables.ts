import { formatAddress, parseAddress } from "../../core/address.ts";
import { InputError } from "../../core/errors.ts";
import { parseTableName } from "../settings.ts";
import type { Firewall, FirewallState } from "./firewall.ts";
import { changeScript, rebuildScript, SPARED_SETS, setNameOf, setsOf } from "./nft-script.ts";
import { runProgram } from "./run-program.ts";

/** An element this near its end may be gone by the time that it is read. */
const EXPIRY_MARGIN_MS = 1000;

/** The parts of `nft --json list table` that are checked. */
interface ListedObject {
  table?: { flags?: unknown };
  rule?: unknown;
  set?: { name: string; elem?: (string | { elem?: { val: string } })[] };
}

async function nft(args: string[], script?: string): Promise<string> {
  const program = process.env.WEIR_NFT ?? "nft";
  try {
    return await runProgram(program, args, { input: script });
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (code === "ENOENT") throw new InputError(`blocking needs ${program} on the PATH; install the nftables package`);
    const remedy = /not permitted|denied/i.test(message) ? "; run as root or with CAP_NET_ADMIN" : "";
    throw new InputError(`the firewall refused: ${message}${remedy}`);
  }
}

/** nft and Weir may shorten one IPv6 address differently. */
function elementKey(set: string, address: string): string {
  const words = address.includes(":") ? parseAddress(address) : undefined;
  return `${set} ${words ? formatAddress(words) : address}`;
}

/** Each element's expiry, by `elementKey`. */
function elementsOf(state: FirewallState): Map<string, number> {
  const entries = [...state.blocked.values()];
  return new Map(
    entries.map(({ network, expires }) => [`${setNameOf(network)} ${formatAddress(network.words)}`, expires]),
  );
}

function parseListing(listing: string): ListedObject[] {
  try {
    return JSON.parse(listing).nftables;
  } catch {
    // nft 1.0.6 breaks off its output at the flag of a dormant table.
    return [];
  }
}

function holds(listed: ListedObject[], state: FirewallState): boolean {
  const sets = listed.flatMap(({ set }) => set ?? []);
  const dormant = listed.some(({ table }) => table?.flags !== undefined);
  if (dormant || listed.filter(({ rule }) => rule).length !== sets.length) return false;
  if (SPARED_SETS.some((name) => !sets.find((set) => set.name === name)?.elem)) return false;
  const missing = elementsOf(state);
  for (const { name, elem = [] } of sets.filter((set) => !SPARED_SETS.includes(set.name))) {
    const addresses = elem.map((element) => (typeof element === "string" ? element : `${element.elem?.val}`));
    if (!addresses.every((address) => missing.delete(elementKey(name, address)))) return false;
  }
  const soon = Date.now() + EXPIRY_MARGIN_MS;
  return [...missing.values()].every((expires) => expires < soon);
}

/** Keeps blocks in one nftables table, as set elements that the kernel expires by itself. */
export class Nftables implements Firewall {
  private readonly table: string;
  /** What the kernel is believed to hold. */
  private applied?: { state: FirewallState; sets: ReadonlyMap<string, unknown> };
  private writes = 0;
  private writing = false;

  constructor(table?: string) {
    this.table = parseTableName(table);
  }

  async apply(state: FirewallState): Promise<void> {
    const { applied } = this;
    const sets = setsOf(state);
    const fits = applied && `${applied.state.spared}` === `${state.spared}`;
    if (fits && [...sets.keys()].every((set) => applied.sets.has(set))) {
      try {
        return await this.write(changeScript(this.table, applied.state, state), { state, sets: applied.sets });
      } catch {
        // The table was flushed since the last read.
      }
    }
    await this.write(rebuildScript(this.table, state), { state, sets });
  }

  async verify(): Promise<boolean> {
    const { applied, writes, writing } = this;
    if (!applied) return false;
    const listing = await nft(["--json", "list", "table", "inet", this.table]).catch((error) => {
      if (!/No such file/.test(error.message)) throw error;
    });
    // Reading many blocks is slow and must not hold up a new one, so a read that a write overtook proves nothing.
    if (writing || writes !== this.writes) return true;
    if (listing && holds(parseListing(listing), applied.state)) return true;
    this.applied = undefined;
    return false;
  }

  private async write(script: string[], result: Nftables["applied"]): Promise<void> {
    if (script.length === 0) return;
    this.writes++;
    this.writing = true;
    try {
      await nft(["--file", "-"], `${script.join("\n")}\n`);
      this.applied = result;
    } catch (error) {
      this.applied = undefined;
      throw error;
    } finally {
      this.writing = false;
    }
  }
}
