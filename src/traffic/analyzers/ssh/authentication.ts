import { SECOND } from "../../../core/time.ts";
import { type Cipher, packetSize } from "./cipher.ts";
import { Refusals, type Report, type Turn } from "./refusals.ts";
import { SIZE } from "./sizes.ts";

/** The range of the service's acceptance on the wire, over all ciphers. */
const ACCEPTANCE = { least: 32, most: 100, extraPadding: 32 };
/** How much smaller than the acceptance the success is. */
const SUCCESS_SAVING = 16;
/** PAM pauses for one to three seconds, and dropbear for a quarter of one. */
const PAUSE = { openssh: 0.9 * SECOND, others: 0.2 * SECOND };
/** More than a round trip and a resent packet. */
const TYPING = 0.8 * SECOND;
/** No login takes this much from the server without a refusal, so a session has begun. Unasked packets count double. */
const SESSION = { packets: 10, packetsAfterLongAnswer: 6, bytes: 1 << 15 };
/** With one side unseen, this many packets show that a login was tried. */
const LEAST_ONE_SIDED = 3;

/**
 * Reads a login from the sizes of encrypted packets. The server first accepts the service. Its message of success is
 * smaller than that, and all its refusals have one size. A write that holds several packets can hide either, and then
 * what follows must tell.
 */
export class Authentication {
  private readonly refusals: Refusals;
  private readonly pause: number;
  /** The sizes on the wire of the acceptance and of a refusal, or 0 until they are known. */
  private acceptance = 0;
  private refusal = 0;
  /** From the point of capture to the server and back. */
  private roundTrip = 0;
  /** The largest packet that the client has sent since the last answer. */
  private request = 0;
  private requestTime = Number.NaN;
  /** When the server last sent a packet, and whether the client then waited. */
  private serverTime = Number.NaN;
  private followsWait = false;
  private turn?: Turn;
  /** The last packet of the turn's answer, or 0 once the turn is judged. */
  private answer = 0;
  private hasAcceptedKey = false;
  /** A turn whose long answer may have held the success. */
  private blurred?: Turn;
  /** Some servers send a small packet to be ignored before each real one. */
  private sendsFillers = false;
  private followsFiller = false;
  /** Since the last refusal. */
  private packets = 0;
  private bytes = 0;
  private isOver = false;

  constructor(
    private readonly cipher: Cipher | undefined,
    clientBanner: string,
    serverBanner: string,
    private readonly report: Report,
  ) {
    this.refusals = new Refusals(clientBanner, cipher, report);
    this.pause = serverBanner.includes("OpenSSH") ? PAUSE.openssh : PAUSE.others;
  }

  takeRequest(size: number, time: number): void {
    if (this.acceptance > 0) this.endTurn();
    else if (this.answer === 0 || !this.cipher) this.packets++;
    // The client goes on after an answer, so the acceptance was part of a larger write.
    else this.accept(packetSize(this.cipher, SIZE.service));
    this.followsWait = time - this.serverTime >= TYPING;
    this.request = Math.max(this.request, size);
    this.requestTime = time;
  }

  takeAnswer(size: number, time: number, endsWrite: boolean): void {
    const isSmall = size < this.acceptance;
    this.serverTime = time;
    this.followsFiller = this.sendsFillers && isSmall && !this.followsFiller;
    if (this.followsFiller) return;
    if (this.acceptance === 0) this.findAcceptance(size, time);
    else if (!this.isOver && (endsWrite || isSmall || size === this.refusal)) {
      const isAsked = this.request > 0;
      const turn = this.turnOf(size, time);
      // Compression can make a repeated refusal as small.
      if (turn && isSmall && !this.cipher?.compresses) this.succeed(turn);
      else if (turn) this.weigh(turn, size, isAsked);
    }
  }

  /** Reports what was waiting to see whether the connection would succeed. `time` is that of its last packet. */
  close(time: number): void {
    const { turn, blurred, refusals } = this;
    if (this.isOver) return;
    // OpenSSH follows a success with its host keys, so a first answer that stands alone is a banner and a refusal.
    const isBlurred = blurred && (refusals.any || this.packets > 1);
    if (this.acceptance === 0 ? this.packets >= LEAST_ONE_SIDED : isBlurred) {
      this.isOver = true;
      this.report("not-visible", "unknown", blurred?.answerTime ?? time);
      return;
    }
    // After too many keys, the answer is a farewell in place of a refusal.
    if (turn && this.answer > 0 && (!refusals.any || !refusals.mayProbe || turn.request >= SIZE.leastKey))
      this.refuse(turn);
    refusals.close();
  }

  /** Like `close`, when no answer can come any more. */
  end(time: number): void {
    this.close(time);
    const request = this.sizeOf(this.request);
    // A client that says farewell does not wait for an answer.
    const wasAwaited = request > SIZE.probeOnly && time - this.requestTime >= this.pause + this.roundTrip;
    if (!this.isOver && wasAwaited && this.refusals.pauses) this.report("not-visible", "password", this.requestTime);
    this.isOver = true;
  }

  private sizeOf(onWire: number): number {
    return onWire - this.acceptance + SIZE.service;
  }

