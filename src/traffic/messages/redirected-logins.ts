import { BoundedMap } from "../../core/bounded-map.ts";
import { SECOND } from "../../core/time.ts";
import type { HttpRequest, Login } from "../../input/messages/message.ts";
import { isLoginPath } from "./offered.ts";
import { isRedirectedPost, isRedirection, localPath } from "./web-login.ts";

const MOST = { visitors: 1024, tries: 16 };
/** A client follows a redirection at once. */
const WAIT = 3 * SECOND;
const LOGOUT = /(?:log|sign)[_-]?(?:out|off)/i;

interface Held {
  readonly login: Login;
  /** The paths at which its form stands. */
  readonly form: readonly string[];
  readonly until: number;
  /** The page that it was sent to has sent it on. */
  isSentOn: boolean;
}

const visitorOf = ({ ends, agent }: HttpRequest): string => `${ends.client} ${ends.server} ${ends.logged} ${agent}`;

/** Some forms redirect a wrong password just as they do a right one. Such a login waits here to see where its client ends up. */
export class RedirectedLogins {
  private readonly held: BoundedMap<string, Held[]>;
  private now = 0;

  constructor(private readonly onLogin: (login: Login) => void) {
    this.held = new BoundedMap(MOST.visitors, (tries) => this.release(tries));
  }

  /** Takes every request, and passes on each login once. */
  add(request: HttpRequest, login?: Login): void {
    if (login?.outcome === "succeeded" && isRedirectedPost(request)) {
      this.hold(request, login);
      return;
    }
    const tries = this.held.size > 0 && this.held.get(visitorOf(request));
    if (tries && login) this.release(tries);
    else if (tries && request.method === "GET") this.follow(tries, request);
    if (login) this.onLogin(login);
  }

  advanceTo(time: number): void {
    this.now = time;
    for (const [visitor, tries] of this.held) {
      // Joined recordings step back in time.
      this.release(tries, tries.findLastIndex(({ until }) => until <= time || until > time + 2 * WAIT) + 1);
      if (tries.length === 0) this.held.delete(visitor);
    }
  }

  private hold(request: HttpRequest, login: Login): void {
    const { uri, referrer, time } = request;
    const form = (isLoginPath(referrer) ? [uri, referrer] : [uri]).map(localPath);
    const tries = this.held.use(visitorOf(request), () => []);
    tries.push({ login, form, until: Math.max(time, this.now) + WAIT, isSentOn: false });
    this.release(tries, tries.length - MOST.tries);
  }

  private follow(tries: Held[], { uri, status, location }: HttpRequest): void {
    const isAtForm = tries[0]?.form.includes(localPath(uri));
    if (isAtForm && status === 200) {
      // A monitor may fetch the form right after logging in.
      if (tries[0].isSentOn) this.sendBack(tries, tries[0]);
    } else if (!isAtForm && isRedirection(status) && !LOGOUT.test(uri)) {
      const next = tries.find(({ isSentOn }) => !isSentOn);
      if (!next) return;
      next.isSentOn = true;
      // A guesser need not go where it is sent.
      if (next.form.includes(localPath(location))) this.sendBack(tries, next);
    } else this.release(tries);
  }

  /** It is no refusal, since a client that keeps no cookies is sent back with the right password too. */
  private sendBack(tries: Held[], held: Held): void {
    tries.splice(tries.indexOf(held), 1);
    this.onLogin({ ...held.login, outcome: "not-visible" });
  }

  private release(tries: Held[], count = tries.length): void {
    for (const { login } of tries.splice(0, count)) this.onLogin(login);
  }
}
