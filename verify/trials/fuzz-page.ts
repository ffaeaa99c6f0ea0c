import { requestDevice } from '../device.js';
import { runTrial } from './differential.js';

let device: GPUDevice | undefined;

/** Runs a stretch of seeds, and carries on past failures. */
export async function runSeeds(first: number, count: number, size: number) {
  device ??= await requestDevice();
  const result = { decisions: 0, failures: [] as string[] };
  for (let seed = first; seed < first + count; seed++) {
    device.pushErrorScope('validation');
    await runTrial(device, seed, size).then(
      (decisions) => {
        result.decisions += decisions;
      },
      (error: Error) => result.failures.push(error.message),
    );
    const error = await device.popErrorScope();
    if (error) result.failures.push(`Seed ${seed}: ${error.message}`);
  }
  return result;
}
