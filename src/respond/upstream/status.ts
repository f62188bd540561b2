/** What a detector that speaks BGP tells other processes through the store. */
export interface UpstreamStatus {
  readonly home: readonly string[];
  readonly most: number;
  /** How long a rule lasts, and the bits a second that one which limits lets through. */
  readonly seconds: number;
  readonly limit: number;
  /** The routers whose session is up. */
  readonly peers: readonly string[];
  /** The keys of the rules that the speaker holds. */
  readonly held: readonly string[];
}
