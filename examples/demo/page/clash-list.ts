import { element, find } from './elements.js';

/** More rows than this at once would stall the page. */
const ROWS_AT_ONCE = 200;

/** Lists clashes by their parts' names. Pressing one chooses it, and pressing it again lets it go. */
export function showClashes(clashes: string[][], onChoice: (clash: number | undefined) => void): void {
  const [list, more] = [find('#clashes ol'), find('#more')];
  let chosen: HTMLElement | undefined;

  function row([first, second]: string[], clash: number): HTMLElement {
    const button = element('button', element('bdi', first), ' × ', element('bdi', second));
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
    const listed = list.children.length;
    list.append(...clashes.slice(listed, listed + ROWS_AT_ONCE).map((names, k) => row(names, listed + k)));
    more.hidden = list.children.length === clashes.length;
  }

  find('#clashes h2').textContent = clashes.length ? 'Choose a clash to see it' : 'No parts clash';
  list.replaceChildren();
  find('#clashes .list').scrollTop = 0;
  more.onclick = listMore;
  listMore();
}
