import { InputError } from "../../core/errors.ts";

const WEBHOOK_FORMATS = ["eve", "slack", "discord", "teams"] as const;
const SYSLOG_FORMATS = ["text", "eve"] as const;
/** EVE numbers them from 1. */
export const SEVERITIES = ["high", "medium", "low"] as const;
const SYSLOG_PORTS = { udp: 514, tcp: 514, tls: 6514 };
const FACILITIES = new Map([
  ...Object.entries({ user: 1, daemon: 3, auth: 4, authpriv: 10 }),
  ...Array.from({ length: 8 }, (_, local) => [`local${local}`, 16 + local] as const),
]);

/** Which incidents a destination is told of. */
export interface NotifyFilter {
  readonly kinds?: readonly string[];
  /** The least: `low`, `medium` or `high`, or EVE's 3, 2 or 1. */
  readonly severity?: string;
}

export interface WebhookSettings extends NotifyFilter {
  readonly url: string;
  /** `eve`, `slack`, `discord` or `teams`. By default the URL tells. */
  readonly format?: string;
  /** Each like `Authorization: Bearer TOKEN`. */
  readonly headers?: readonly string[];
}

export interface SyslogSettings {
  /** Like `udp://HOST:514`, `tcp://HOST` or `tls://HOST`. */
  readonly syslog?: string;
  /** `text` or `eve`. */
  readonly syslogFormat?: string;
  readonly syslogFacility?: string;
}

export interface NotifySettings extends SyslogSettings {
  readonly webhook?: string | WebhookSettings | readonly (string | WebhookSettings)[];
  /** These two are for a webhook that is given as a bare URL. */
  readonly webhookFormat?: string;
  readonly webhookHeader?: readonly string[];
  /** These two are for every destination that has no filter of its own. */
  readonly notifyKinds?: readonly string[];
  readonly notifySeverity?: string;
}

function oneOf<Choice extends string>(text: string, noun: string, choices: readonly Choice[]): Choice {
  const choice = choices.find((known) => known === text.trim().toLowerCase());
  if (choice) return choice;
  throw new InputError(`"${text}" is not a ${noun}; choose from ${choices.join(", ")}`);
}

export const parseWebhookFormat = (text: string) => oneOf(text, "format", WEBHOOK_FORMATS);
export const parseSyslogFormat = (text = "text") => oneOf(text, "format", SYSLOG_FORMATS);

export function parseFacility(text = "daemon"): number {
  return FACILITIES.get(oneOf(text, "facility", [...FACILITIES.keys()])) as number;
}

export function parseSeverity(text = "low"): number {
  return 1 + SEVERITIES.indexOf(oneOf(SEVERITIES[Number(text) - 1] ?? text, "severity", SEVERITIES));
}

export function parseWebhookUrl(text: string): URL {
  const url = URL.parse(text);
  // The text is not repeated, since such URLs often hold a secret.
  if (!url || !/^https?:$/.test(url.protocol)) throw new InputError("give a URL that starts with https:// or http://");
  return url;
}

export function parseHeader(text: string): [string, string] {
  const [, name, value] = /^([\w!#$%&'*+.^`|~-]+) *:([\t -~]*)$/.exec(text.trim()) ?? [];
  if (!name) throw new InputError('write a header as one line of ASCII, like "Authorization: Bearer TOKEN"');
  if (/^(content-length|transfer-encoding)$/i.test(name)) throw new InputError(`Weir sets ${name} itself`);
  return [name.toLowerCase(), value.trim()];
}

export function parseSyslogAddress(text: string): { scheme: keyof typeof SYSLOG_PORTS; host: string; port: number } {
  const url = URL.parse(text.includes("://") ? text : `udp://${text.trim()}`);
  const scheme = url?.protocol.slice(0, -1);
  const isPlace = url?.hostname && url.pathname.length <= 1 && url.port !== "0" && !/^\d+$/.test(url.hostname);
  if (!isPlace || (scheme !== "udp" && scheme !== "tcp" && scheme !== "tls")) {
    throw new InputError(
      `"${text}" is not a syslog server; write it like udp://127.0.0.1:514, tcp://HOST or tls://HOST`,
    );
  }
  return { scheme, host: url.hostname.replace(/^\[|\]$/g, ""), port: Number(url.port || SYSLOG_PORTS[scheme]) };
}

export const NOTIFY_CHECKS = {
  webhookFormat: parseWebhookFormat,
  webhookHeader: parseHeader,
  notifySeverity: parseSeverity,
  syslog: parseSyslogAddress,
  syslogFormat: parseSyslogFormat,
  syslogFacility: parseFacility,
};

/** Every webhook with all that holds for it, checked. */
export function webhooksOf(settings: NotifySettings): WebhookSettings[] {
  const { webhookFormat: format, webhookHeader: headers, notifyKinds: kinds, notifySeverity: severity } = settings;
  const given = [settings.webhook ?? []].flat();
  // One receiver's token must not go to another.
  if (headers?.length && given.filter((webhook) => typeof webhook === "string").length > 1) {
    throw new InputError("the headers would go to several URLs; give each a [[webhook]] table with its own");
  }
  return given.map((one) => {
    const webhook = { kinds, severity, ...(typeof one === "string" ? { url: one, format, headers } : one) };
    parseWebhookUrl(webhook.url);
    parseWebhookFormat(webhook.format ?? "eve");
    parseSeverity(webhook.severity);
    webhook.headers?.forEach(parseHeader);
    return webhook;
  });
}
