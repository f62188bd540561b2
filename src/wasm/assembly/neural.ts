// The kernels of the neural networks; src/model/neural/kernels.ts documents them.

export * from "./neural/activations";
export * from "./neural/adam";
export * from "./neural/contraction";
export * from "./neural/convolution";
export * from "./neural/lstm";
export * from "./neural/movement";
export { dotRows, multiply } from "./shared/matrix";
