import { InputError } from "./errors.ts";

export interface ListenAddress {
  readonly host: string;
  readonly port: number;
}

export function parseListenAddress(text: string): ListenAddress {
  const [, ipv6, name, port] = /^(?:(?:\[(.+)\]|([^:]*)):)?(\d{1,5})$/.exec(text.trim()) ?? [];
  if (port === undefined || Number(port) > 65_535) {
    throw new InputError(`"${text}" is not a place to listen; write it like 9464, 192.0.2.1:9464 or [::1]:9464`);
  }
  return { host: ipv6 || name || "127.0.0.1", port: Number(port) };
}
