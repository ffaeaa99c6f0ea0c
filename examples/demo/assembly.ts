// A small machine with three mistakes in it, to show until a file is opened.
import {
  BoxGeometry,
  type BufferGeometry,
  CatmullRomCurve3,
  CylinderGeometry,
  Group,
  Mesh,
  TorusGeometry,
  TubeGeometry,
  Vector3,
} from 'three/webgpu';
import type { Model } from '../models/model.js';

const AXIS_HEIGHT = 2.2;

const rod = (radius: number, length: number) => new CylinderGeometry(radius, radius, length, 20).rotateZ(Math.PI / 2);
const ring = (radius: number, thickness: number, arc?: number) =>
  new TorusGeometry(radius, thickness, 8, 24, arc).rotateY(Math.PI / 2);

/** The parts that belong together have a little play, which a clearance shows. */
export function createAssembly(): Model {
  const root = new Group();
  function add(name: string, geometry: BufferGeometry, x: number, y: number, z: number): void {
    const part = Object.assign(new Mesh(geometry), { name });
    part.position.set(x, y, z);
    root.add(part);
  }

  add('base plate', new BoxGeometry(10, 0.4, 5.4), 0, -0.2, 0);
  add('motor mount', new BoxGeometry(2.4, 0.96, 1.8), -3, 0.5, 0);
  add('motor', rod(1.2, 3), -3, AXIS_HEIGHT, 0);
  add('shaft', rod(0.22, 5.8), 1.42, AXIS_HEIGHT, 0);
  add('flywheel', ring(0.85, 0.58), 1.4, AXIS_HEIGHT, 0);
  add('guard', ring(1.9, 0.14, Math.PI), 1.4, AXIS_HEIGHT, 0);
  for (const [side, z] of Object.entries({ front: 1.9, rear: -1.9 })) {
    add(`${side} guard post`, new BoxGeometry(0.3, 2.16, 0.3), 1.4, 1.1, z);
  }
  for (const [end, x] of Object.entries({ inner: -0.5, outer: 3.5 })) {
    add(`${end} bearing`, ring(0.45, 0.2), x, AXIS_HEIGHT, 0);
    add(`${end} pedestal`, new BoxGeometry(0.5, 1.5, 1.1), x, 0.77, 0);
  }

  const bolt = new CylinderGeometry(0.25, 0.25, 0.3, 6);
  for (const k of [0, 1, 2, 3]) add(`bolt ${k + 1}`, bolt, k & 1 ? 4.5 : -4.5, 0.17, k & 2 ? 2.2 : -2.2);

  // The mistakes: a bolt is too near a pedestal, the box is too near a post, and the pipe cuts through the motor.
  add('bolt 5', bolt, 3.9, 0.17, 0.3);
  add('junction box', new BoxGeometry(1.3, 0.9, 0.8), 2.1, 0.47, 2);
  const bends = [
    [-2, 0.1, 2.1],
    [-2.2, 1.8, 1.7],
    [-2.8, 3.1, 0.7],
    [-3.4, 3.6, -1],
    [-3.6, 0.1, -2.1],
  ];
  const path = new CatmullRomCurve3(bends.map((bend) => new Vector3(...bend)));
  add('coolant pipe', new TubeGeometry(path, 32, 0.17, 8), 0, 0, 0);
  return { root };
}
