import { readFile } from "node:fs/promises";

/** How many datagrams the kernel has dropped on a UDP port because they were not read in time. Only Linux tells. */
export async function socketDrops(port: number, family: string): Promise<number> {
  const table = await readFile(family === "IPv6" ? "/proc/net/udp6" : "/proc/net/udp", "latin1").catch(() => "");
  return table
    .split("\n")
    .map((line) => line.trim().split(/\s+/))
    .filter(([, local = ""]) => Number.parseInt(local.split(":")[1], 16) === port)
    .reduce((drops, cells) => drops + Number(cells.at(-1)), 0);
}
