// The part of `npm run bench` that runs in the browser.
import { requestDevice } from '../verify/device.js';
import { fetchModel } from '../verify/model.js';
import { sceneBenchmarks } from './scene.js';
import { BENCHMARKS, runSuite } from './suite.js';

export async function run(words: string[], model: { address: string; name: string } | null) {
  const scenes = model ? sceneBenchmarks(model.name, () => fetchModel(model.address, model.name)) : [];
  return runSuite(await requestDevice(), [...BENCHMARKS, ...scenes], words, console.info);
}
