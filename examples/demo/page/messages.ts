// Progress and errors. Both have places of their own, so they cover nothing.
import { find } from './elements.js';

/** `share` runs from 0 to 1. */
export function showProgress(text: string, share: number): void {
  find('#progress span').textContent = text;
  find<HTMLProgressElement>('#progress progress').value = share;
}

export function showError(text: string): void {
  find('#error p').textContent = text;
  find('#error').hidden = false;
}

export function dismissError(): void {
  find('#error').hidden = true;
}

/** Leaves only the title, the reason and a picture. */
export function showWithoutWebGpu(): void {
  find<HTMLImageElement>('#no-webgpu img').src = new URL('../../../docs/demo.png', import.meta.url).href;
  showState('unsupported');
}

/** The style sheet shows what belongs to each state. */
export function showState(state: 'loading' | 'drawing' | 'still' | 'unsupported'): void {
  if (document.body.dataset.state !== state) document.body.dataset.state = state;
}

export function listenForDismissal(): void {
  find('#error button').addEventListener('click', dismissError);
  addEventListener('keydown', ({ key }) => key === 'Escape' && dismissError());
}
