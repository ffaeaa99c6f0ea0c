// Takes a draw's matrices from the very uniforms that its shader will get, so that a floating origin or a light's own
// matrices need no code of their own.
import type { Mesh } from '@babylonjs/core/Meshes/mesh.js';
import type { Placement } from '../../engines/view.js';
import type { Engine, UniformBuffer } from './engine.js';
import type { VertexShader } from './vertex-shader.js';

function uniformIn(block: UniformBuffer | null, name: string, floats: number): Float32Array | undefined {
  const at = block?._uniformLocations[name];
  return at === undefined ? undefined : block?.getData().subarray(at, at + floats);
}

/** Null if the draw binds a uniform block that is not the mesh's or the scene's, or is not up to date. */
export function placementOf(engine: Engine, mesh: Mesh, shader: VertexShader, displacement: number): Placement | null {
  const { buffers } = engine._currentDrawContext;
  const ifBound = (name: string, candidate: unknown) => {
    const block = candidate as UniformBuffer;
    return block.getBuffer() === buffers[name] && !block._needSync ? block : null;
  };
  const loose = engine._currentEffect._pipelineContext.uniformBuffer;
  const ofScene = ifBound('Scene', mesh.getScene().getSceneUniformBuffer());
  const world = uniformIn(shader.hasLooseWorld ? loose : ifBound('Mesh', mesh.getMeshUniformBuffer()), 'world', 16);
  const projection = uniformIn(shader.hasLooseViewProjection ? loose : ofScene, 'viewProjection', 16);
  const jitter = shader.hasJitter ? uniformIn(ofScene, 'taaJitter', 2) : undefined;
  const biases = shader.hasNormalBias ? uniformIn(loose, 'biasAndScaleSM', 2) : undefined;
  if (!world || !projection || (shader.hasJitter && !jitter) || (shader.hasNormalBias && !biases)) return null;
  const normalBias = biases ? Math.abs(biases[1]) : 0;
  return {
    projection: jitter ? withJitter(projection, jitter) : projection,
    toView: world,
    reach: Math.abs(world[12]) + Math.abs(world[13]) + Math.abs(world[14]),
    viewPadding: normalBias + (shader.movesInWorld ? displacement : 0),
    clampsDepth: shader.changesDepth,
  };
}

/** The shader adds `jitter × w` to x and y, which is to add that multiple of the matrix's last row to its first two. */
function withJitter(projection: Float32Array, jitter: Float32Array): number[] {
  const jittered = Array.from(projection);
  for (let column = 0; column < 16; column += 4)
    for (const row of [0, 1]) jittered[column + row] += jitter[row] * projection[column + 3];
  return jittered;
}
