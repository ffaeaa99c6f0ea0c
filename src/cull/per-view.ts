import { BINDING_ALIGNMENT } from '../constants.js';
import { roundUp } from '../gpu/device.js';
import type { PassBuilder } from '../gpu/pass.js';

/** An output with a `u32` for each object in each view. Each view's can be bound as they are, `stride` words apart. */
export function createPerViewWords(
  pass: PassBuilder,
  name: string,
  maxObjects: number,
  maxViews: number,
  setting: string,
) {
  const viewBytes = roundUp(4 * Math.max(maxObjects, 1), BINDING_ALIGNMENT);
  const buffer = pass.memory.output(name, maxViews * viewBytes, setting);
  pass.expectOutput(viewBytes);
  const spans = Array.from({ length: maxViews }, (_, view) => ({ buffer, offset: view * viewBytes, stride: 4 }));
  return { buffer, stride: viewBytes / 4, spans };
}
