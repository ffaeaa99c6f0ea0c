// With occlusion, twin scenes must give the same pixels in every frame, and hidden instances must not be drawn.
import * as TSL from 'three/tsl';
import * as THREE from 'three/webgpu';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { createRandom } from '../../../verify/scenes/random.js';
import { at, createStage, createTestStage, field } from '../twins.js';
import { both, inPass, lit, pan, patched, placing, using, withNormals } from './changes.js';

const stage = await createStage();

const OCCLUSION = { occlusion: true };
/** The cubes that the frame's colour passes drew. */
const cubesIn = ({ culled }) =>
  culled.draws
    .filter(({ isDepthOnly, vertices }) => !isDepthOnly && vertices === 36)
    .reduce((sum, { instances }) => sum + instances, 0);

/** A wall that hides all but the two right-hand columns of the 5 by 5 cubes in view. */
const walled =
  (properties, renderOrder = 0) =>
  (world) => {
    const material = new THREE.MeshBasicNodeMaterial({ color: 'teal', ...properties });
    world.wall = Object.assign(new THREE.Mesh(new THREE.PlaneGeometry(20, 20), material), { renderOrder });
    world.scene.add(world.wall.translateX(-9.3).translateZ(3));
  };
const overlay =
  (properties, renderOrder) =>
  ({ scene }) => {
    const material = new THREE.MeshBasicNodeMaterial({ color: 'orange', ...properties });
    scene.add(Object.assign(new THREE.Mesh(new THREE.PlaneGeometry(20, 3), material), { renderOrder }).translateZ(5));
  };

test('what is behind a plain mesh is not drawn, from the first frame, and is back in the frame that it shows', async () => {
  const { step } = await stage.sceneTwins(walled(), OCCLUSION);
  expect(cubesIn(await step())).toBe(10);
  expect(cubesIn(await step(({ wall }) => wall.translateX(10)))).toBe(0);
  expect(cubesIn(await step(placing(0, 0, 0, 5)))).toBe(1);
  expect(cubesIn(await step(({ wall }) => Object.assign(wall, { visible: false })))).toBeGreaterThanOrEqual(25);
});

describe('a wall hides instances', () => {
  test.each([
    ['that are drawn before it', walled({}, 1)],
    ['that are transparent', both(walled(), patched({ transparent: true, opacity: 0.5 }))],
    ['under a background', both(walled(), ({ scene }) => Object.assign(scene, { backgroundNode: TSL.screenUV }))],
    ['with multisampling', both(walled(), inPass(undefined, { samples: 4 }))],
    ['with MRT', both(walled(), withNormals)],
    [
      'in a viewport',
      both(walled(), (world) => {
        const { draw } = world;
        world.draw = () => {
          const { viewport } = world.renderer.getRenderTarget();
          viewport.set(30, 11, 77, 77);
          draw();
          viewport.set(0, 0, 128, 128);
        };
      }),
    ],
  ])('%s', async (_, customise) => {
    const { step } = await stage.sceneTwins(customise, OCCLUSION);
    expect(cubesIn(await step())).toBe(10);
    await step(pan);
  });

  test('with reversed depth', async () => {
    const reversed = await createTestStage({ reversedDepthBuffer: true });
    expect(cubesIn(await (await reversed.sceneTwins(walled(), OCCLUSION)).step())).toBe(10);
  });

  test('but not their shadows', async () => {
    const { step } = await stage.sceneTwins(
      both(
        using(() => new THREE.MeshLambertMaterial()),
        lit,
        walled(),
        ({ scene }) => {
          scene.getObjectByProperty('isDirectionalLight', true).position.set(-20, 0, 12);
        },
      ),
      OCCLUSION,
    );
    const { culled } = await step();
    const cubes = culled.draws.filter(({ vertices, pass }) => vertices === 36 && !pass.includes('occlusion'));
    const [forCamera, forShadow] = cubes.map(({ instances }) => instances).sort((a, b) => a - b);
    expect(forCamera).toBe(10);
    expect(forShadow).toBeGreaterThan(25);
  });
});

