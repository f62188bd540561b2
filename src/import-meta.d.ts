interface ImportMeta {
  /** Expanded at build time into one lazy import for each matching file. */
  glob<Module>(pattern: string): Record<string, () => Promise<Module>>;
}
