// Chooses the mesh that three.js draws for a group, and finds how the shaders of that draw can draw them all.
import type { RenderObject, Shaders } from '../internals/backend.js';
import type { Batcher } from './batcher.js';
import type { Group } from './groups.js';
import type { ItemPass } from './item-pass.js';
import { type Family, obstacleInMaterial } from './looks.js';
import { LEFT } from './reasons.js';
import { rowPlanOf } from './uniforms.js';

/** `'mixed'` is for a group whose materials turn out to be of several families. */
type Outcome = 'planned' | 'skipped' | 'mixed' | { reason: string };

/** Draws that have led before, and the families that each set of shaders has drawn. */
const knownDraws = /* @__PURE__ */ new WeakSet<RenderObject>();
const knownShaders = /* @__PURE__ */ new WeakMap<Shaders, WeakSet<Family>>();

/** three.js has bindings for one that has led before. Of the others, the farthest is likely to stay in view longest. */
function chooseLeader({ members, items }: Group): number {
  const former = members.findIndex(({ hasLed }) => hasLed);
  return former >= 0 ? former : items.reduce((best, { z }, k) => (z > items[best].z ? k : best), 0);
}

/** A new draw takes its material as it is now. New shaders mean that all of the group's draws would have been new. */
function isStillFamily({ looks, culler: { frame } }: Batcher, draw: RenderObject, { members, leader }: Group): boolean {
  if (knownDraws.has(draw)) return true;
  knownDraws.add(draw);
  const family = members[leader].look.family as Family;
  const families = knownShaders.get(draw.getNodeBuilderState()) ?? new WeakSet();
  if (!families.has(family)) family.builtFrame = frame;
  knownShaders.set(draw.getNodeBuilderState(), families.add(family));
  for (const { look } of family.builtFrame === frame ? members : [members[leader]]) looks.confirm(look, frame);
  return members.every(({ look }) => look.family === members[leader].look.family);
}

export function planGroup(batcher: Batcher, pass: ItemPass, group: Group): Outcome {
  group.leader = chooseLeader(group);
  const [item, member] = [group.items[group.leader], group.members[group.leader]];
  const { look, shape } = member;

  function examine(draw: RenderObject): Outcome {
    if (!isStillFamily(batcher, draw, group)) return 'mixed';
    const withMaterial = (look.family as Family).isShared && draw.material === item.material;
    const plan = obstacleInMaterial(draw.material) ?? rowPlanOf(draw, withMaterial);
    if (typeof plan === 'string') return { reason: plan };

    draw.getAttributes();
    group.columns = draw.getVertexBuffers().map((buffer) => shape.columns.indexOf(buffer));
    if (group.columns.includes(-1)) return { reason: LEFT.perObject };
    if (group.columns.length >= batcher.culler.device.limits.maxVertexBuffers) return { reason: LEFT.noRoom };
    group.plan = plan;
    return 'planned';
  }

  const outcome = pass.rehearse(item, examine) ?? 'skipped';
  member.hasLed ||= outcome === 'planned';
  return outcome;
}
