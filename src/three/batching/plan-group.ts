// Chooses the mesh that three.js draws for a group, and finds how the shaders of that draw can draw them all.
import type { RenderObject, Shaders } from '../internals/backend.js';
import type { Batcher } from './batcher.js';
import type { Group } from './groups.js';
import type { ItemPass } from './item-pass.js';
import { type Family, obstacleInMaterial } from './looks.js';
import type { Member } from './members.js';
import { LEFT } from './reasons.js';
import { findDiffering, type RowPlan, rowPlanOf } from './uniforms.js';

/** `cutBy` is for a group whose members cannot all share these shaders. */
type Outcome = 'planned' | 'skipped' | { reason: string } | { cutBy(member: Member): unknown };

/** Draws that have led before, and the families that each set of shaders has drawn. */
const knownDraws = /* @__PURE__ */ new WeakSet<RenderObject>();
const knownShaders = /* @__PURE__ */ new WeakMap<Shaders, WeakSet<Family>>();

/** three.js has bindings for one that has led before. Of the others, the farthest is likely to stay in view longest. */
function chooseLeader({ members, items }: Group): number {
  const former = members.findIndex(({ hasLed }) => hasLed);
  return former >= 0 ? former : items.reduce((best, { z }, k) => (z > items[best].z ? k : best), 0);
}

/** All of a family's numbers go in the row if they fit, so that no edit needs another pipeline. */
function planWithNumbers(draw: RenderObject, { items }: Group, family: Family): RowPlan | string {
  const full = rowPlanOf(draw, 'all');
  if (typeof full === 'string' || full.hasRoom) return full;
  const materials = new Set(items.map(({ material }) => material));
  if (materials.size === 1) return rowPlanOf(draw, 'none');
  findDiffering(full, materials, family.differing);
  return rowPlanOf(draw, family.differing);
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
  const hasOtherMaterials = () => group.items.some(({ material }) => material !== item.material);

  function examine(draw: RenderObject): Outcome {
    if (!isStillFamily(batcher, draw, group)) return { cutBy: ({ look }) => look.family };
    const family = look.family as Family;
    const takesNumbers = family.isShared && draw.material === item.material;
    const plan =
      obstacleInMaterial(draw.material) ??
      (takesNumbers ? planWithNumbers(draw, group, family) : rowPlanOf(draw, 'none'));
    if (typeof plan === 'string') return { reason: plan };
    if (!plan.hasRoom)
      return takesNumbers && hasOtherMaterials() ? { cutBy: ({ look }) => look } : { reason: LEFT.noRoom };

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
