/** Names the meaning of a phishing model's features. A model of another profile is refused. */
export const PHISH_PROFILE = "phish-1";

export const BUNDLED_MODEL = "models/phishing.weir";
