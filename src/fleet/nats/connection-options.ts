import { checkServerIdentity, type PeerCertificate } from "node:tls";
import { credsAuthenticator, type NodeConnectionOptions, nkeyAuthenticator } from "@nats-io/transport-node";
import { InputError } from "../../core/errors.ts";
import { readInput } from "../../core/input.ts";
import { isLoopback } from "../../core/loopback.ts";
import { DEFAULT_SERVER, type FleetConnection } from "../settings.ts";

/** Room for a whole bundle of certificate authorities. */
const MOST_FILE_BYTES = 4 << 20;

export interface ConnectionOptions {
  /** The servers, without any secret. */
  readonly label: string;
  /** Where to connect, and whom to trust there. */
  readonly place: NodeConnectionOptions;
  /** Who we are. Absent if no credentials were given. */
  readonly identity?: NodeConnectionOptions;
}

function parseServer(text: string): URL {
  const url = URL.parse(text.includes("://") ? text : `nats://${text}`);
  if (url?.hostname && /^(nats|tls):$/.test(url.protocol) && /^\/?$/.test(url.pathname + url.search + url.hash)) {
    return url;
  }
  // The text is not repeated, since it may hold a password.
  throw new InputError("--server: write it like nats://HOST:4222 or tls://USER:PASSWORD@HOST, percent-encoded");
}

const hostOf = ({ hostname }: URL): string => hostname.replace(/^\[|\]$/g, "");

/** The client library would check a server that is given by its address against the name "localhost". */
function identityCheck(urls: readonly URL[]): typeof checkServerIdentity {
  return (_: string, certificate: PeerCertificate) => {
    const faults = urls.map((url) => checkServerIdentity(hostOf(url), certificate));
    return faults.every(Boolean) ? faults[0] : undefined;
  };
}

async function readKeyFile(path: string | undefined): Promise<string | undefined> {
  return path === undefined ? undefined : new TextDecoder().decode(await readInput(path, MOST_FILE_BYTES));
}

async function readCredentials(path: string): Promise<NodeConnectionOptions> {
  // The client library takes only bare line feeds.
  const text = `${await readKeyFile(path)}`
    .trim()
    .split(/[\r\n]+/)
    .map((line) => line.trim())
    .join("\n");
  const bytes = Buffer.from(`${text}\n`);
  const authenticator = /^S\w+$/.test(text) ? nkeyAuthenticator(Buffer.from(text)) : credsAuthenticator(bytes);
  try {
    authenticator("trial");
  } catch {
    throw new InputError(`${path} holds neither NATS user credentials nor an NKey seed; make them with nsc or nk`);
  }
  return { authenticator };
}

function credentialsIn({ username, password }: URL): NodeConnectionOptions | undefined {
  if (!username) return undefined;
  try {
    const [user, pass] = [username, password].map(decodeURIComponent);
    return pass ? { user, pass } : { token: user };
  } catch {
    throw new InputError("--server: write a % in the user or password as %25");
  }
}

/** A comma in a secret would make its first part a host name, to be looked up and printed. */
function parseServers(list: string): URL[] {
  const urls = list.split(",").map((text) => parseServer(text.trim()));
  const [first] = urls;
  if (urls.every(({ username, password }) => !username || (username === first.username && password === first.password)))
    return urls;
  throw new InputError("--server: put the credentials in the first URL, and write a comma in them as %2C");
}

export async function connectionOptions(settings: FleetConnection): Promise<ConnectionOptions> {
  const urls = parseServers(settings.server ?? DEFAULT_SERVER);
  const [ca, cert, key] = await Promise.all([settings.tlsCa, settings.tlsCert, settings.tlsKey].map(readKeyFile));
  if ((cert === undefined) !== (key === undefined)) throw new InputError("give --tls-cert and --tls-key together");
  const login = settings.creds === undefined ? credentialsIn(urls[0]) : await readCredentials(settings.creds);
  // Credentials never cross a network in the clear, nor go to a server that has not proved its name.
  const exposed = login !== undefined && !urls.map(hostOf).every(isLoopback);
  const secure = exposed || (ca ?? cert) !== undefined || urls.some(({ protocol }) => protocol === "tls:");
  const servers = urls.map(({ host }) => host);
  const tls = { ca, checkServerIdentity: identityCheck(urls) };
  return {
    label: servers.join(", "),
    place: { servers, ...(secure ? { tls } : { ignoreClusterUpdates: true }) },
    identity: cert === undefined ? login : { ...login, tls: { ...tls, cert, key } },
  };
}
