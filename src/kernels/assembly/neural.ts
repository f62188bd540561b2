// The kernels of the neural networks; src/model/neural/kernels.ts documents them.
export { dotRows, multiply } from "./matrix";
export * from "./neural/activations";
export * from "./neural/adam";
export * from "./neural/contraction";
export * from "./neural/convolution";
export * from "./neural/lstm";
export * from "./neural/movement";
