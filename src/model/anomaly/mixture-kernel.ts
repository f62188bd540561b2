import { Allocator } from "../../wasm/allocator.ts";
import { takeEach } from "../../wasm/globals.ts";
import { loadKernel } from "../../wasm/load.ts";
import type { MatrixKernels } from "../../wasm/matrix.ts";

type At = number;

/** The functions of `assembly/mixture.ts`. */
interface MixtureKernels extends Pick<MatrixKernels, "dotRows"> {
  /** From each row's products with the centres, which have room for one more row, writes the nearest centre's number. */
  pickNearest(products: At, rows: number, centres: At, count: number, size: number, out: At): void;
  /** Counts each cluster's rows in `sizes`, and writes the means of those that have any. `sums` and `sizes` start at 0. */
  moveCentres(
    centres: At,
    clusters: number,
    rows: At,
    nearest: At,
    count: number,
    size: number,
    sums: At,
    sizes: At,
  ): number;
  /** Writes the rows of a cluster, and perhaps a few more after them. */
  listMembers(nearest: At, count: number, cluster: number, members: At): void;
  /** Adds the listed rows' offsets from their centre, multiplied in pairs, to the upper half of a matrix of doubles. */
  scatterOf(scatter: At, rows: At, members: At, count: number, centre: At, size: number, spare: At): void;
  /** Between the upper half of a matrix and its lines one after another, each from the diagonal up to `width`. */
  copyTriangle(square: At, size: number, triangle: At, width: number, toSquare: boolean): void;
  /**
   * Writes the upper triangular U for which U·Uᵀ is the inverse of the covariance, `scatter / rows` with `floor` added
   * to each variance. Leaves `scatter` at 0.
   */
  whiten(scatter: At, size: number, rows: number, floor: number, spare: At, whitening: At): void;
  /** Writes each row's squared Mahalanobis distance. The last one's offsets times U are left in `whitened`. */
  distancesToNearest(
    rows: At,
    count: number,
    nearest: At,
    centres: At,
    whitenings: At,
    size: number,
    whitened: At,
    spare: At,
    out: At,
  ): void;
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
  /** How many rows each cluster had when the centres last moved, by its number before that. */
  readonly sizes: Int32Array;
  private readonly distances: Float32Array;
  private readonly triangle: Float32Array;
  private readonly nearest: Int32Array;
  private readonly kernels: MixtureKernels;
  private readonly at: Record<"products" | "members" | "sums" | "scatter" | "spare", number>;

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
      distances: BATCH_ROWS,
    };
    const starts = Object.values(lengths).map((length) => [space.take(4 * length), length]);
    const [nearest, sizes] = [space.take(4 * rows), space.take(4 * clusters)];
    this.at = takeEach(space, {
      products: 4 * ((BATCH_ROWS + 1) * clusters + OVERHANG),
      members: 4 * (rows + OVERHANG),
      sums: 8 * clusters * size,
      scatter: 8 * size ** 2,
      spare: 8 * size ** 2,
    });
    const memory = space.createMemory("describing the normal rows");
    [this.rows, this.centres, this.whitenings, this.whitened, this.triangle, this.distances] = starts.map(
      ([start, length]) => new Float32Array(memory.buffer, start, length),
    );
    this.size = size;
    this.nearest = new Int32Array(memory.buffer, nearest, rows);
    this.sizes = new Int32Array(memory.buffer, sizes, clusters);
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

  /**
   * Moves each centre to the mean of those of the first `rows` rows that `assign` last gave it, and drops the centres
   * that have none. Returns how many are left.
   */
  moveCentres(rows: number, clusters: number): number {
    const { size, at } = this;
    new Float64Array(this.rows.buffer, at.sums, clusters * size).fill(0);
    const sizesAt = this.sizes.fill(0).byteOffset;
    return this.kernels.moveCentres(
      this.centreAt(0),
      clusters,
      this.rowAt(0),
      this.nearest.byteOffset,
      rows,
      size,
      at.sums,
      sizesAt,
    );
  }

  /**
   * Fits the whitening of a centre that was just moved to the rows that `assign` gave the number `assigned`, and returns
   * it as a model stores it. All use the first whitening's room, which is then in the cache.
   */
  describe(cluster: number, assigned: number, floor: number): Float32Array {
    const { kernels, size, at, nearest, triangle } = this;
    const rows = this.sizes[assigned];
    kernels.listMembers(nearest.byteOffset, nearest.length, assigned, at.members);
    kernels.scatterOf(at.scatter, this.rowAt(0), at.members, rows, this.centreAt(cluster), size, at.spare);
    kernels.whiten(at.scatter, size, rows, floor, at.spare, this.whiteningAt(0));
    kernels.copyTriangle(this.whiteningAt(0), size, triangle.byteOffset, this.width, false);
    return triangle;
  }

  setWhitening(cluster: number, stored: Float32Array): void {
    this.triangle.set(stored);
    this.kernels.copyTriangle(this.whiteningAt(cluster), this.size, this.triangle.byteOffset, this.width, true);
  }

  /** The squared distances of the rows from `start` up to `end` from the clusters that `assign` last gave them. */
  squaredDistances(start: number, end: number, firstCluster: number): Float32Array {
    this.kernels.distancesToNearest(
      this.rowAt(start),
      end - start,
      this.nearest.byteOffset + 4 * start,
      this.centreAt(firstCluster),
      this.whiteningAt(firstCluster),
      this.size,
      this.whitened.byteOffset,
      this.at.spare,
      this.distances.byteOffset,
    );
    return this.distances;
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
