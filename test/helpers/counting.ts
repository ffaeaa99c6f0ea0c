import { countTurns } from '../../verify/instruments/loops.js';

const roomy = await (await navigator.gpu.requestAdapter()).requestDevice({
  requiredLimits: { maxStorageBuffersPerShaderStage: 9 },
});

/** A device that counts the steps of every search, so that costs can be judged without a clock. */
export const { device: counting, turnsOf } = countTurns(
  roomy,
  /^(clashes (search|sound)|pairs walk|query (cast|find|search|sign))/,
);
