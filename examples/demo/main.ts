import GUI from 'lil-gui';
import { frustumFromMatrix } from 'webgpu-broadphase';
import { camerasFor } from './cameras.js';
import { type Content, generatedContent, modelContent } from './content.js';
import { describeAdapter, requestDevice } from './device.js';
import { OUTLINES } from './outlines.js';
import { canvas, onFiles, say, showAdapter, showFigures, trackDragging, trackPointer } from './page.js';
import { rayThrough } from './picker.js';
import { createRenderer, type Renderer } from './renderer.js';
import { createScreen } from './screen.js';
import { createSimulation, type Fitting, type Simulation } from './simulation.js';

const COUNTS = [1000, 3000, 10_000, 30_000, 100_000, 300_000, 1_000_000];

async function start(): Promise<void> {
  say('Asking for a GPU…');
  const device = await requestDevice().catch(() => {
    throw new Error(
      'This browser has no WebGPU, or it is switched off. Try a current Chrome, Edge, Firefox or Safari, over HTTPS.',
    );
  });
  device.lost.then(({ message }) => say(`The GPU device was lost; reload the page. ${message}`, true));
  device.onuncapturederror = ({ error }) => say(error.message, true);
  const adapter = describeAdapter(device);
  showAdapter(adapter);
  const format = navigator.gpu.getPreferredCanvasFormat();
  const nextScreen = createScreen(device, canvas, format);
  const drag = trackDragging();
  const pointer = trackPointer();

  const count = adapter.software ? 1000 : matchMedia('(pointer: coarse)').matches ? 10_000 : 100_000;
  const settings = { kind: 'obb', method: 'tight', count, wireframes: true, paused: false };
  let shown: { simulation: Simulation; renderer: Renderer } | undefined;
  let requests = 0;

  /** The last scene keeps running until the new one is ready, and stays if that fails. */
  async function show(progress: string, load: () => Content | Promise<Content>): Promise<void> {
    const request = ++requests;
    const report = (text: string, isError = false) => request === requests && say(text, isError);
    try {
      report(progress);
      const content = await load();
      report('Compiling shaders…');
      const simulation = await createSimulation(device, content, settings as Fitting);
      const made = { simulation, renderer: await createRenderer(device, format, simulation) };
      const unwanted = request === requests ? shown : made;
      if (request === requests) shown = made;
      for (const part of Object.values(unwanted ?? {})) part.destroy();
      report('');
    } catch (error) {
      report((error as Error).message, true);
    }
  }

  const generate = () => show('Placing objects…', () => generatedContent(settings.count));
  const refit = () =>
    show('Fitting…', () =>
      shown?.simulation.content.matrices ? shown.simulation.content : generatedContent(settings.count),
    );
  const open = onFiles((files) => show(`Reading ${files[0].name}…`, () => modelContent(files)));
  const gui = new GUI({ title: 'Scene' });
  gui.add(settings, 'kind', Object.keys(OUTLINES)).onChange(refit);
  gui.add(settings, 'method', { tight: 'tight', covariance: 'pca' }).name('OBB fit').onChange(refit);
  gui
    .add(settings, 'count', Object.fromEntries(COUNTS.map((each) => [each.toLocaleString('en'), each])))
    .onChange(generate);
  gui.add(settings, 'wireframes');
  gui.add(settings, 'paused');
  gui.add({ open }, 'open').name('Open a model…');
  gui.add({ generate }, 'generate').name('Show moving objects');
  await generate();

  let [time, lastFrame, lastFigures] = [0, performance.now(), -Infinity];
  for (;;) {
    const now = await new Promise<number>(requestAnimationFrame);
    if (!settings.paused) time += Math.max(0, Math.min(now - lastFrame, 100)) / 1000;
    lastFrame = now;
    if (!shown) continue;
    const { simulation, renderer } = shown;
    const { size, target } = nextScreen();
    const cameras = camerasFor(simulation.content, time, size[0] / 2 / size[1], drag);
    const encoder = device.createCommandEncoder();
    simulation.encode(
      encoder,
      time,
      frustumFromMatrix(cameras[0]),
      pointer.place && rayThrough(cameras[0], pointer.place),
    );
    renderer.encode(encoder, target, size, cameras, settings.wireframes);
    device.queue.submit([encoder.finish()]);
    if (now - lastFigures > 250) {
      lastFigures = now;
      simulation.readFigures().then(showFigures, (error: Error) => say(error.message, true));
    }
    // On a slow adapter, frames would otherwise pile up behind the controls.
    if (adapter.software) await device.queue.onSubmittedWorkDone();
  }
}

start().catch((error: Error) => say(error.message, true));
