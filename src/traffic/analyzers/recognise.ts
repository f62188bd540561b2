import { type AppProtocol, Claim } from "./analyzer.ts";
import { beginsLike } from "./bytes.ts";

/** `claim` if the bytes begin with `word`, which is given in lower case. */
export function claimBy(word: string, bytes: Uint8Array, at: number, end: number, claim: Claim): Claim {
  if (!beginsLike(bytes, at, end, word)) return Claim.no;
  return end - at < word.length ? Claim.maybe : claim;
}

/** Finds the first of some protocols that claims the bytes of a TCP connection. */
export class Recogniser {
  /** The one that made the last sure claim. */
  claimant: AppProtocol;
  private readonly protocols: readonly AppProtocol[];

  constructor(protocols: readonly AppProtocol[]) {
    this.protocols = protocols.filter((protocol) => protocol.recognise);
    this.claimant = protocols[0];
  }

  recognise(bytes: Uint8Array, at: number, end: number, fromClient: boolean): Claim {
    const { protocols } = this;
    let best = Claim.no;
    for (let index = 0; index < protocols.length; index++) {
      const claim = protocols[index].recognise?.(bytes, at, end, fromClient) ?? Claim.no;
      if (claim === Claim.maybe) best = claim;
      else if (claim !== Claim.no) {
        this.claimant = protocols[index];
        return claim;
      }
    }
    return best;
  }
}
