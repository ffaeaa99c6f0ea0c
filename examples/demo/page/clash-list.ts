import type { ClashKind } from 'webgpu-broadphase';
import type { ListedClash } from '../scenes/scene.js';
import { element, find } from './elements.js';

/** More rows than this at once would stall the page. */
const ROWS_AT_ONCE = 200;

/** The faults come first. */
const HEADINGS: Record<ClashKind, string> = {
  crossing: 'Crossing',
  inside: 'Inside',
  duplicate: 'Duplicate',
  near: 'Near',
  touching: 'Touching',
};

function noteOn({ distance, isUndecided }: ListedClash): string {
  if (isUndecided) return 'undecided';
  return distance === 0 ? '' : `${Number(Math.abs(distance).toPrecision(2))} ${distance < 0 ? 'deep' : 'apart'}`;
}

/** Lists clashes by kind, deepest first. Pressing one chooses it, and pressing it again lets it go. */
export function showClashes(clashes: ListedClash[], onChoice: (clash: number | undefined) => void): void {
  const [groups, more] = [find('#kinds'), find('#more')];
  const kinds = Object.keys(HEADINGS);
  const rankOf = (clash: number) => kinds.indexOf(clashes[clash].kind);
  const order = [...clashes.keys()].sort((a, b) => rankOf(a) - rankOf(b) || clashes[a].distance - clashes[b].distance);
  const lists = new Map<ClashKind, HTMLElement>();
  let chosen: HTMLElement | undefined;
  let listed = 0;

  function listOf(kind: ClashKind): HTMLElement {
    const list = lists.get(kind) ?? element('ol');
    if (!lists.has(kind))
      groups.append(element('h3', `${HEADINGS[kind]}: ${clashes.filter((clash) => clash.kind === kind).length}`), list);
    lists.set(kind, list);
    return list;
  }

  function row(clash: number): HTMLElement {
    const [first, second] = clashes[clash].names;
    const button = element('button', element('bdi', first), ' × ', element('bdi', second));
    button.dataset.note = noteOn(clashes[clash]);
    button.ariaPressed = 'false';
    button.addEventListener('click', () => {
      if (chosen) chosen.ariaPressed = 'false';
      chosen = chosen === button ? undefined : button;
      if (chosen) chosen.ariaPressed = 'true';
      onChoice(chosen && clash);
    });
    return element('li', button);
  }

  function listMore(): void {
    for (const clash of order.slice(listed, listed + ROWS_AT_ONCE)) listOf(clashes[clash].kind).append(row(clash));
    listed += ROWS_AT_ONCE;
    more.hidden = listed >= clashes.length;
  }

  find('#clashes h2').textContent = clashes.length ? 'Choose a clash to see it' : 'No parts clash';
  groups.replaceChildren();
  find('#clashes .list').scrollTop = 0;
  more.onclick = listMore;
  listMore();
}
