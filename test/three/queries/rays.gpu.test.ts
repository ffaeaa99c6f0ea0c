import { Line2 } from 'three/addons/lines/webgpu/Line2.js';
import * as THREE from 'three/webgpu';
import { describe, expect, test, vi } from 'vitest';
import { captureWarnings } from '../../helpers/warnings.js';
import { expectSameHits, queriesOf, raycast } from './oracles.js';
import { ball, group, randomPoints, randomRays, SCENES, sceneOf, sided } from './scenes.js';

const rays = randomRays(500);
const down = (x, y, z = 5) => new THREE.Ray(new THREE.Vector3(x, y, z), new THREE.Vector3(0, 0, -1));
const layersOf = (mask) => Object.assign(new THREE.Layers(), { mask });

async function expectAsRaycaster(scene, options) {
  const hits = await (await queriesOf(scene)).castRays(rays, options);
  expectSameHits(hits, raycast(scene, rays, options));
  return hits;
}

describe('rays get the answers of Raycaster', () => {
  test.each(Object.keys(SCENES))('%s', async (name) => {
    await expectAsRaycaster(sceneOf(name));
  });

  test.each([{ near: 3 }, { far: 6 }, { near: 4, far: 9 }, { layers: layersOf(2) }, { layers: layersOf(1 << 31) }])(
    'with %j',
    async (options) => {
      await expectAsRaycaster(sceneOf('layers and hidden objects'), options);
    },
  );

  test('with a Raycaster as the options, and the hardware tuning', async () => {
    const scene = sceneOf('layers and hidden objects');
    const settings = { near: 2, far: 11, layers: layersOf(3) };
    const queries = await queriesOf(scene, { tuning: 'hardware' });
    expectSameHits(
      await queries.castRays(rays, Object.assign(new THREE.Raycaster(), settings)),
      raycast(scene, rays, settings),
    );
  });

  test('more of them than the last call had room for', async () => {
    const scene = group(new THREE.Mesh(new THREE.BoxGeometry(5, 5, 5)));
    const queries = await queriesOf(scene);
    for (const many of [100, 9000, 50].map((count) => randomRays(count)))
      expectSameHits(await queries.castRays(many), raycast(scene, many));
  });

  test('in a scene with more parts than its tree had room for', async () => {
    const mesh = new THREE.InstancedMesh(new THREE.TetrahedronGeometry(0.3), sided(THREE.FrontSide), 3000);
    for (const [id, place] of randomPoints(3000).entries())
      mesh.setMatrixAt(id, new THREE.Matrix4().setPosition(place));
    const queries = await queriesOf(mesh);
    for (mesh.count of [500, 3000])
      expectSameHits(await queries.castRays(rays.slice(0, 100)), raycast(mesh, rays.slice(0, 100)));
  });
});

describe('what Raycaster never hits', () => {
  test('an instance that is scaled to nothing, a flattened mesh, and a triangle with no area', async () => {
    const hidden = new THREE.InstancedMesh(ball(), sided(THREE.DoubleSide), 1);
    hidden.setMatrixAt(0, new THREE.Matrix4().makeScale(0, 0, 0));
    const flat = new THREE.Mesh(ball(), sided(THREE.DoubleSide));
    flat.scale.z = 0;
    const inLine = new THREE.BufferGeometry().setFromPoints([-1, 0, 1].map((x) => new THREE.Vector3(x, 0, 1)));
    const floor = new THREE.Mesh(new THREE.PlaneGeometry(9, 9)).translateZ(-2);
    const queries = await queriesOf(group(hidden, flat, new THREE.Mesh(inLine, sided(THREE.DoubleSide)), floor));
    expect((await queries.castRays([down(0, 0)]))[0]).toMatchObject({ distance: 7 });
    // The flattened one is still drawn.
    expect((await queries.findNearest([new THREE.Vector3(0, 0, 2)]))[0].object).toBe(flat);
    expect((await queries.castRays([down(0.1, 0.2)]))[0].object).toBe(floor);
  });

  test('a vertex or a matrix that is not finite, an index past the end, and an empty geometry', async () => {
    const geometry = new THREE.PlaneGeometry(4, 1, 4, 1);
    geometry.attributes.position.setX(0, Number.NaN);
    geometry.index.setX(23, 60000);
    const [mesh, lost] = [new THREE.Mesh(geometry), new THREE.Mesh(geometry).translateZ(1)];
    lost.position.x = Number.NaN;
    const queries = await queriesOf(group(lost, mesh, new THREE.Mesh()));
    const hits = await queries.castRays([-2, -1, 0, 1].flatMap((x) => [down(x + 0.2, 0.3), down(x + 0.8, -0.3)]));
    expect(hits.map((hit) => hit?.object === mesh && hit.faceIndex)).toEqual([false, 1, 2, 3, 4, 5, 6, false]);
  });
});

