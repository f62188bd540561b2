/** What the kinds about an affected host share. The class is one of Suricata's stock ones. */
export const COMPROMISE = {
  family: "compromise",
  affectsSource: true,
  category: "Malware Command and Control Activity Detected",
  severity: 1,
} as const;
