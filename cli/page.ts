// The part of `npm start` that runs in the browser.
import { fetchModel } from '../examples/models/read.js';
import { requestDevice } from '../verify/device.js';
import { generatedScene } from '../verify/scenes/generated.js';
import { type PipelineOptions, runPipeline } from './pipeline.js';

/** Node puts it in the page. */
declare function showProgress(text: string): void;

interface ServedFile {
  address: string;
  name: string;
}

export async function run(file: ServedFile | null, options: PipelineOptions) {
  const model = file ? await fetchModel(file.address, file.name) : generatedScene();
  return runPipeline(await requestDevice(), model, options, showProgress);
}
