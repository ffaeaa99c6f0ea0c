// Particles that push one another apart, in three.js. The finder reads TSL's buffer, and TSL reads its pairs.
import {
  atomicAdd,
  atomicLoad,
  atomicStore,
  atomicSub,
  Fn,
  If,
  instancedArray,
  instanceIndex,
  ivec3,
  positionLocal,
  vec3,
  vec4,
} from 'three/tsl';
import { IcosahedronGeometry, Mesh, MeshNormalNodeMaterial, type Node, type WebGPURenderer } from 'three/webgpu';
import { createPairFinder } from 'webgpu-broadphase';
import { deviceOf, indirectOf, nodeOf, spanOf } from 'webgpu-broadphase/three';

/** Pushes are in fixed point, because only integers can be added atomically. */
const FIXED_ONE = 65536;
const WORKGROUP_SIZE = 64;
const AXES = ['x', 'y', 'z'] as const;

/** `initial` holds centre xyz and radius for each particle. */
export async function createParticles(renderer: WebGPURenderer, initial: Float32Array) {
  const device = await deviceOf(renderer);
  const count = initial.length / 4;
  const spheres = instancedArray(initial, 'vec4');
  const pushes = instancedArray(3 * count, 'int').toAtomic();
  const pushOf = (particle: Node<'uint'>, axis: number) => pushes.element(particle.mul(3).add(axis));

  const finder = await createPairFinder(device, {
    kind: 'sphere',
    maxObjects: count,
    maxPairs: 8 * count,
    dispatchSize: WORKGROUP_SIZE,
  });
  const pairs = nodeOf(renderer, finder.pairs, 'uvec2');
  // The first word of the status is how many pairs were written.
  const pairCount = nodeOf(renderer, finder.status, 'uint').element(0);
  const threadForEachPair = indirectOf(renderer, finder.dispatchArgs);

  const collide = Fn(() => {
    If(instanceIndex.lessThan(pairCount), () => {
      const pair = pairs.element(instanceIndex);
      const [a, b] = [spheres.element(pair.x), spheres.element(pair.y)];
      const apart = b.xyz.sub(a.xyz);
      const distance = apart.length().max(1e-6);
      const depth = a.w.add(b.w).sub(distance).max(0);
      const push = ivec3(apart.mul(depth.div(distance).mul(0.5 * FIXED_ONE))).toVar();
      for (const [k, axis] of AXES.entries()) {
        atomicSub(pushOf(pair.x, k), push[axis]);
        atomicAdd(pushOf(pair.y, k), push[axis]);
      }
    });
  })().computeKernel([WORKGROUP_SIZE]);

  const advance = Fn(() => {
    const [x, y, z] = AXES.map((_, k) => atomicLoad(pushOf(instanceIndex, k)).toFloat().toVar());
    for (const k of AXES.keys()) atomicStore(pushOf(instanceIndex, k), 0);
    spheres.element(instanceIndex).addAssign(vec4(vec3(x, y, z).div(FIXED_ONE), 0));
  })().compute(count);

  function step(): void {
    const encoder = device.createCommandEncoder();
    finder.encode(encoder, { volumes: spanOf(renderer, spheres), count });
    device.queue.submit([encoder.finish()]);
    renderer.compute(collide, threadForEachPair);
    renderer.compute(advance);
  }

  // Under cullScene, add: culling.configure(mesh, { centers: spheres, radius: 'w' }).
  const sphere = spheres.toAttribute();
  const material = new MeshNormalNodeMaterial({ positionNode: positionLocal.mul(sphere.w).add(sphere.xyz) });
  const mesh = Object.assign(new Mesh(new IcosahedronGeometry(1, 1), material), { count, frustumCulled: false });
  return { mesh, spheres, finder, step };
}
