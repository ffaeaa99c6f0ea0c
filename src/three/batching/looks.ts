// Follows materials. Stock ones that differ only in numbers which their shader takes as uniforms are one family.
import * as THREE from 'three/webgpu';
import type { Batch } from '../../engines/batches/batch.js';
import { LEFT } from './reasons.js';

type Material = THREE.Material;

/** Materials whose meshes can share a batch. */
export interface Family {
  id: number;
  /** If not, it is one material's alone, and a batch needs no numbers of that. */
  isShared: boolean;
  /** The last frame in which three.js built shaders for it. */
  builtFrame: number;
  /** Negative once it is forgotten. */
  lastFrame: number;
}

const STOCK = /* @__PURE__ */ (() =>
  new Set<unknown>([
    THREE.MeshBasicMaterial,
    THREE.MeshLambertMaterial,
    THREE.MeshPhongMaterial,
    THREE.MeshStandardMaterial,
    THREE.MeshPhysicalMaterial,
    THREE.MeshToonMaterial,
    THREE.MeshNormalMaterial,
    THREE.MeshMatcapMaterial,
    THREE.MeshBasicNodeMaterial,
    THREE.MeshLambertNodeMaterial,
    THREE.MeshPhongNodeMaterial,
    THREE.MeshStandardNodeMaterial,
    THREE.MeshPhysicalNodeMaterial,
    THREE.MeshToonNodeMaterial,
    THREE.MeshNormalNodeMaterial,
    THREE.MeshMatcapNodeMaterial,
  ]))();

/** Properties that are not for the GPU, and numbers that never change a shader or a pipeline. */
const FREE =
  /^(id|uuid|name|version|visible|opacity|metalness|shininess|reflectivity|refractionRatio|ior|thickness|attenuationDistance|anisotropyRotation|(clearcoatR|sheenR|r)oughness|iridescence[A-Z]\w+|\w+(Intensity|Scale|Bias))$/;

type Pin = (material: Material) => unknown;
const pinOf = (path: string): Pin => {
  const [name, inner] = path.split('.');
  return inner ? (material) => Reflect.get(material, name)?.[inner] : (material) => Reflect.get(material, name);
};

/** With each of these features, some numbers reach the shader by other ways than a reference to the material. */
const INDIRECT_NUMBERS = {
  envMap: ['envMapIntensity', 'refractionRatio', ...['x', 'y', 'z', 'order'].map((key) => `envMapRotation.${key}`)],
  displacementMap: ['displacementScale', 'displacementBias'],
  anisotropy: ['anisotropy', 'anisotropyRotation'],
};

/** Whether the picture is the same in whatever order such opaque surfaces are drawn, unless their depths are equal. */
export function isOrderFree(material: Material): boolean {
  const { depthFunc, blending } = material;
  return (
    material.depthTest &&
    material.depthWrite &&
    material.colorWrite &&
    !material.stencilWrite &&
    (depthFunc === THREE.LessEqualDepth || depthFunc === THREE.LessDepth) &&
    (blending === THREE.NormalBlending || blending === THREE.NoBlending)
  );
}

export function obstacleInMaterial(material: Material): string | null {
  if (material.transparent) return LEFT.transparent;
  if (!isOrderFree(material)) return LEFT.ordered;
  return (material as THREE.MeshBasicMaterial).wireframe ? LEFT.wireframe : null;
}

/** What three.js makes a stock material's shaders from, and the values that a family must have in common. Null for any other. */
function signatureOf(material: Material): { key: string; pins: Pin[] } | null {
  if (!STOCK.has(material.constructor)) return null;
  let key = `${material.type} ${material.alphaTest}`;
  const pins: Pin[] = [];
  for (const name of Object.keys(material)) {
    const value = Reflect.get(material, name);
    if (value?.isNode || typeof value === 'function') return null;
    if (value?.isTexture) {
      key += ` ${name}=${value.id}`;
      pins.push(pinOf(name));
    } else if (typeof value !== 'object' && !isFree(name)) {
      // A number behind an accessor, such as the clearcoat, turns a feature on.
      key += ` ${name[0] === '_' ? value > 0 : value}`;
    }
  }
  for (const [feature, paths] of Object.entries(INDIRECT_NUMBERS)) {
    for (const pin of Reflect.get(material, feature) ? paths.map(pinOf) : []) {
      key += ` ${pin(material)}`;
      pins.push(pin);
    }
  }
  return { key, pins };
}

const freeNames = /* @__PURE__ */ new Map<string, boolean>();

function isFree(name: string): boolean {
  if (!freeNames.has(name)) freeNames.set(name, FREE.test(name));
  return freeNames.get(name) as boolean;
}

