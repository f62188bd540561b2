import { Reader, type Response } from "mmdb-lib";
import { InputError } from "../core/errors.ts";
import { readInput } from "../core/input.ts";
import type { Incident } from "../incidents/incident.ts";
import type { NetworkOwner } from "./report.ts";

const MOST_TEXT = 100;

/** The fields of MaxMind's and DB-IP's records, and of the flat ones that IPinfo and others write. */
interface Fields {
  readonly autonomous_system_number?: unknown;
  readonly autonomous_system_organization?: unknown;
  readonly asn?: unknown;
  readonly as_name?: unknown;
  readonly isp?: unknown;
  readonly traits?: Fields;
  readonly country?: { readonly iso_code?: unknown };
  readonly registered_country?: Fields["country"];
  readonly country_code?: unknown;
}

function ownerIn(record: Fields): NetworkOwner {
  const fields = { ...record.traits, ...record };
  const asn = Number(`${fields.autonomous_system_number ?? fields.asn}`.replace(/^AS/, ""));
  const name = fields.autonomous_system_organization ?? fields.as_name ?? fields.isp;
  const codes = [fields.country?.iso_code, fields.country_code, fields.country, fields.registered_country?.iso_code];
  const country = codes.find((code): code is string => typeof code === "string" && /^[A-Z]{2}$/.test(code));
  return {
    ...(asn > 0 && { asn }),
    ...(typeof name === "string" && name && { name: name.slice(0, MOST_TEXT) }),
    ...(country && { country }),
  };
}

async function openReader(path: string): Promise<Reader<Response>> {
  const bytes = await readInput(path);
  if (bytes.toString("latin1", 257, 262) === "ustar")
    throw new InputError(`${path} is an archive; unpack its .mmdb file`);
  try {
    const reader = new Reader(bytes);
    if (reader.metadata.searchTreeSize < bytes.length) return reader;
  } catch {
    // The library's own words do not help.
  }
  throw new InputError(`${path} is not a whole MaxMind DB file; give one like GeoLite2-ASN.mmdb`);
}

/** Who holds an address and where, by the user's files in MaxMind's format. */
export class Geoip {
  private constructor(private readonly readers: readonly Reader<Response>[]) {}

  /** Where files differ, the first one counts. */
  static async open(paths: readonly string[]): Promise<Geoip> {
    return new Geoip(await Promise.all(paths.toReversed().map(openReader)));
  }

  /** Of an address, or of a range that lies within one of a file's networks. */
  find(range: string): NetworkOwner | undefined {
    const [address, bits = 128] = range.split("/");
    const owner: NetworkOwner = {};
    for (const reader of this.readers) {
      // The library would read an IPv6 address's first bits as an IPv4 one.
      if (address.includes(":") && reader.metadata.ipVersion === 4) continue;
      try {
        const [record, length] = reader.getWithPrefixLength(address);
        if (record && length <= Number(bits)) Object.assign(owner, ownerIn(record as Fields));
      } catch {
        // A damaged record must not cost the incident.
      }
    }
    return Object.keys(owner).length > 0 ? owner : undefined;
  }

  /** By address, for its sources and its target. */
  ownersIn({ sources, target }: Incident): Record<string, NetworkOwner> {
    const found = [...sources.map(({ address }) => address), target].map((address) => [address, this.find(address)]);
    return Object.fromEntries(found.filter(([, owner]) => owner));
  }
}
