import { plusProduct } from "../shared/simd";

export function adam(
  weights: usize,
  means: usize,
  squares: usize,
  gradients: usize,
  gradientGap: usize,
  shards: usize,
  count: usize,
  meanDecay: f32,
  squareDecay: f32,
  rate: f32,
  epsilon: f32,
): void {
  // The moments of a unit that has stopped learning would decay into subnormal numbers, which are slow.
  const tiny = f32x4.splat(1e-30);
  for (let at: usize = 0; at < count << 2; at += 16) {
    let gradient = v128.load(gradients + at);
    for (let shard: usize = 1; shard < shards; shard++) {
      gradient = f32x4.add(gradient, v128.load(gradients + shard * gradientGap + at));
    }
    const squared = f32x4.mul(gradient, gradient);
    const oldMean = f32x4.sub(v128.load(means + at), gradient);
    const oldSquare = f32x4.sub(v128.load(squares + at), squared);
    const mean = f32x4.add(plusProduct(gradient, oldMean, f32x4.splat(meanDecay)), tiny);
    const square = f32x4.add(plusProduct(squared, oldSquare, f32x4.splat(squareDecay)), tiny);
    v128.store(means + at, mean);
    v128.store(squares + at, square);
    const direction = f32x4.div(mean, f32x4.add(f32x4.sqrt(square), f32x4.splat(epsilon)));
    v128.store(weights + at, plusProduct(v128.load(weights + at), direction, f32x4.splat(-rate)));
  }
}
