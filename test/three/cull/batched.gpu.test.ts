import * as TSL from 'three/tsl';
import * as THREE from 'three/webgpu';
import { describe, expect, test } from 'vitest';
import { reasonsOf } from '../../helpers/reasons.js';
import { at, createStage, watchWarnings } from '../twins.js';
import { batched, both, lit, pan, REVISION } from './changes.js';

const { sceneTwins } = await createStage();

describe('a BatchedMesh', () => {
  test('takes one draw for each geometry, through every change', async () => {
    const { step, culling, culled } = await sceneTwins(
      both(
        batched(() => new THREE.MeshLambertMaterial()),
        lit,
      ),
    );
    const changes = [
      undefined,
      pan,
      ({ mesh }) => mesh.setVisibleAt(210, false),
      ({ mesh }) => mesh.setMatrixAt(0, at(3, 1, 3)),
      ({ mesh }) => mesh.deleteInstance(211),
      ({ mesh }) => mesh.setGeometryIdAt(0, 2),
      ({ mesh }) => mesh.setMatrixAt(mesh.addInstance(1), at(4, -1, 3)),
      ({ mesh }) => mesh.setGeometryAt(0, new THREE.BoxGeometry().translate(0, 7, 0)),
      ({ mesh }) => {
        mesh.setInstanceCount(900);
        // r187 goes on with the old textures until its shader is built again.
        if (REVISION < 188) mesh.material.needsUpdate = true;
        mesh.setMatrixAt(mesh.addInstance(1), at(2, -1, 3));
      },
      ({ mesh }) => Object.assign(mesh, { sortObjects: false, perObjectFrustumCulled: false }).setVisibleAt(212, false),
    ];
    for (const change of changes) {
      const frames = await step(change);
      expect(reasonsOf(culling)).toEqual([]);
      expect(frames.plain.draws.length).toBeGreaterThan(20);
      expect(frames.culled.draws).toHaveLength(2 * 3 + 1);
      expect(frames.culled.instances).toBeLessThan(80);
    }
    culling.dispose();
    expect(Object.hasOwn(culled.mesh, '_updateDrawParameters')).toBe(false);
    await step(pan);
  });

  test.each([
    ['transparent', { transparent: true, opacity: 0.5 }, /order of its instances/],
    ['displaced', { positionNode: TSL.positionLocal.add(0.01) }, /Pass maxDisplacement/],
    ['under a blending override material', {}, /order of its instances/, { transparent: true, opacity: 0.5 }],
  ])('that is %s is left to three.js', async (_, properties, reason, override) => {
    watchWarnings();
    const { step, culling } = await sceneTwins(
      both(
        batched(() => new THREE.MeshBasicNodeMaterial(properties)),
        ({ scene }) => {
          if (override) scene.overrideMaterial = new THREE.MeshBasicMaterial(override);
        },
      ),
    );
    for (const change of [undefined, pan]) {
      const { plain, culled } = await step(change);
      expect(culled.draws).toEqual(plain.draws);
    }
    expect(reasonsOf(culling)).toEqual([expect.stringMatching(reason)]);
  });
});
