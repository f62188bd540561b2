import { Allocator } from "../../wasm/allocator.ts";
import { takeEach } from "../../wasm/globals.ts";
import { loadKernel } from "../../wasm/load.ts";
import type { MatrixKernels } from "../../wasm/matrix.ts";

type At = number;

/** The functions of `assembly/mixture.ts`. */
interface MixtureKernels extends Pick<MatrixKernels, "dotRows"> {
  /** From each row's products with the centres, which have room for one more row, writes the nearest centre's number. */
  pickNearest(products: At, rows: number, centres: At, count: number, size: number, out: At): void;
  /** Adds each row to the line of doubles for its nearest centre. */
  sumRows(sums: At, rows: At, nearest: At, count: number, size: number): void;
  /** Adds the listed rows' offsets from their centre, multiplied in pairs, to the upper half of a matrix of doubles. */
  scatterOf(scatter: At, rows: At, members: At, count: number, centre: At, size: number, spare: At): void;
  /** Between the upper half of a matrix and its lines one after another, each from the diagonal up to `width`. */
  copyTriangle(square: At, size: number, triangle: At, width: number, toSquare: boolean): void;
  /**
   * Writes the upper triangular U for which U·Uᵀ is the inverse of the covariance, `scatter / rows` with `floor` added
   * to each variance. Leaves `scatter` at 0.
   */
  whiten(scatter: At, size: number, rows: number, floor: number, spare: At, whitening: At): void;
  /** The squared Mahalanobis distance. The row's offsets times U are left in `whitened`. */
  squaredDistance(row: At, centre: At, whitening: At, size: number, whitened: At, spare: At): number;
}

export const triangleSize = (width: number): number => (width * (width + 1)) / 2;

export const BATCH_ROWS = 256;
/** Kernels work in blocks, of which the last may reach this many numbers past its line. */
const OVERHANG = 12;

/** The memory in which scaled rows meet the clusters of one mixture. Lines are padded with zeros to `size`. */
export class MixtureKernel {
  readonly size: number;
  readonly rows: Float32Array;
  readonly centres: Float32Array;
  readonly whitenings: Float32Array;
  readonly whitened: Float32Array;
  private readonly triangle: Float32Array;
  private readonly nearest: Int32Array;
  private readonly kernels: MixtureKernels;
  private readonly at: Record<"products" | "sums" | "scatter" | "spare", number>;

  constructor(
    private readonly width: number,
    clusters: number,
    rows: number,
  ) {
    const size = 4 * Math.ceil(width / 4);
    const space = new Allocator();
    const lengths = {
      rows: rows * size,
      centres: clusters * size,
      whitenings: clusters * size * size + OVERHANG,
      whitened: size + OVERHANG,
      triangle: triangleSize(width),
    };
    const starts = Object.values(lengths).map((length) => [space.take(4 * length), length]);
    const nearest = space.take(4 * rows);
    this.at = takeEach(space, {
      products: 4 * ((BATCH_ROWS + 1) * clusters + OVERHANG),
      sums: 8 * clusters * size,
      scatter: 8 * size ** 2,
      spare: 8 * size ** 2,
    });
    const memory = space.createMemory("describing the normal rows");
    [this.rows, this.centres, this.whitenings, this.whitened, this.triangle] = starts.map(
      ([start, length]) => new Float32Array(memory.buffer, start, length),
    );
    this.size = size;
    this.nearest = new Int32Array(memory.buffer, nearest, rows);
    this.kernels = loadKernel("mixture", memory);
  }

  /** For each of the first `rows` rows, the nearest of some clusters, counted from the first of them. Valid until the next call. */
  assign(rows: number, clusters: number, firstCluster = 0): Int32Array {
    const { kernels, size, at } = this;
    const centres = this.centreAt(firstCluster);
    for (let first = 0; first < rows; first += BATCH_ROWS) {
      const count = Math.min(BATCH_ROWS, rows - first);
      kernels.dotRows(at.products, this.rowAt(first), centres, count, clusters, size, 0);
      kernels.pickNearest(at.products, count, centres, clusters, size, this.nearest.byteOffset + 4 * first);
    }
    return this.nearest.subarray(0, rows);
  }

  /** For each cluster, the sum of those of the first `rows` rows that `assign` last gave it. */
  sumClusters(rows: number, clusters: number): Float64Array {
    const sums = new Float64Array(this.rows.buffer, this.at.sums, clusters * this.size).fill(0);
    this.kernels.sumRows(this.at.sums, this.rowAt(0), this.nearest.byteOffset, rows, this.size);
    return sums;
  }

  /** Fits a cluster's whitening to its rows, and returns it as a model stores it. Overwrites what `assign` gave. */
  describe(cluster: number, rows: Int32Array, floor: number): Float32Array {
    const { kernels, size, at, nearest, triangle } = this;
    nearest.set(rows);
    kernels.scatterOf(
      at.scatter,
      this.rowAt(0),
      nearest.byteOffset,
      rows.length,
      this.centreAt(cluster),
      size,
      at.spare,
    );
    kernels.whiten(at.scatter, size, rows.length, floor, at.spare, this.whiteningAt(cluster));
    kernels.copyTriangle(this.whiteningAt(cluster), size, triangle.byteOffset, this.width, false);
    return triangle;
  }

  setWhitening(cluster: number, stored: Float32Array): void {
    this.triangle.set(stored);
    this.kernels.copyTriangle(this.whiteningAt(cluster), this.size, this.triangle.byteOffset, this.width, true);
  }

  squaredDistance(row: number, cluster: number): number {
    const [centre, whitening] = [this.centreAt(cluster), this.whiteningAt(cluster)];
    return this.kernels.squaredDistance(
      this.rowAt(row),
      centre,
      whitening,
      this.size,
      this.whitened.byteOffset,
      this.at.spare,
    );
  }

  private rowAt(row: number): number {
    return this.rows.byteOffset + 4 * row * this.size;
  }

  private centreAt(cluster: number): number {
    return this.centres.byteOffset + 4 * cluster * this.size;
  }

  private whiteningAt(cluster: number): number {
    return this.whitenings.byteOffset + 4 * cluster * this.size ** 2;
  }
}
