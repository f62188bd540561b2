import { ADDRESS_WORDS } from "../../core/address.ts";
import { BoundedMap } from "../../core/bounded-map.ts";
import { SECOND } from "../../core/time.ts";
import { type Ends, fingerprint, type HttpRequest, type Login, NO_FINGERPRINT } from "../../input/messages/message.ts";
import { Protocol } from "../../input/packets/packet.ts";
import type { EndedConversation } from "../conversations/ended-conversation.ts";
import { isRedirectedPost } from "../messages/web-login.ts";
import { LOGIN_SERVICES, WEB_SERVICES } from "../services.ts";
import { HistoryKey, Scope } from "./history-key.ts";
import { HistoryTable, namesOf, Span } from "./history-table.ts";
import { readEnds } from "./read-ends.ts";

export enum Use {
  /** What the record is worth when room is short. Logins, and connections to services that take them, count most. */
  worth,
  /** Connections that moved more data, or lasted longer, than a refused login does. */
  worked,
  /** Connections that exchanged a little, in which no login could be seen, and sums of the logarithms of their sizes. */
  brief,
  sentLogs,
  sentLogSquares,
  replyLogs,
  replyLogSquares,
  durationLogs,
  failures,
  successes,
  /** Logins whose outcome was not visible. */
  unseen,
  newUsers,
  newPasswords,
  /** Of those accounts, the ones that the server does not have. */
  newUnknownUsers,
  /** Pages served since the first login, other than that of the login. */
  otherPages,
  /** For a service, clients that it had not met; for a source, services. */
  newPartners,
}

/** A streak is a client's tries since its last success, with no long pause. */
export enum UseMark {
  lastSuccess,
  lastWork,
  /** The `pageOf` its latest web login. */
  loginPage,
  streakStart,
  streakEnd,
  /** When its first failure came, and when its first try with a hidden outcome began. */
  firstFailure,
  firstHidden,
  failures,
  /** Of those, the ones that were only keys being refused. */
  keyFailures,
  /** The tries whose password was sent in the clear. */
  inTheClear,
  unseen,
  /** Of those, the ones that a site answered with a page or a redirection. */
  unrefused,
  brief,
  /** For the detector: the streak's length when it was last scored and last reported, and that score. */
  scoredAt,
  reportedAt,
  score,
  /** What the streak has sent since the detector last reported it. */
  connections,
  packets,
  bytes,
}

enum Known {
  users,
  passwords,
  count,
}

/** Beyond any handshake with a few wrong passwords after it. */
const WORK = { bytes: 20_000, packets: 100, time: 150 * SECOND };
export const LONGEST_PAUSE = 12 * 3600 * SECOND;
/** Tries that start within this of each other may be of one batch. */
const LONGEST_LOGIN = 10 * SECOND;
/** More than a form can rightly take for one account in ten minutes. */
const TOO_MANY_PASSWORDS = 4.5;
const MOST_REDIRECTED = 1024;
const LOGIN_WORTH = 8;
const SCOPES = [Scope.client, Scope.source, Scope.service];

const FIRST_ERROR = 400;

export const pageOf = ({ uri }: HttpRequest): number => fingerprint(uri.split("?", 1)[0]);

function didWork({ sentBytes, replyBytes, sentPackets, start, end }: EndedConversation): boolean {
  return sentBytes + replyBytes > WORK.bytes || sentPackets > WORK.packets || end - start > WORK.time;
}

/** A server sends data only after a handshake. The web is open to all, so only its logins say anything of a client. */
export function isUse({ protocol, sentBytes, replyBytes, service, destinationPort }: EndedConversation): boolean {
  if (protocol !== Protocol.tcp || !(sentBytes > 0 && replyBytes > 0) || service === "http") return false;
  return service === "ssh" || !WEB_SERVICES.has(destinationPort);
}

/** How clients have used TCP services, and how their logins went. No forged address gets a record here. */
export class UseHistory extends HistoryTable {
  /** The records of the observation last added, by `Scope`. */
  readonly slots = new Int32Array(4);
  /** Whether that observation was a try, or a connection that held some. */
  inStreak = false;
  /** Whether the try last added was the client's first with its account, and with its password. */
  readonly isNew = { user: false, password: false };
  /** A web login comes right after the request that held it, unless that was redirected. Those are kept by client. */
  private lastRequest?: HttpRequest;
  private readonly redirected = new BoundedMap<string, HttpRequest>(MOST_REDIRECTED);
  private readonly key = new HistoryKey();
  private readonly parsed = new Int32Array(2 * ADDRESS_WORDS);

