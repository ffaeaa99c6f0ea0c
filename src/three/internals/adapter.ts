import {
  type InstancedMesh,
  type Mesh,
  type Object3D,
  REVISION,
  type SkinnedMesh,
  type WebGPURenderer,
} from 'three/webgpu';
import type { Adapter } from '../../engines/adapter.js';
import { hasPaths } from '../../engines/probe.js';
import { storedOf } from '../attributes.js';
import { batcherOf } from '../batching/batcher.js';
import { hasInstances, isBatched, isInBundle } from '../objects.js';
import { checkObject, OBJECT_KEYS, type ObjectOptions, type Settings } from '../settings.js';
import { BATCHING_MEMBERS, CULLING_MEMBERS, insidesOf, resourceOf, TESTED } from './backend.js';
import { FEW_SHARE, matricesOf } from './batched.js';
import { hookInto } from './hooks.js';
import type { MeshState } from './mesh-state.js';
import { createProbe, instancedProbe, plainProbe } from './probe.js';
import { REASONS } from './reasons.js';

/** The attributes and textures that bounds come from. */
function sourcesOf(mesh: Mesh, { levels }: Settings): (object | null | undefined)[] {
  const { instanceMatrix, morphTexture } = mesh as InstancedMesh;
  const { skinIndex, skinWeight } = mesh.geometry.attributes;
  const attributes = [...[mesh, ...levels].map(({ geometry }) => geometry.attributes.position), skinIndex, skinWeight];
  const textures = [
    morphTexture,
    (mesh as SkinnedMesh).skeleton?.boneTexture,
    isBatched(mesh) ? matricesOf(mesh).texture : null,
  ];
  return [instanceMatrix, ...attributes.filter(Boolean).map(storedOf), ...textures];
}

export function createAdapter(renderer: WebGPURenderer): Adapter<Object3D, ObjectOptions> {
  return {
    release: `three.js r${REVISION}`,
    isTested: TESTED.includes(REVISION),
    testedReleases: `three.js r${TESTED.join(' to r')}`,
    hasMembers: () => hasPaths(renderer, CULLING_MEMBERS),
    createProbe: async () => createProbe(renderer, instancedProbe()),
    batching: {
      hasMembers: () => hasPaths(renderer, BATCHING_MEMBERS),
      createProbe: async () => createProbe(renderer, plainProbe()),
      prepare: async (culler, root) => batcherOf(renderer, culler)?.prepare(root as Object3D),
    },
    submitsEachPass: true,
    tooFar: REASONS.tooFar,

    device: () => insidesOf(renderer).backend.device,
    hook: (culler, recorder, roots) => hookInto(renderer, culler, recorder, roots),
    mayGpuWrite: () => true,
    forget: ({ own }) => (own as MeshState | undefined)?.free(),

    nameOf: ({ name, type }) => name || type,
    parentOf: (object) => (object as Object3D).parent,
    keepsParent: false,
    instancedIn(root) {
      const objects: Object3D[] = [];
      (root as Object3D).traverse((object) => hasInstances(object) && objects.push(object));
      return objects;
    },
    isShown: ({ visible }) => visible,
    resourcesOf: (object, settings) =>
      sourcesOf(object as Mesh, settings as Settings).map((each) => resourceOf(renderer, each)),
    obstacleOf: (object) => (isInBundle(object) ? REASONS.inBundle : null),
    isQuiet: (reason) => reason === FEW_SHARE,

    objectKeys: OBJECT_KEYS,
    checkObject: (object, options) => checkObject(renderer, object as Mesh, options),
  };
}