describe('nothing is lost behind a wall that', () => {
  const holes = TSL.uv().mul(20).fract().x.lessThan(0.5);
  test.each([
    ['is transparent', walled({ transparent: true, opacity: 0.5 })],
    ['has holes', walled({ maskNode: holes })],
    ['writes no depth', walled({ depthWrite: false }, -1)],
    ['writes no colour, and comes later', walled({ colorWrite: false }, 1)],
    ['writes a depth of its own', walled({ depthNode: TSL.float(0.99999) })],
    ['the instances ignore', both(walled({}, -1), patched({ depthTest: false }))],
    ['the instances show through', both(walled({}, -1), patched({ depthFunc: THREE.GreaterDepth }))],
    [
      'the instances are biased through',
      both(walled({}, -1), patched({ polygonOffset: true, polygonOffsetUnits: -1e6 })),
    ],
    [
      'a later draw punches through',
      both(walled({}, -2), overlay({ depthFunc: THREE.AlwaysDepth, depthNode: TSL.float(1) }, -1)),
    ],
    ['a blended pane keeps from being drawn', both(walled({}, 2), overlay({ blending: THREE.AdditiveBlending }, 1))],
    ['shows a copy of the picture so far', walled({ colorNode: TSL.viewportSharedTexture() }, 1)],
  ])('%s', async (_, customise) => {
    const { step } = await stage.sceneTwins(customise, OCCLUSION);
    expect(cubesIn(await step())).toBe(25);
  });
});

test('instances hide one another along a walk with cuts, and equal depths keep their winner', async () => {
  const town = (world) => {
    const random = createRandom(3);
    const colorNode = TSL.vec3(TSL.hash(TSL.instanceIndex), TSL.hash(TSL.instanceIndex.add(999)), 0.5);
    const { mesh } = field(using(() => new THREE.MeshBasicNodeMaterial({ colorNode })));
    for (let id = 0; id < mesh.count; id += 2) {
      const house = at(3 * (id % 20) - 30, 0, 6 * Math.floor(id / 20) - 60).scale(
        new THREE.Vector3(4, random.between(6, 12), 4),
      );
      mesh.setMatrixAt(id, house);
      mesh.setMatrixAt(id + 1, house);
    }
    world.parent.clear().add(mesh);
  };
  const { step } = await stage.sceneTwins(town, OCCLUSION);
  const random = createRandom(4);
  for (let cut = 0; cut < 4; cut++) {
    const [x, z, angle] = [6 * random.below(8) - 27, 6 * random.below(10) - 3, random.between(-1, 1)];
    let drawn;
    for (let frame = 0; frame < 3; frame++) {
      drawn = cubesIn(
        await step(({ camera }) => {
          camera.position.set(x, 1, z);
          camera.rotation.y = angle + 0.05 * frame;
        }),
      );
    }
    expect(drawn).toBeLessThan(60);
  }
});

test('a hidden fragment that writes to a buffer is still drawn', async () => {
  const { step } = await stage.sceneTwins(
    both(walled({}, 1), (world) => {
      const touched = TSL.instancedArray(400, 'uint').toAtomic();
      world.mesh.material = new THREE.MeshBasicNodeMaterial();
      world.mesh.material.colorNode = TSL.Fn(() => {
        TSL.atomicAdd(touched.element(TSL.instanceIndex), 1);
        return TSL.vec3(1, 0, 0);
      })();
    }),
    OCCLUSION,
  );
  expect(cubesIn(await step())).toBe(25);
});

test('an occluder has an invariant position both for its depth and for its colour', async () => {
  const codes = new Map();
  const { culled } = await (await createTestStage()).sceneTwins(walled(), OCCLUSION);
  // three.js reuses its descriptors, so each is read at once.
  function noteCode(name, codeIn) {
    const make = GPUDevice.prototype[name];
    vi.spyOn(GPUDevice.prototype, name).mockImplementation(function (descriptor) {
      const made = make.call(this, descriptor);
      codes.set(made, codeIn(descriptor));
      return made;
    });
  }
  noteCode('createShaderModule', ({ code }) => code);
  noteCode('createRenderPipeline', ({ vertex }) => codes.get(vertex.module));
  const used = vi.spyOn(GPURenderPassEncoder.prototype, 'setPipeline');
  onTestFinished(() => vi.restoreAllMocks());
  culled.renderer.setRenderTarget(new THREE.RenderTarget(64, 64));
  culled.draw();
  expect(used.mock.calls.map(([pipeline]) => codes.get(pipeline).includes('@invariant'))).toEqual(Array(4).fill(true));
});

test('countDrawn counts the wall, and leaves out what is hidden and the depth-only pass', async () => {
  const { step, culling } = await stage.sceneTwins(walled(), OCCLUSION);
  expect([await culling.countDrawn(step), await culling.countDrawn(() => step(placing(0, 0, 0, 5)))]).toEqual([11, 12]);
});