  constructor(capacity: number) {
    super({ tallies: namesOf(Use), marks: namesOf(UseMark), novelties: Known.count }, capacity);
  }

  addConversation(conversation: EndedConversation): void {
    this.inStreak = false;
    if (isUse(conversation)) this.addUse(conversation);
    if (this.size > 0 && conversation.protocol === Protocol.tcp && conversation.sentBytes > 0)
      this.addSize(conversation);
  }

  private addSize({
    addresses,
    protocol,
    destinationPort,
    end,
    opens,
    sentPackets,
    sentIpBytes,
  }: EndedConversation): void {
    const key = this.key.set(addresses, protocol, destinationPort);
    const client = this.find(key.of(Scope.client), end);
    if (this.mark(client, UseMark.streakEnd) + this.mark(client, UseMark.score) === 0) return;
    this.addToMark(client, UseMark.connections, Number(opens));
    this.addToMark(client, UseMark.packets, sentPackets);
    this.addToMark(client, UseMark.bytes, sentIpBytes || 0);
    this.inStreak = true;
    for (const scope of SCOPES) this.slots[scope] = this.find(key.of(scope), end);
  }

  private addUse(conversation: EndedConversation): void {
    const { addresses, protocol, destinationPort, start, end, opens, service } = conversation;
    const worked = didWork(conversation);
    if (!worked && !(opens && (service === "" || service === "tls"))) return;
    this.openAll(
      this.key.set(addresses, protocol, destinationPort),
      end,
      LOGIN_SERVICES.has(destinationPort) ? LOGIN_WORTH : 1,
    );
    if (worked) this.addWork(start, end);
    else this.addBrief(conversation);
  }

  addLogin(login: Login): void {
    const { ends, time, method, service, fingerprint: password } = login;
    this.openAll(this.keyOfEnds(ends), time, LOGIN_WORTH);
    const client = this.slots[Scope.client];
    const request = service === "http" ? this.requestOf(login) : undefined;
    if (request) this.setMark(client, UseMark.loginPage, pageOf(request));
    // A site may answer a wrong password just as it does a right one.
    const seemsRight = login.outcome === "succeeded" && service === "http" && password !== NO_FINGERPRINT;
    if (login.outcome !== "succeeded" || seemsRight) this.addVariety(client, login);
    const outcome = seemsRight && this.triesManyPasswords(client) ? "not-visible" : login.outcome;
    this.addToAll(outcome === "failed" ? Use.failures : outcome === "succeeded" ? Use.successes : Use.unseen);
    this.inStreak = outcome !== "succeeded";
    if (outcome === "succeeded") {
      this.addSuccess(client, time);
      return;
    }
    this.lengthenStreak(outcome === "failed" ? UseMark.failures : UseMark.unseen, time, time);
    if (outcome === "failed" && method === "key") this.addToMark(client, UseMark.keyFailures);
    if (password !== NO_FINGERPRINT) this.addToMark(client, UseMark.inTheClear);
    if (outcome !== "failed" && request?.status && request.status < FIRST_ERROR)
      this.addToMark(client, UseMark.unrefused);
  }

  private requestOf({ ends, time }: Login): HttpRequest | undefined {
    const redirected = this.redirected.get(ends.client);
    if (redirected && redirected.time >= time) return redirected;
    return this.lastRequest?.time === time ? this.lastRequest : undefined;
  }

  private addVariety(client: number, { user, fingerprint: password, noSuchUser }: Login): void {
    const { novelty } = this;
    const newUser = user === "" ? 0 : novelty.add(client, Known.users, fingerprint(user));
    this.add(client, Use.newUsers, newUser);
    if (noSuchUser) this.add(client, Use.newUnknownUsers, newUser);
    const newPassword = password === NO_FINGERPRINT ? 0 : novelty.add(client, Known.passwords, password);
    this.add(client, Use.newPasswords, newPassword);
    this.isNew.user = newUser > 0;
    this.isNew.password = newPassword > 0;
  }

  /** A form that has refused the client, or has not yet taken any of its passwords, does tell right from wrong. */
  private triesManyPasswords(client: number): boolean {
    const [passwords, users] = [Use.newPasswords, Use.newUsers].map((tally) =>
      this.tally(client, tally, Span.tenMinutes),
    );
    const takesAll = this.mark(client, UseMark.lastSuccess) > 0 && this.mark(client, UseMark.failures) === 0;
    return takesAll && passwords >= TOO_MANY_PASSWORDS * Math.max(1, users);
  }

