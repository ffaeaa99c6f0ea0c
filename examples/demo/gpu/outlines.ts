import { floatsPerVolume, type Kind } from 'webgpu-broadphase';

interface Outline {
  /** The WGSL type of an element of the volume buffer. */
  packed: string;
  /** A WGSL expression for one end of one of a volume's lines. */
  point: string;
  /** And one for its centre. */
  center: string;
  vertices: number;
}

/** A k-DOP gets a line for each two of its k faces. */
const slabs = (k: number): Outline => ({
  packed: `PackedDop${k}`,
  point: 'outlineSlabs(id, vertex)',
  center: 'centreOfSlabs(id)',
  vertices: k * k,
});

export const OUTLINES = {
  sphere: {
    packed: 'PackedSphere',
    point: 'outlineSphere(loadSphere(volumes[id]), vertex)',
    center: 'loadSphere(volumes[id]).centre',
    vertices: 144,
  },
  aabb: {
    packed: 'PackedAabb',
    point: 'outlineAabb(loadAabb(volumes[id]), vertex)',
    center: 'centreOfSlabs(id)',
    vertices: 24,
  },
  obb: {
    packed: 'PackedObb',
    point: 'outlineObb(loadObb(volumes[id]), vertex)',
    center: 'loadObb(volumes[id]).centre',
    vertices: 24,
  },
  dop14: slabs(14),
  dop18: slabs(18),
  dop26: slabs(26),
} satisfies Partial<Record<Kind, Outline>>;

export type DrawnKind = keyof typeof OUTLINES;

/** The declarations that fit draw.wgsl to a kind. */
export function outlineWgsl(kind: DrawnKind): string {
  const { packed, point, center } = OUTLINES[kind];
  return `
    alias DrawnVolume = ${packed};
    const DRAWN_WORDS = ${floatsPerVolume(kind)}u;
    fn outlinePoint(id: u32, vertex: u32) -> vec3f { return ${point}; }
    fn outlineCentre(id: u32) -> vec3f { return ${center}; }
  `;
}
