import { englishWords, namesIn, partsOf } from "../names.ts";
import { ALPHABETS, type MadeUpHost, RESULTS, type Reply, type Story, TYPES } from "./host.ts";

const COMMANDS = ["whoami", "cmd /c dir", "powershell -nop -enc ", "uname -a", "cat /etc/passwd", "net user"];
const HIGH_BYTES = Array.from({ length: 66 }, (_, at) => String.fromCharCode(188 + at)).join("");

const dotted = (text: string, label = 63): string => text.replace(new RegExp(`(.{${label}})(?=.)`, "gs"), "$1.");

function repeat(host: MadeUpHost, count: number, ask: (at: number) => void): void {
  const wait = host.scale(0.6, 300);
  for (let at = 0; at < count; at++, host.time += wait) ask(at);
}

function dataReply(host: MadeUpHost): () => Reply {
  const [most, isSteady] = [host.whole(8, 255), host.chance(0.5)];
  return () => ({ answers: [host.text(ALPHABETS.base64, isSteady ? most : host.whole(4, most))] });
}

const dataInNames: Story = (host) => {
  const { hex, base32, base36, base64 } = ALPHABETS;
  const type = host.pick([
    TYPES.A,
    TYPES.A,
    TYPES.A,
    TYPES.AAAA,
    TYPES.TXT,
    TYPES.TXT,
    TYPES.CNAME,
    TYPES.MX,
    TYPES.NULL,
  ]);
  const alphabet = host.pick([hex, hex, base32, base32, base36, base64, base64, base64 + HIGH_BYTES]);
  const [length, label, varies] = [host.whole(6, 200), host.pick([63, 63, 50, 30, 12]), host.chance(0.3)];
  const [domain, fixed] = [
    host.pick(["", "", "t.", "www.", "cdn.", `${host.text(hex, 6)}.`]) + host.domain(),
    host.server(),
  ];
  const [numbered, header] = [host.chance(0.3), host.text(base32, host.pick([0, 0, 3]))];
  const plain = [{ result: RESULTS.missing }, { result: RESULTS.none }, { result: RESULTS.failure }, {}].map(
    (same) => () => same,
  );
  const addresses = [() => fixed, () => fixed, () => host.server(), ...(length > 45 ? [() => "127.0.0.1"] : [])];
  const isAddress = type === TYPES.A || type === TYPES.AAAA;
  const own = isAddress ? addresses.map((next) => () => ({ answers: [next()] })) : Array(8).fill(dataReply(host));
  const reply: () => Reply = host.pick([...plain, ...own]);
  const repeats = host.pick(length > 45 || !isAddress ? [0, 0, 0.2, 1] : [0, 0, 0, 0.2]);
  repeat(host, host.whole(20, 200), (at) => {
    const data = header + dotted(host.text(alphabet, varies ? host.whole(6, length) : length), label);
    const [name, answer] = [`${numbered ? `${at}.` : ""}${data}.${domain}`, reply()];
    host.lookUp(name, type, answer);
    if (host.chance(repeats)) host.lookUp(name, type, answer);
  });
};

const dataInAnswers: Story = (host) => {
  const [domain, label, numbered] = [
    host.domain(),
    host.pick(["", "c.", "mail.", "stage.", "a1f3."]),
    host.chance(0.5),
  ];
  const size = host.whole(numbered ? 100 : 30, 255);
  const idle = host.pick([0, 0, 1, 10]);
  repeat(host, host.whole(15, 100), (at) => {
    const [name, answers] = [`${numbered ? `${at}.` : ""}${label}${domain}`, [host.text(ALPHABETS.base64, size)]];
    for (let poll = 0; poll <= idle; poll++) host.lookUp(name, TYPES.TXT, { answers });
  });
};

const commandsInAnswers: Story = (host) => {
  const [domain, idle] = [host.pick(["", "c.", "update.", "a1f3."]) + host.domain(), host.pick([0, 3, 30])];
  const [encoding, share] = [host.pick(["latin1", "base64"] as const), host.scale(0.2, 1)];
  const label = host.pick([() => "", () => "", () => `${host.text(ALPHABETS.hex, 6)}.`]);
  repeat(host, host.whole(1, 20), (at) => {
    const command = `${at === 0 || host.chance(share) ? host.pick(COMMANDS) : "dir"} ${host.text(ALPHABETS.base64, host.whole(1, 150))}`;
    host.lookUp(label() + domain, TYPES.TXT, { answers: [Buffer.from(command).toString(encoding)] });
    for (let poll = 0; poll < idle; poll++) host.lookUp(domain, TYPES.TXT, { answers: ["ok"] });
  });
};

export const TUNNELS: readonly Story[] = [...Array(6).fill(dataInNames), dataInAnswers, commandsInAnswers];

/** Looks up hosts of one domain as any program might, whatever the answers are like. */
function resolve(host: MadeUpHost, labels: readonly string[], missing = host.pick([0, 0, 0.1, 0.9, 1])): void {
  const [domain, twice, visits] = [host.domain(), host.chance(0.5), host.pick([0, 0, 1])];
  const [pool, aliased] = [Array.from({ length: host.pick([1, 1, 4, 200]) }, () => host.server()), host.chance(0.3)];
  const [type, seen] = [host.pick([TYPES.A, TYPES.A, TYPES.A, TYPES.A, TYPES.AAAA, TYPES.MX]), host.chance(0.9)];
  repeat(host, labels.length, (at) => {
    const name = `${labels[at]}.${domain}`;
    const found = {
      answers: type === TYPES.MX ? [`mx.${domain}`] : [...(aliased ? [`edge.${domain}`] : []), host.pick(pool)],
    };
    const reply = seen ? (host.chance(missing) ? { result: RESULTS.missing } : found) : { result: RESULTS.none };
    host.lookUp(name, type, reply);
    if (twice) host.lookUp(name, type, reply);
    if (visits) host.hello(name, pool[0]);
  });
}

