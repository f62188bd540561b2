import type { Network } from "../../core/address.ts";
import type { HttpRequest, Message } from "../../input/messages/message.ts";
import type { ObservationType } from "../observation.ts";
import { behindProxies } from "./forwarded.ts";
import { RedirectedLogins } from "./redirected-logins.ts";
import { maskRequest } from "./secrets.ts";
import { loginIn } from "./web-login.ts";

/** The steps that every message takes, whatever it was read from, before anything may see it. */
export class MessageRefiner {
  private readonly logins = new RedirectedLogins((login) => this.onMessage(login));

  constructor(
    private readonly needs: readonly ObservationType[],
    private readonly onMessage: (message: Message) => void,
    public proxies: readonly Network[] = [],
  ) {}

  add(message: Message): void {
    if (message.type === "http") this.addRequest(message);
    else if (this.needs.includes(message.type)) this.onMessage(message);
  }

  advanceTo(time: number): void {
    this.logins.advanceTo(time);
  }

  private addRequest(request: HttpRequest): void {
    const { needs } = this;
    if (request.forwardedFor !== "") request.ends = behindProxies(request.ends, request.forwardedFor, this.proxies);
    const offered = maskRequest(request);
    const login = needs.includes("login") ? loginIn(request, offered) : undefined;
    request.page = "";
    if (needs.includes("http")) this.onMessage(request);
    this.logins.add(request, login);
  }
}
