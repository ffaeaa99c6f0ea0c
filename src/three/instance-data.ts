// Finds what a draw reads for each instance. Culling renumbers the instances, so it must pack all of that too.
import type { InstancedMesh } from 'three/webgpu';
import type { Attribute, Binding, RenderObject, Shaders } from './backend.js';

/** One use of the instance index. */
interface Use {
  /** The buffer that it indexes, if that is all that it does. */
  buffer?: string;
  /** Whether that buffer is read in other ways too. */
  isShared: boolean;
  /** Whether it finds the matrix of the frame before, for velocities. */
  isPrevious: boolean;
}

interface Survey {
  uses: Use[];
  places: Map<string, { group: number; binding: number }>;
}

const READS_OTHERS =
  'its shader also reads an instanced attribute as a storage buffer, which culling would reorder. Read from a copy of it.';

const surveys = /* @__PURE__ */ new WeakMap<Shaders, Survey>();

/** The buffers that a draw reads per instance. A string says why they cannot all be packed, with the remedy. */
export function perInstanceAttributes(draw: RenderObject, mesh: InstancedMesh): Attribute[] | string {
  const attributes = new Set<Attribute>(
    draw
      .getVertexBuffers()
      .filter((buffer) => 'isInstancedBufferAttribute' in buffer || 'isInstancedInterleavedBuffer' in buffer),
  );
  const lookedUp = new Set<Binding | undefined>();
  for (const use of surveyOf(draw).uses) {
    const binding = use.buffer ? bindingNamed(draw, use.buffer) : undefined;
    const attribute = binding?.attribute;
    if (attribute !== mesh.instanceMatrix && attribute !== mesh.instanceColor) return reasonFor(use, binding, mesh);
    if (use.isShared) return READS_OTHERS;
    attributes.add(attribute);
    lookedUp.add(binding);
  }
  const bindings = draw.getBindings().flatMap((group) => group.bindings);
  if (bindings.some((binding) => binding.attribute && attributes.has(binding.attribute) && !lookedUp.has(binding)))
    return READS_OTHERS;
  return [...attributes];
}

function reasonFor({ isPrevious }: Use, binding: Binding | undefined, mesh: InstancedMesh): string {
  if (Object.values(mesh.geometry.morphAttributes).some((targets) => targets?.length))
    return 'three.js looks up the weights of its morph targets by instance index. Blend them in positionNode from an InstancedBufferAttribute, and pass maxDisplacement.';
  if (binding?.buffer === mesh.instanceMatrix.array)
    return `its geometry has ${Object.keys(mesh.geometry.attributes).length} attributes, so three.js has run out of vertex buffers and keeps the matrices in a uniform array. Delete attributes that are not used, or give instanceMatrix room for more than 1,024 instances.`;
  if (isPrevious && binding?.attribute)
    return 'a velocity pass reads the last frame of its storage matrices by index. Make instanceMatrix a plain InstancedBufferAttribute.';
  return 'its shader reads the instance index, which culling would renumber. Put per-instance data in an InstancedBufferAttribute.';
}

/** The binding of a buffer that the vertex shader declares. */
export function bindingNamed(draw: RenderObject, name: string): Binding | undefined {
  const place = surveyOf(draw).places.get(name);
  return place && draw.getBindings()[place.group]?.bindings[place.binding];
}

function surveyOf(draw: RenderObject): Survey {
  const shaders = draw.getNodeBuilderState();
  const survey = surveys.get(shaders) ?? { uses: findUses(shaders), places: findPlaces(shaders) };
  surveys.set(shaders, survey);
  return survey;
}

// The fragment shader can get the index only from the vertex shader.
function findUses({ vertexShader, fragmentShader }: Shaders): Use[] {
  const uses = vertexShader.matchAll(/(positionPrevious = \( )?(?:(\w+)\.value\[ )?\binstanceIndex\b(?! : u32)( \])?/g);
  return [...uses].map(([, previous, name, closed]) => {
    const otherUse = new RegExp(String.raw`\b${name}\.value(?!\[ instanceIndex \])`);
    return {
      buffer: closed && name,
      isShared: Boolean(closed && name) && otherUse.test(vertexShader + fragmentShader),
      isPrevious: previous !== undefined,
    };
  });
}

function findPlaces({ vertexShader }: Shaders): Survey['places'] {
  const declarations = vertexShader.matchAll(
    /@binding\( (\d+) \) @group\( (\d+) \)\s+var<(?:uniform|storage, read)> (\w+) /g,
  );
  return new Map(
    [...declarations].map(([, binding, group, name]) => [name, { binding: Number(binding), group: Number(group) }]),
  );
}
