import { InputError } from "../../core/errors.ts";
import { parseTableName } from "../settings.ts";
import { disconnect } from "./disconnect.ts";
import type { Firewall, FirewallState } from "./firewall.ts";
import { NetworkStack } from "./network-stack.ts";
import { type Layout, layoutFor } from "./nft-chains.ts";
import { holds } from "./nft-listing.ts";
import { changeScript, rebuildScript } from "./nft-script.ts";
import { setsOf } from "./nft-sets.ts";
import { pipeInto, runProgram } from "./run-program.ts";

async function nft(args: string[], script?: string): Promise<string> {
  const program = process.env.WEIR_NFT ?? "nft";
  try {
    return await (script === undefined ? runProgram(program, args) : pipeInto(program, args, script));
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (code === "ENOENT") throw new InputError(`blocking needs ${program} on the PATH; install the nftables package`);
    const remedy = /not permitted|denied/i.test(message) ? "; run as root or with CAP_NET_ADMIN" : "";
    throw new InputError(`the firewall refused: ${message}${remedy}`);
  }
}

/** Keeps blocks in one nftables table, as set elements that the kernel expires by itself. */
export class Nftables implements Firewall {
  readonly disconnect = disconnect;
  private readonly table: string;
  /** What the kernel is believed to hold. */
  private applied?: { state: FirewallState; layout: Layout };
  /** An idle host that tracks connections looks like one that does not, so once seen it is remembered. */
  private tracks = false;
  private writes = 0;
  private writing = false;

  constructor(table?: string) {
    this.table = parseTableName(table);
  }

  async apply(state: FirewallState): Promise<void> {
    const { applied } = this;
    const sets = setsOf(state);
    const { tracks, firstClientPort } = new NetworkStack();
    const fits = applied && `${applied.state.spared}` === `${state.spared}` && (this.tracks || !tracks);
    this.tracks ||= tracks;
    if (fits && [...sets.keys()].every((set) => applied.layout.sets.has(set))) {
      try {
        return await this.write(changeScript(this.table, applied.state, state), { state, layout: applied.layout });
      } catch {
        // The table was flushed since the last read.
      }
    }
    const layout = layoutFor(sets, { tracks: this.tracks, firstClientPort });
    await this.write(rebuildScript(this.table, state, layout), { state, layout });
  }

  async verify(): Promise<boolean> {
    const { applied, writes, writing } = this;
    if (!applied) return false;
    const listing = await nft(["--json", "list", "table", "inet", this.table]).catch((error) => {
      if (!/No such file/.test(error.message)) throw error;
    });
    // Reading many blocks is slow and must not hold up a new one, so a read that a write overtook proves nothing.
    if (writing || writes !== this.writes) return true;
    if (listing && holds(listing, applied.state, applied.layout)) return true;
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
