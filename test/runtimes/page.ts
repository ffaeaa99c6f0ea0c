import { describeAdapter, requestDevice } from '../../verify/device.js';
import { selfCheck } from '../../verify/self-check.js';

/** The self-check's lines, in the form that the benchmark bundle prints them. */
export async function check(featureLevel) {
  const device = await requestDevice(navigator.gpu, { featureLevel });
  if (featureLevel === 'compatibility' && device.features.has('core-features-and-limits'))
    throw new Error('The device is not at compatibility level.');
  const { passed, failures } = await selfCheck(device);
  return [
    `Adapter: ${describeAdapter(device).name}`,
    ...failures,
    `Self-check: ${passed} passed, ${failures.length} failed`,
  ].join('\n');
}

export function checkInWorker() {
  const worker = new Worker(new URL('./worker.ts', import.meta.url), { type: 'module' });
  return new Promise((resolve, reject) => {
    worker.onmessage = ({ data }) => resolve(data);
    worker.onerror = ({ message }) => reject(new Error(message));
  });
}
