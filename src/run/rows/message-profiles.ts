import type { Content } from "../../input/content.ts";
import { QUERY_TYPES, RESULTS } from "../../input/messages/dns-codes.ts";
import { type Message, type MessageType, NO_ANSWER } from "../../input/messages/message.ts";

type Reader<Type extends MessageType, Value> = (message: Extract<Message, { type: Type }>) => Value;

export interface MessageProfile<Type extends MessageType = MessageType> {
  readonly type: Type;
  /** The logs that can give it. */
  readonly wanted: readonly Content[];
  /** Named as Zeek does, where it has them. A number of NaN is missing. */
  readonly columns: Record<string, { text: Reader<Type, string> } | { whole: Reader<Type, number> }>;
}

const profile = <Type extends MessageType>(definition: MessageProfile<Type>) => definition as unknown as MessageProfile;

export const MESSAGE_PROFILES = {
  dns: profile({
    type: "dns",
    wanted: ["dns"],
    columns: {
      query: { text: ({ query }) => query },
      qtype: { whole: ({ queryType }) => queryType || Number.NaN },
      qtype_name: { text: ({ queryType }) => QUERY_TYPES[queryType] ?? "" },
      rcode: { whole: ({ result }) => (result === NO_ANSWER ? Number.NaN : result) },
      rcode_name: { text: ({ result }) => RESULTS[result] ?? "" },
      answers: { text: ({ answers }) => answers.join() },
    },
  }),
  tls: profile({ type: "tls", wanted: ["tls"], columns: { server_name: { text: ({ serverName }) => serverName } } }),
  http: profile({
    type: "http",
    wanted: ["http"],
    columns: {
      method: { text: ({ method }) => method },
      host: { text: ({ host }) => host },
      uri: { text: ({ uri }) => uri },
      referrer: { text: ({ referrer }) => referrer },
      user_agent: { text: ({ agent }) => agent },
      post_body: { text: ({ body }) => body },
      request_body_len: { whole: ({ requestBytes }) => requestBytes },
      response_body_len: { whole: ({ responseBytes }) => responseBytes },
      status_code: { whole: ({ status }) => status || Number.NaN },
      proxy: { text: ({ ends }) => ends.proxy ?? "" },
    },
  }),
  logins: profile({
    type: "login",
    wanted: ["http", "login"],
    columns: {
      service: { text: ({ service }) => service },
      username: { text: ({ user }) => user },
      method: { text: ({ method }) => method },
      outcome: { text: ({ outcome }) => outcome },
      auth_success: { text: ({ outcome }) => (outcome === "succeeded" ? "T" : outcome === "failed" ? "F" : "") },
    },
  }),
};