test('a direction need not be a unit vector, and one of zero hits nothing', async () => {
  const queries = await queriesOf(new THREE.Mesh(new THREE.PlaneGeometry(), sided(THREE.DoubleSide)));
  const [long, still] = [down(0.1, 0.2), down(0.1, 0.2, 0)];
  long.direction.z = -20;
  still.direction.z = 0;
  expect((await queries.castRays([long, still])).map((hit) => hit?.distance)).toEqual([5, undefined]);
});

test('no ray slips between faces, at their edges or their corners', async () => {
  const queries = await queriesOf(new THREE.Mesh(new THREE.PlaneGeometry(8, 8, 8, 8)));
  const grid = Array.from({ length: 17 * 17 }, (_, k) => down((k % 17) / 2 - 4, Math.floor(k / 17) / 2 - 4));
  for (const [k, hit] of (await queries.castRays(grid)).entries()) {
    expect(hit.distance).toBe(5);
    expect(hit.uv.x).toBeCloseTo(grid[k].origin.x / 8 + 0.5, 12);
  }
});

test('a ray that is a hair from an edge gets the face on its own side', async () => {
  const mesh = new THREE.Mesh(new THREE.PlaneGeometry(8, 8, 8, 8)).rotateY(0.3);
  mesh.updateMatrixWorld();
  const close = randomPoints(200, undefined, 3).map(({ x, y }, k) => {
    const target = mesh.localToWorld(new THREE.Vector3(Math.round(x) + (k % 2 ? 1e-6 : -1e-6), y, 0));
    return down(y, x, 30).lookAt(target);
  });
  expectSameHits(await (await queriesOf(mesh)).castRays(close), raycast(mesh, close));
});

describe('what only its own raycast() can answer for', () => {
  const camera = new THREE.PerspectiveCamera();
  const cloud = () => new THREE.BufferGeometry().setFromPoints(randomPoints(12));
  const sprite = () => new THREE.Sprite().add(new THREE.Mesh(ball()).translateY(3)).translateX(2);

  test('lines, points and sprites are hit, with their thresholds', async () => {
    const scene = sceneOf('instances').add(new THREE.Line(cloud()), new THREE.Points(cloud()).translateY(1), sprite());
    scene.children.at(-1).scale.set(3, 3, 1);
    const params = { Line: { threshold: 0.05 }, Points: { threshold: 0.4 } };
    const hits = await expectAsRaycaster(scene, { camera, params });
    expect(new Set(hits.map((hit) => hit?.object.type))).toEqual(
      new Set(['Mesh', 'Line', 'Points', 'Sprite', undefined]),
    );
  });

  test('without a camera, sprites and wide lines are left out', async () => {
    const scene = group(sprite(), new Line2(), new Line2());
    scene.children[1].geometry.setPositions([-1, 0, 0, 1, 0, 0]);
    const queries = await queriesOf(scene);
    expect((await queries.castRays([down(2, 0), down(2.1, 3.1), down(0, 0)])).map((hit) => hit?.object.type)).toEqual([
      undefined,
      'Mesh',
      undefined,
    ]);
    expect((await queries.findNearest([new THREE.Vector3()]))[0].object.geometry.type).toBe('SphereGeometry');
  });

  test('a replaced one is obeyed, and may stop the search of its children', async () => {
    const scene = sceneOf('layers and hidden objects');
    scene.children[0].raycast = () => {};
    scene.children[2].raycast = ({ ray }) => ray.origin.x > 0;
    await expectAsRaycaster(scene);
  });

  test('an LOD chooses among levels that are on another layer', async () => {
    const scene = sceneOf('levels of detail');
    for (const lod of scene.children) lod.layers.set(1);
    await expectAsRaycaster(scene, { layers: layersOf(2) });
  });

  test('one warning names what is slow', async () => {
    const warnings = captureWarnings();
    const points = Object.assign(new THREE.Points(cloud()), { name: 'scan' });
    const queries = await queriesOf(points);
    await queries.castRays(rays);
    expect(warnings()).toEqual([]);
    let now = 0;
    const clock = vi.spyOn(performance, 'now').mockImplementation(() => 1000 * now++);
    const calls = [queries.castRays(rays), queries.castRays(rays)];
    clock.mockRestore();
    await Promise.all(calls);
    expect(warnings()).toEqual([expect.stringMatching(/on the CPU.*Points "scan".*another layer/)]);
  });
});
