// Records a plan whose inputs seldom change, at the cost of its WebGPU calls alone. It has one set of parameters where a
// recorder has a ring, so its commands must be submitted before it is given other inputs.
import { BINDING_ALIGNMENT } from '../constants.js';
import { createBindGroupCache } from './bind-groups.js';
import { collect, type Plan } from './commands.js';
import { unlessLost } from './failures.js';
import { compileAll, compileNow } from './kernel.js';
import type { PassBuilder } from './pass.js';
import { writeParams } from './recorder.js';
import { UNIFORM } from './usage.js';

const PARAMS_BYTES = 8 * BINDING_ALIGNMENT;
const UPLOAD_BYTES = 4 * BINDING_ALIGNMENT;
/** With no ring, every encode is of the first lap. */
const LAP = 1;

/** Compiles the kernels that a plan runs for some inputs. */
export function compilePlan<Inputs>({ device, report }: PassBuilder, plan: Plan<Inputs, unknown>, inputs: Inputs) {
  const kernels = collect(plan, inputs, report, 0).dispatches.map(({ kernel }) => kernel);
  return unlessLost(device, Promise.all(compileAll(device, kernels)));
}

/** The plan runs again only when one of the inputs' members is another. It may have eight dispatches, none indirect. */
export function createReplay<Inputs extends object, Result>(
  { device, memory, label }: PassBuilder,
  plan: Plan<Inputs, Result>,
): (encoder: GPUCommandEncoder, inputs: Inputs) => Result {
  const buffer = memory.storage('parameters', PARAMS_BYTES + UPLOAD_BYTES, label, UNIFORM);
  const lap = memory.filled('lap', Uint32Array.of(LAP), UNIFORM);
  const bindGroupFor = createBindGroupCache(device, memory, [{ buffer, size: BINDING_ALIGNMENT }, { buffer: lap }]);
  const descriptor = { label };
  let prepared: ReturnType<typeof prepare> | undefined;

  function prepare(inputs: Inputs) {
    const { dispatches, uploads, uploadBytes, clears, result } = collect(plan, inputs, buffer, PARAMS_BYTES);
    const words = new Uint32Array(
      (uploadBytes > 0 ? PARAMS_BYTES + uploadBytes : dispatches.length * BINDING_ALIGNMENT) / 4,
    );
    const steps = dispatches.map((dispatch, index) => {
      const program = compileNow(device, dispatch.kernel);
      const groups = Math.ceil(dispatch.threads / dispatch.kernel.workgroup);
      const rows = Math.ceil(groups / device.limits.maxComputeWorkgroupsPerDimension);
      writeParams(words.subarray((index * BINDING_ALIGNMENT) / 4), dispatch, LAP);
      const [pipeline, bindGroup] = [
        program.pipeline as GPUComputePipeline,
        bindGroupFor(index, program, dispatch.args),
      ];
      return { pipeline, bindGroup, offsets: [index * BINDING_ALIGNMENT], columns: Math.ceil(groups / rows), rows };
    });
    for (const upload of uploads) words.set(upload.words, upload.offset / 4);
    device.queue.writeBuffer(buffer, 0, words);
    return { inputs, steps, clears, result };
  }

  return (encoder, inputs) => {
    prepared ??= prepare(inputs);
    for (const key in inputs) if (inputs[key] !== prepared.inputs[key]) prepared = prepare(inputs);
    for (const range of prepared.clears) encoder.clearBuffer(...range);
    const pass = encoder.beginComputePass(descriptor);
    for (const { pipeline, bindGroup, offsets, columns, rows } of prepared.steps) {
      pass.setPipeline(pipeline);
      pass.setBindGroup(0, bindGroup, offsets);
      pass.dispatchWorkgroups(columns, rows);
    }
    pass.end();
    return prepared.result;
  };
}
