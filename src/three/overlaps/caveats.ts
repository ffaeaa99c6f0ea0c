// Says so when an object cannot be bounded as it is drawn.
import { Line2NodeMaterial, Material, type Mesh, type Object3D, PointsNodeMaterial } from 'three/webgpu';
import { moversIn, moversInContext } from '../movers.js';
import { isWideLine } from '../objects.js';

/** Takes what was done with an object, why, and the remedy. */
export type Report = (caveat: string) => void;

const MAX_NAMED = 10;
const warned = /* @__PURE__ */ new WeakMap<Object3D, Set<string>>();

/** A caveat if a material may draw an object's vertices somewhere else. */
export function materialCaveat(object: Mesh, material: Material): string | undefined {
  const mover = moverOf(object, material);
  if (!mover) return undefined;
  return `bounded as if its material's ${mover} moved nothing, since only a shader knows where it goes. Put the positions in the geometry or in instance matrices, or allow for the movement with margin.`;
}

function moverOf(object: Mesh, material: Material): string | undefined {
  const isLine = isWideLine(object);
  if ('isShaderMaterial' in material && !isLine) return 'vertexShader';
  if (material.onBeforeCompile !== Material.prototype.onBeforeCompile) return 'onBeforeCompile';
  if (material.type === 'SpriteMaterial') return 'turn to the camera';
  if (moversInContext(material).length > 0) return 'contextNode';
  const understood = 'isPoints' in object ? PointsNodeMaterial : isLine ? Line2NodeMaterial : undefined;
  return moversIn(material, understood)[0]?.name;
}

/** Gathers caveats, to give one warning for each with the objects' names. No object gets the same one twice. */
export function createCaveats() {
  const objectsByCaveat = new Map<string, Object3D[]>();
  return {
    reporterFor:
      (object: Object3D): Report =>
      (caveat) => {
        const given = warned.get(object) ?? new Set();
        if (given.has(caveat)) return;
        warned.set(object, given.add(caveat));
        const objects = objectsByCaveat.get(caveat) ?? [];
        objects.push(object);
        objectsByCaveat.set(caveat, objects);
      },
    warn(): void {
      for (const [caveat, objects] of objectsByCaveat) {
        const names = objects.slice(0, MAX_NAMED).map(describeObject).join(', ');
        const more = objects.length > MAX_NAMED ? ` and ${objects.length - MAX_NAMED} more` : '';
        console.warn(`collectParts: ${names}${more} ${objects.length > 1 ? 'are each' : 'is'} ${caveat}`);
      }
    },
  };
}

/** What a message calls an object. */
export function describeObject({ type, name, id }: Object3D): string {
  return name ? `${type} ${JSON.stringify(name)}` : `the ${type} with id ${id}`;
}
