// The page's text. Names from files go in as text, never as markup.
const element = (selector: string) => document.querySelector(selector) as HTMLElement;

export const canvas = element('canvas') as HTMLCanvasElement;

/** Shows progress or an error over the picture. An empty text clears it. */
export function say(text: string, isError = false): void {
  Object.assign(element('#message'), { textContent: text, className: isError ? 'error' : '' });
}

export function showAdapter({ name, software }: { name: string; software: boolean }): void {
  element('#adapter').textContent = software ? `${name}. This is a software adapter, far slower than a GPU.` : name;
}

export function showFigures(figures: Record<string, string | number>): void {
  const cell = (tag: string, value: string | number) =>
    Object.assign(document.createElement(tag), { textContent: value.toLocaleString('en') });
  element('#figures').replaceChildren(
    ...Object.entries(figures).flatMap(([name, value]) => [cell('dt', name), cell('dd', value)]),
  );
}

export function onFiles(use: (files: File[]) => void): () => void {
  addEventListener('dragover', (event) => event.preventDefault());
  addEventListener('drop', (event) => {
    event.preventDefault();
    if (event.dataTransfer?.files.length) use([...event.dataTransfer.files]);
  });
  const chooser = Object.assign(document.createElement('input'), { type: 'file', multiple: true });
  chooser.addEventListener('change', () => use([...(chooser.files ?? [])]));
  return () => chooser.click();
}

/** Returns the angles that dragging on the canvas has added up. */
export function trackDragging(): { yaw: number; pitch: number } {
  const angles = { yaw: 0, pitch: 0 };
  canvas.addEventListener('pointermove', ({ buttons, movementX, movementY }) => {
    if (!buttons) return;
    angles.yaw -= movementX / 200;
    angles.pitch = Math.max(-1.8, Math.min(angles.pitch + movementY / 200, 0.9));
  });
  return angles;
}

/** Returns where the pointer is in the camera's half of the canvas, in clip space, while it is there. */
export function trackPointer(): { place?: number[] } {
  const pointer: { place?: number[] } = {};
  canvas.addEventListener('pointermove', ({ offsetX, offsetY }) => {
    const x = (4 * offsetX) / canvas.clientWidth - 1;
    pointer.place = x <= 1 ? [x, 1 - (2 * offsetY) / canvas.clientHeight] : undefined;
  });
  canvas.addEventListener('pointerleave', () => {
    pointer.place = undefined;
  });
  return pointer;
}