  private addSuccess(client: number, time: number): void {
    this.endStreak(client);
    this.setMark(client, UseMark.lastSuccess, time);
    this.setMark(this.slots[Scope.source], UseMark.lastSuccess, time);
  }

  /** The accounts that the client in hand has tried since midnight, after which the tally takes each for new again. */
  get usersToday(): number {
    return this.novelty.count(this.slots[Scope.client], Known.users);
  }

  /** Whether the client in hand made tries with a hidden outcome well before its first failure. They may have succeeded. */
  get mayHaveLoggedIn(): boolean {
    const client = this.slots[Scope.client];
    const hidden = this.mark(client, UseMark.firstHidden);
    return hidden > 0 && this.mark(client, UseMark.firstFailure) - hidden > LONGEST_LOGIN;
  }

  /** Whether the source of these addresses has ever been seen to log in. */
  knows(addresses: Int32Array, time: number): boolean {
    return this.mark(this.find(this.key.set(addresses, 0, 0).of(Scope.source), time), UseMark.lastSuccess) > 0;
  }

  addRequest(request: HttpRequest): void {
    this.lastRequest = request;
    if (isRedirectedPost(request)) this.redirected.set(request.ends.client, request);
    const slot = this.size === 0 ? -1 : this.find(this.keyOfEnds(request.ends).of(Scope.client), request.time);
    if (slot >= 0 && request.status < FIRST_ERROR && pageOf(request) !== this.mark(slot, UseMark.loginPage))
      this.add(slot, Use.otherPages);
  }

  /** A connection full of wrong passwords is no work, however long. */
  private addWork(start: number, end: number): void {
    const client = this.slots[Scope.client];
    const failing = this.mark(client, UseMark.failures) > 0;
    if (failing && start > this.mark(client, UseMark.streakStart) - LONGEST_LOGIN) return;
    this.addToAll(Use.worked);
    this.setMark(client, UseMark.lastWork, end);
    if (!failing) this.endStreak(client);
  }

  private addBrief({ sentBytes, replyBytes, start, end }: EndedConversation): void {
    const client = this.slots[Scope.client];
    const [sent, reply] = [Math.log(sentBytes), Math.log(replyBytes)];
    this.addToAll(Use.brief);
    this.add(client, Use.sentLogs, sent);
    this.add(client, Use.sentLogSquares, sent * sent);
    this.add(client, Use.replyLogs, reply);
    this.add(client, Use.replyLogSquares, reply * reply);
    this.add(client, Use.durationLogs, Math.log(Math.max(1, end - start) / SECOND));
    // Zeek logs a login and then its connection.
    if (this.mark(client, UseMark.lastSuccess) < start - SECOND) this.lengthenStreak(UseMark.brief, start, end);
  }

  private lengthenStreak(count: UseMark, start: number, end: number): void {
    const client = this.slots[Scope.client];
    const streakEnd = this.mark(client, UseMark.streakEnd);
    if (streakEnd > 0 && Math.abs(end - streakEnd) > LONGEST_PAUSE) this.endStreak(client);
    if (this.mark(client, UseMark.streakEnd) === 0) this.setMark(client, UseMark.streakStart, start);
    this.setMark(client, UseMark.streakEnd, Math.max(end, 1));
    const first = count === UseMark.failures ? UseMark.firstFailure : UseMark.firstHidden;
    this.setMark(client, first, Math.min(start, this.mark(client, first) || start));
    this.addToMark(client, count);
  }

  private endStreak(client: number): void {
    for (let mark = UseMark.streakStart; mark <= UseMark.bytes; mark++) this.setMark(client, mark, 0);
  }

  /** A log has records of its own, or a login that the packets show too would count twice. */
  private keyOfEnds(ends: Ends): HistoryKey {
    readEnds(ends, this.parsed);
    return this.key.set(this.parsed, ends.logged ? 0 : ends.protocol, ends.serverPort);
  }

  private openAll(key: HistoryKey, time: number, worth: number): void {
    for (let at = 0; at < SCOPES.length; at++) {
      const slot = this.open(key.of(SCOPES[at]), time);
      this.slots[SCOPES[at]] = slot;
      this.add(slot, Use.worth, worth);
    }
    this.noteSource(this.slots[Scope.client], key.given);
    if (this.tally(this.slots[Scope.client], Use.worth, Span.day) !== worth) return;
    this.add(this.slots[Scope.source], Use.newPartners);
    this.add(this.slots[Scope.service], Use.newPartners);
  }

  private addToAll(tally: Use): void {
    for (let at = 0; at < SCOPES.length; at++) this.add(this.slots[SCOPES[at]], tally);
  }
}
