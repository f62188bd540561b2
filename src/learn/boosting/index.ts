export type { KernelPca } from "../../model/kernel/kernel-pca.ts";
export { fitKernelPca, type KernelPcaOptions } from "../kernel/fit-kernel-pca.ts";