  private findAcceptance(size: number, time: number): void {
    const least = this.cipher ? packetSize(this.cipher, SIZE.service) : ACCEPTANCE.least;
    const most = this.cipher ? least + ACCEPTANCE.extraPadding : ACCEPTANCE.most;
    if (this.request === 0) this.packets += Number(size <= most);
    else if (size < least || (!this.cipher && size < this.request && size >= this.request - SUCCESS_SAVING))
      this.sendsFillers = true;
    else if (size > most) this.answer = size;
    else {
      this.roundTrip = time - this.requestTime;
      this.accept(size);
    }
  }

  private accept(size: number): void {
    this.acceptance = size;
    this.request = this.answer = this.packets = 0;
  }

  /** The turn to which a packet of the server belongs. */
  private turnOf(size: number, time: number): Turn | undefined {
    const [request, last] = [this.request, this.turn];
    let { requestTime } = this;
    this.request = 0;
    // Some clients ask for the service again before each try.
    if (request > 0 && request <= size && size === this.acceptance && !this.cipher?.compresses) {
      if (this.blurred && this.packets === 1) this.refuse(this.blurred);
      return undefined;
    }
    let turn = last;
    const fresh = { followsWait: this.followsWait, answerTime: time, isSlow: false };
    if (request > 0) turn = { request: this.sizeOf(request), requestTime, ...fresh };
    else if (!turn || (size === this.refusal && this.answer === 0)) {
      // Its request was sent together with an earlier one. Without a pause, it could as well be a session's data.
      requestTime = last?.answerTime ?? requestTime;
      if (last && time - requestTime - this.roundTrip < this.pause) return undefined;
      turn = { request: Math.min(last?.request ?? 0, SIZE.longestProbe), requestTime, ...fresh };
    }
    turn.answerTime = time;
    turn.isSlow = time - turn.requestTime - this.roundTrip >= this.pause;
    this.turn = turn;
    return turn;
  }

  private weigh(turn: Turn, size: number, isAsked: boolean): void {
    const message = this.sizeOf(size);
    const isShort = message <= SIZE.longestRefusal;
    // The opening of a channel, or a prompt with no questions.
    const isGoingOn = size === this.acceptance && (turn.request <= SIZE.probeOnly || this.refusal > size);
    const followsPause = isShort && turn.isSlow && !isGoingOn && turn.request < SIZE.leastSignature;
    const mayBeAcceptedKey =
      isAsked &&
      this.refusals.any &&
      message >= SIZE.leastAcceptedKey &&
      message < turn.request &&
      turn.request >= SIZE.leastKey;
    const isAcceptedKey = mayBeAcceptedKey && size !== this.refusal && !(followsPause && this.refusals.isPadded(turn));
    if (!isAcceptedKey && (followsPause || (size === this.refusal && !(isGoingOn && this.blurred)))) {
      if (followsPause) this.learnRefusal(size);
      this.refuse(turn);
      return;
    }
    this.hasAcceptedKey ||= isAcceptedKey;
    const mayHideSuccess = size < this.acceptance || ((!isShort || this.mayFollowBanner(size)) && !isAcceptedKey);
    if (mayHideSuccess && this.refusals.isTry(turn)) this.blurred ??= turn;
    this.answer = size;
    this.bytes += size;
    this.packets += isAsked || !this.blurred ? 1 : 2;
    const enough = this.blurred && !this.cipher?.compresses ? SESSION.packetsAfterLongAnswer : SESSION.packets;
    if (this.packets >= enough || this.bytes >= SESSION.bytes) this.succeed(turn);
  }

  /** Whether a first answer has the size of two packets in one write. */
  private mayFollowBanner(size: number): boolean {
    const { cipher, acceptance } = this;
    const extra = size - 2 * acceptance + SUCCESS_SAVING;
    return !this.refusals.any && !cipher?.showsLength && extra >= 0 && extra % (cipher?.block ?? 8) === 0;
  }

  /** A banner may come before the first refusal, so only the client's next request shows that the answer was whole. */
  private endTurn(): void {
    const { turn, answer, blurred, refusals } = this;
    this.answer = 0;
    if (!turn || answer === 0 || this.refusal > 0) return;
    const isShort = answer >= this.acceptance && this.sizeOf(answer) <= SIZE.longestRefusal;
    if (blurred && !(isShort && blurred === turn && !this.mayFollowBanner(answer))) return;
    if (isShort && !refusals.any) this.learnRefusal(answer);
    // It may be a prompt, and so says nothing of the methods.
    else if (isShort) this.refusal = answer;
    if (isShort || !refusals.any) this.refuse(turn);
  }

  private learnRefusal(size: number): void {
    if (size < this.acceptance) return;
    this.refusal = size;
    this.refusals.mayPrompt = this.sizeOf(size) > SIZE.shortRefusal;
  }

  private refuse(turn: Turn): void {
    const { blurred, refusals } = this;
    // The first refusal came with a banner.
    if (blurred && blurred !== turn && !refusals.any) refusals.add(blurred);
    refusals.add(turn);
    this.blurred = undefined;
    this.hasAcceptedKey = false;
    this.answer = this.packets = this.bytes = 0;
  }

  private succeed(last: Turn): void {
    const turn = this.blurred ?? last;
    this.isOver = true;
    this.report("succeeded", this.refusals.methodOf(turn, this.hasAcceptedKey), turn.answerTime);
  }
}
