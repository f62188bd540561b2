/** What is assumed until held-out rows say otherwise: nine to one at the margin, even odds on the boundary. */
const PRIOR_SLOPE = 2.2;
const PRIOR_STRENGTH = 0.5;
const LEAST_SLOPE = 0.01;
const NEWTON_STEPS = 50;

export interface HeldOutRow {
  readonly decision: number;
  readonly positive: boolean;
  readonly weight: number;
}

export interface Sigmoid {
  readonly slope: number;
  readonly offset: number;
}

/** Platt's logistic fit of class on decision value, with a prior that keeps it sane on few rows. */
export function fitSigmoid(rows: readonly HeldOutRow[]): Sigmoid {
  const meanWeight = rows.reduce((sum, row) => sum + row.weight, 0) / rows.length;
  let slope = PRIOR_SLOPE;
  let offset = 0;
  for (let step = 0; step < NEWTON_STEPS; step++) {
    let [bySlope, byOffset] = [PRIOR_STRENGTH * (slope - PRIOR_SLOPE), PRIOR_STRENGTH * offset];
    let [slopeCurve, crossCurve, offsetCurve] = [PRIOR_STRENGTH, 0, PRIOR_STRENGTH];
    for (let at = 0; at < rows.length; at++) {
      const { decision, positive, weight } = rows[at];
      const probability = 1 / (1 + Math.exp(-slope * decision - offset));
      const error = (weight / meanWeight) * (probability - Number(positive));
      const curve = (weight / meanWeight) * probability * (1 - probability);
      bySlope += error * decision;
      byOffset += error;
      slopeCurve += curve * decision * decision;
      crossCurve += curve * decision;
      offsetCurve += curve;
    }
    const determinant = slopeCurve * offsetCurve - crossCurve ** 2;
    const slopeStep = (offsetCurve * bySlope - crossCurve * byOffset) / determinant;
    const offsetStep = (slopeCurve * byOffset - crossCurve * bySlope) / determinant;
    const length = Math.hypot(slopeStep, offsetStep);
    if (!(length > 1e-3)) break;
    // Short steps, since Newton's method overshoots where the curve is flat.
    const share = Math.min(1, 1 / length);
    slope = Math.max(LEAST_SLOPE, slope - share * slopeStep);
    offset -= share * offsetStep;
  }
  return { slope, offset };
}
