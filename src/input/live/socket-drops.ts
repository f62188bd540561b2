import { readFile } from "node:fs/promises";
import type { AddressInfo } from "node:net";
import { parseAddress } from "../../core/address.ts";

const hex = (value: number, digits: number): string => value.toString(16).toUpperCase().padStart(digits, "0");

/** As the kernel lists it: the address's bytes, printed four at a time as numbers of this machine, and then the port. */
function listedName({ address, port, family }: AddressInfo): string {
  const bytes = new DataView(new ArrayBuffer(16));
  for (const [at, word] of parseAddress(address.split("%")[0])?.entries() ?? []) bytes.setInt32(4 * at, word);
  const words = [...new Uint32Array(bytes.buffer)].slice(family === "IPv6" ? 0 : -1);
  return `${words.map((word) => hex(word, 8)).join("")}:${hex(port, 4)}`;
}

/** How many datagrams the kernel has dropped on a UDP socket because they were not read in time. Only Linux tells. */
export async function socketDrops(socket: AddressInfo): Promise<number> {
  const path = socket.family === "IPv6" ? "/proc/net/udp6" : "/proc/net/udp";
  const name = listedName(socket);
  return (await readFile(path, "latin1").catch(() => ""))
    .split("\n")
    .map((line) => line.trim().split(/\s+/))
    .filter(([, local]) => local === name)
    .reduce((drops, cells) => drops + Number(cells.at(-1)), 0);
}
