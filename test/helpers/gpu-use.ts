import { onTestFinished, vi } from 'vitest';

const isOurs = ({ label }) => /instance culling|read-back/.test(label);
const bytesOf = (each) => each.size ?? 4 * each.width * each.height * each.sampleCount;

/** Watches, on every device and until the test ends, the buffers and textures that an engine's culling has. */
export function watchGpuUse() {
  const use = { alive: new Set(), made: 0, uploaded: 0 };
  const spies = [];
  function after(prototype, name, watch) {
    const original = prototype[name];
    const { mockRestore, mockClear } = vi.spyOn(prototype, name).mockImplementation(function (...args) {
      const result = original.apply(this, args);
      // A record of every call would keep all that was uploaded.
      mockClear();
      watch.call(this, result, ...args);
      return result;
    });
    spies.push(mockRestore);
  }
  onTestFinished(() => {
    for (const restore of spies) restore();
  });

  for (const name of ['createBuffer', 'createTexture'])
    after(GPUDevice.prototype, name, (made) => {
      if (!isOurs(made)) return;
      use.alive.add(made);
      use.made++;
    });
  for (const { prototype } of [GPUBuffer, GPUTexture])
    after(prototype, 'destroy', function () {
      use.alive.delete(this);
    });
  after(GPUQueue.prototype, 'writeBuffer', (_, buffer, __, data, start = 0, length = undefined) => {
    const unit = data.BYTES_PER_ELEMENT ?? 1;
    if (isOurs(buffer)) use.uploaded += length === undefined ? data.byteLength - unit * start : unit * length;
  });

  return {
    heldBytes: () => [...use.alive].reduce((sum, each) => sum + bytesOf(each), 0),
    /** How many were made while `work` ran, and how many bytes were uploaded. */
    async during(work) {
      Object.assign(use, { made: 0, uploaded: 0 });
      await work();
      return { made: use.made, uploaded: use.uploaded };
    },
  };
}
