export type Keep = <T extends { destroy(): void }>(thing: T) => T;

/** Collects buffers, textures and passes, to destroy them together. */
export function createOwner(): { keep: Keep; destroy(): void } {
  const owned: { destroy(): void }[] = [];
  return {
    keep(thing) {
      owned.push(thing);
      return thing;
    },
    destroy() {
      for (const thing of owned) thing.destroy();
    },
  };
}
