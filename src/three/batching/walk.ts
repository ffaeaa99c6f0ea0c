// Lists the plainest objects of a scene just as three.js's own walk would, in half the time, and leaves it all others.
// With few draws left, that walk is most of a frame.
import { type Camera, Group, Mesh, Object3D, Scene } from 'three/webgpu';
import type { DrawingPipeline, RenderItem } from '../internals/backend.js';
import type { Intake } from './intake.js';

type Project = DrawingPipeline['project'];
type Clipping = RenderItem['clippingContext'];

export class Walk {
  /** Each plane's normal and constant. */
  private readonly planes = new Float64Array(24);
  private readonly toClip: number[];
  private readonly layers: number;

  /** `project` is three.js's, which hands each child back. */
  constructor(
    private readonly pipeline: DrawingPipeline,
    private readonly project: Project,
    private readonly camera: Camera,
    private readonly intake: Intake,
  ) {
    for (const [k, { normal, constant }] of pipeline._frustum.planes.entries())
      this.planes.set([normal.x, normal.y, normal.z, constant], 4 * k);
    this.toClip = pipeline._projScreenMatrix.elements;
    this.layers = camera.layers.mask;
  }

  visit(object: Object3D, groupOrder: number, clipping: Clipping): void {
    if (object.visible === false) return;
    const type = object.constructor;
    let order = groupOrder;
    if (type === Mesh && isPlain(object as Mesh)) {
      if (object.layers.mask & this.layers) this.list(object as Mesh, order, clipping);
    } else if (type === Group) {
      if (object.layers.mask & this.layers) order = object.renderOrder;
    } else if (type !== Object3D && type !== Scene) {
      this.project.call(this.pipeline, object, this.camera, order, this.intake.list, clipping);
      return;
    }
    const { children } = object;
    for (let k = 0; k < children.length; k++) this.visit(children[k], order, clipping);
  }

  /** The arithmetic is three.js's, step for step, so that the same meshes are in view and in the same order. */
  private list(mesh: Mesh, groupOrder: number, clipping: Clipping): void {
    const { planes, toClip, intake } = this;
    const { geometry } = mesh;
    const material = mesh.material as RenderItem['material'];
    const { center, radius } = geometry.boundingSphere as NonNullable<typeof geometry.boundingSphere>;
    const m = mesh.matrixWorld.elements;
    const w = m[3] * center.x + m[7] * center.y + m[11] * center.z + m[15];
    const x = m[0] * center.x + m[4] * center.y + m[8] * center.z + m[12];
    const y = m[1] * center.x + m[5] * center.y + m[9] * center.z + m[13];
    const z = m[2] * center.x + m[6] * center.y + m[10] * center.z + m[14];
    if (mesh.frustumCulled) {
      const stretch = Math.max(
        m[0] * m[0] + m[1] * m[1] + m[2] * m[2],
        m[4] * m[4] + m[5] * m[5] + m[6] * m[6],
        m[8] * m[8] + m[9] * m[9] + m[10] * m[10],
      );
      const least = -(radius * Math.sqrt(stretch));
      const scale = 1 / w;
      for (let at = 0; at < 24; at += 4)
        if (
          planes[at] * (x * scale) + planes[at + 1] * (y * scale) + planes[at + 2] * (z * scale) + planes[at + 3] <
          least
        )
          return;
    }
    if (!material.visible) return;
    const depth = toClip[2] * x + toClip[6] * y + toClip[10] * z + toClip[14] * w;
    intake.list.push(mesh, geometry, material, groupOrder, depth, null, clipping);
    if (intake.isEager) intake.takeNew();
  }
}

function isPlain(mesh: Mesh): boolean {
  const { geometry } = mesh;
  return (
    mesh.count === 1 &&
    mesh.intersectsFrustum === Mesh.prototype.intersectsFrustum &&
    (mesh as { boundingSphere?: unknown }).boundingSphere === undefined &&
    geometry.boundingSphere !== null &&
    !(geometry as { isInstancedBufferGeometry?: boolean }).isInstancedBufferGeometry &&
    !Array.isArray(mesh.material)
  );
}
