// Bodies that move, made from their angles and scales rather than from their matrices.
import { mat4d, quatd, vec3d } from 'wgpu-matrix';
import { holdsImage } from '../../verify/checks/volumes.js';
import { IDENTITY } from './shapes.js';

export const DEGREE = Math.PI / 180;
export const SHARES = Array.from({ length: 51 }, (_, k) => k / 50);

/** A body's matrix at each share of its way, as an engine would blend them. `stretches` are its scale and shear. */
export function motion({
  from = quatd.identity(),
  axis,
  angle,
  places = [
    [0, 0, 0],
    [0, 0, 0],
  ],
  stretches = [IDENTITY, IDENTITY],
}) {
  return (share) => {
    const turn = mat4d.multiply(mat4d.axisRotation(axis, share * angle), mat4d.fromQuat(from));
    const stretch = Array.from(stretches[0], (entry, k) => entry + share * (stretches[1][k] - entry));
    return mat4d.setTranslation(mat4d.multiply(turn, stretch), vec3d.lerp(...places, share));
  };
}

export function randomMotion(random) {
  const scale = () => random.vector(0.5, 2).map((part) => part * random.pick([1, 1, 1, 1e-3]));
  const signs = random.pick([
    [1, 1, 1],
    [1, 1, 1],
    [-1, 1, 1],
    [1, -1, -1],
    [1, 1, 0],
    [0, 1, 0],
  ]);
  const scaling = () => mat4d.scaling(vec3d.multiply(scale(), signs));
  const shearing = () => {
    const [a, b, c] = random.vector(-0.4, 0.4);
    return [1, a, b, 0, a, 1, c, 0, b, c, 1, 0, 0, 0, 0, 1];
  };
  const constant = mat4d.multiply(mat4d.identity().with(4, random.pick([0, 0.7])), scaling());
  const stretches = random.pick([
    [constant, constant],
    [scaling(), scaling()],
    [shearing(), shearing()],
    [mat4d.uniformScaling(random.pick([0, -1])), IDENTITY],
  ]);
  const start = random.vector(-9, 9);
  return motion({
    from: random.rotation(),
    axis: random.vector(-1, 1),
    angle: DEGREE * random.pick([0.01, 5, 11, 45, 179.9, 180, random.between(0, 180), random.between(0, 180)]),
    places: [start, random.pick([start, random.vector(-9, 9), random.vector(-99, 99)])],
    stretches,
  });
}

// The ends were rounded to float32, so only the poses between them are those of `at`.
export const holdsWay = (kind, swept, source, at) =>
  SHARES.slice(1, -1).every((share) => holdsImage(kind, swept, source, at(share)));