/** Names with a hash in them, which a browser asks for twice, or goes on to visit, or finds to be an alias. */
const contentNetwork: Story = (host) => {
  const [domain, alphabet, length] = [
    host.domain(),
    host.pick(Object.values(ALPHABETS).slice(0, 3)),
    host.whole(6, 40),
  ];
  const [place, pool] = [
    host.pick(["", ".cdn", ".eu-west"]),
    Array.from({ length: host.pick([1, 4, 200]) }, () => host.server()),
  ];
  const signs = host.pick([
    ["twice"],
    ["visit"],
    ["alias"],
    ["twice", "visit"],
    ["visit", "alias"],
    ["twice", "visit", "alias"],
  ]);
  repeat(host, host.whole(20, 200), () => {
    const name = `${host.text(alphabet, length)}${place}.${domain}`;
    const answers = [...(signs.includes("alias") ? [`edge.${domain}`] : []), host.pick(pool)];
    host.lookUp(name, TYPES.A, { answers });
    if (signs.includes("twice")) host.lookUp(name, TYPES.AAAA, {});
    if (signs.includes("visit")) host.hello(name, pool[0]);
  });
};

const byte = (host: MadeUpHost): number => host.random.below(256);

function blockList(hosts: readonly string[]): Story {
  return (host) => {
    const address = (): string => [0, 0, 0, 0].map(() => byte(host)).join(".");
    const digits = host.pick([32, 40]);
    const subject = host.pick([
      address,
      address,
      () => host.text(ALPHABETS.hex, digits),
      () => [...host.text(ALPHABETS.hex, 32)].join("."),
      () => host.pick(hosts),
    ]);
    const [zone, listed] = [host.pick(["", "bl.", "hash.", "dnsbl."]) + host.domain(), host.pick([0, 0.05, 0.5, 1])];
    const type = host.pick([TYPES.A, TYPES.A, TYPES.TXT]);
    repeat(host, host.whole(20, 200), () => {
      const answer = type === TYPES.A ? `127.0.0.${host.whole(2, 10)}` : host.text("0123456789 ", host.whole(10, 70));
      host.lookUp(
        `${subject()}.${zone}`,
        type,
        host.chance(listed) ? { answers: [answer] } : { result: RESULTS.missing },
      );
    });
  };
}

/** A short value that changes now and then, such as a version or the host's own address. */
const changingText: Story = (host) => {
  const [name, size, polls] = [`current.${host.domain()}`, host.whole(4, 24), host.pick([1, 3, 20])];
  repeat(host, host.whole(12, 40), () => {
    const answers = [host.text("0123456789.", size)];
    for (let poll = 0; poll < polls; poll++) host.lookUp(name, TYPES.TXT, { answers });
  });
};

/** The subdomains of each real domain that has many. */
function subdomainGroups(hosts: readonly string[]): string[][] {
  const groups = new Map<string | null, string[]>();
  for (const { domain, subdomain } of [...new Set(hosts)].map(partsOf)) {
    if (!groups.has(domain)) groups.set(domain, []);
    if (subdomain) groups.get(domain)?.push(subdomain);
  }
  return [...groups.values()].filter((group) => group.length >= 12);
}

export function notTunnels(): Story[] {
  const hosts = ["benign-cisco_top20k", "benign-namebench-alexa-hosts", "benign-namebench-firewall-be"].flatMap(
    namesIn,
  );
  const [groups, words] = [subdomainGroups(hosts), englishWords()];
  const many = (host: MadeUpHost, next: (at: number) => string): string[] =>
    Array.from({ length: host.whole(20, 200) }, (_, at) => next(at));
  const realHosts: Story = (host) => resolve(host, host.random.shuffle([...host.pick(groups)]).slice(0, 100));
  const searchDomain: Story = (host) =>
    resolve(
      host,
      many(host, () => host.pick(hosts)),
      1,
    );
  const namedHosts: Story = (host) =>
    resolve(
      host,
      many(host, () => host.pick(words)),
    );
  const numberedHosts: Story = (host) => {
    const stem = host.pick(["web", "node-", "pc", "srv-db", "ws-", "s", "k8s-worker-", host.pick(words)]);
    const byAddress = host.chance(0.3);
    resolve(
      host,
      many(host, (at) => (byAddress ? `ip-10-0-${byte(host)}-${byte(host)}` : `${stem}${at}`)),
    );
  };
  // Chromium tests each new network with three random names, to which the resolver adds its search domain.
  const networkTests: Story = (host) => {
    const labels = many(host, () => host.text(ALPHABETS.letters, 7 + host.random.below(9)));
    const [domain, twice] = [host.domain(), host.chance(0.5)];
    repeat(host, Math.min(60, labels.length), (at) => {
      for (const type of twice ? [TYPES.A, TYPES.AAAA] : [TYPES.A])
        host.lookUp(`${labels[at]}.${domain}`, type, { result: RESULTS.missing });
    });
  };
  const lists = blockList(hosts);
  return [
    realHosts,
    realHosts,
    realHosts,
    searchDomain,
    namedHosts,
    numberedHosts,
    networkTests,
    contentNetwork,
    contentNetwork,
    lists,
    lists,
    changingText,
  ];
}