/** three.js builds a material's shaders anew once it has been disposed of, as for `needsUpdate`. */
const disposals = /* @__PURE__ */ new WeakMap<Material, number>();
const countDisposal = ({ target }: { target: Material }) =>
  void disposals.set(target, (disposals.get(target) ?? 0) + 1);
const versionOf = (material: Material) => material.version + (disposals.get(material) ?? 0);

/** What is known of one material. */
export class Look {
  family: Family | null = null;
  obstacle: string | null = null;
  /** The check at which that was last looked at. */
  check = -1;
  /** Whether its shader needs the draws before it, and the version of the material that this was found for. */
  readsEarlier = false;
  readsEarlierVersion = -1;
  /** The batch that last got its numbers, and where they start there. */
  batch: Batch | null = null;
  numbersAt = 0;

  /** Undefined unless it is a stock material. */
  key: string | undefined;
  keyFrame = -1;
  private pins: Pin[] = [];
  private pinned: unknown[] = [];
  // What three.js reads in each frame, with no need for `needsUpdate`. These are named, since a loop takes ten times as long.
  private version = -1;
  private side = 0;
  private shadowSide: number | null = null;
  private depthFunc = 0;
  private alphaTest = 0;
  private alphaToCoverage = false;
  private allowOverride = true;
  private polygonOffset = false;
  private offsetFactor = 0;
  private offsetUnits = 0;

  constructor(readonly material: Material) {
    material.addEventListener('dispose', countDisposal);
  }

  /** Whether nothing has changed that would move it to another family. */
  isUnchanged(): boolean {
    const { material, pins, pinned } = this;
    if (this.version !== versionOf(material)) return false;
    if (this.key === undefined) return true;
    for (let k = 0; k < pins.length; k++) if (pins[k](material) !== pinned[k]) return false;
    return (
      this.side === material.side &&
      this.shadowSide === material.shadowSide &&
      this.depthFunc === material.depthFunc &&
      this.alphaTest === material.alphaTest &&
      this.alphaToCoverage === material.alphaToCoverage &&
      this.allowOverride === material.allowOverride &&
      this.polygonOffset === material.polygonOffset &&
      this.offsetFactor === material.polygonOffsetFactor &&
      this.offsetUnits === material.polygonOffsetUnits
    );
  }

  reread(): void {
    const { material } = this;
    const signature = signatureOf(material);
    this.key = signature?.key;
    this.pins = signature?.pins ?? [];
    this.pinned = this.pins.map((pin) => pin(material));
    this.version = versionOf(material);
    this.side = material.side;
    this.shadowSide = material.shadowSide;
    this.depthFunc = material.depthFunc;
    this.alphaTest = material.alphaTest;
    this.alphaToCoverage = material.alphaToCoverage;
    this.allowOverride = material.allowOverride;
    this.polygonOffset = material.polygonOffset;
    this.offsetFactor = material.polygonOffsetFactor;
    this.offsetUnits = material.polygonOffsetUnits;
  }
}

export class Looks {
  private readonly looks = new WeakMap<Material, Look>();
  private readonly families = new Map<string, Family>();
  private familyCount = 0;

  of(material: Material): Look {
    let look = this.looks.get(material);
    if (!look) {
      look = new Look(material);
      this.looks.set(material, look);
    }
    return look;
  }

  /** Sets a look's obstacle and family, once for each `check`. */
  update(look: Look, check: number, frame: number): void {
    if (look.check === check) return;
    look.check = check;
    look.obstacle = obstacleInMaterial(look.material);
    if (look.obstacle) return;
    const { family } = look;
    if (!family || family.lastFrame < 0 || look.keyFrame < family.builtFrame || !look.isUnchanged())
      this.sort(look, frame);
    (look.family as Family).lastFrame = frame;
  }

  /** For when three.js builds shaders, which is when it sees an edit that came with no `needsUpdate`. */
  confirm(look: Look, frame: number): void {
    if (look.keyFrame < frame) this.sort(look, frame);
  }

  private sort(look: Look, frame: number): void {
    look.reread();
    look.keyFrame = frame;
    const { key, family } = look;
    if (key !== undefined && !this.families.has(key)) this.families.set(key, this.createFamily(true));
    const shared = key === undefined ? undefined : this.families.get(key);
    if (shared) look.family = shared;
    else if (!family || family.isShared) look.family = this.createFamily(false);
  }

  forgetBefore(frame: number): void {
    for (const [key, family] of this.families) {
      if (family.lastFrame >= frame) continue;
      family.lastFrame = -1;
      this.families.delete(key);
    }
  }

  private createFamily(isShared: boolean): Family {
    return { id: this.familyCount++, isShared, builtFrame: -1, lastFrame: 0 };
  }
}
