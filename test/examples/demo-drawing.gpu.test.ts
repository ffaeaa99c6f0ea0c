// The demo's camera and renderer, in poses that its page does not reach at will.
import { expect, onTestFinished, test } from 'vitest';
import { fitBounds } from 'webgpu-broadphase/cpu';
import { vec4 } from 'wgpu-matrix';
import { cameraAt } from '../../examples/demo/cameras.js';
import { Mark } from '../../examples/demo/gpu/marker.js';
import { uploadObjects } from '../../examples/demo/gpu/objects.js';
import { createRenderer } from '../../examples/demo/gpu/renderer.js';
import { createResources } from '../../examples/demo/gpu/resources.js';
import { createScreen } from '../../examples/demo/gpu/screen.js';
import { device, submit } from '../helpers/gpu.js';

const UNTOUCHED = { aspect: 1, yaw: 0, pitch: 0, zoom: 1 };

test.each([0.001, 1000])('a camera stands %f from what it looks at, if asked to', (distance) => {
  const center = [distance, 2 * distance, 0];
  const { matrix } = cameraAt(
    { center, distance, yaw: 0.6, pitch: 0.4, near: distance / 10, far: Infinity },
    UNTOUCHED,
  );
  const [x, y, , depth] = vec4.transformMat4([...center, 1], matrix);
  expect([x, y, depth].map((length) => length / distance)).toEqual([0, 0, 1].map((each) => expect.closeTo(each, 4)));
});

function greenPixelsIn(canvas) {
  const context = new OffscreenCanvas(canvas.width, canvas.height).getContext('2d');
  context.drawImage(canvas, 0, 0);
  const { data } = context.getImageData(0, 0, canvas.width, canvas.height);
  return data.filter((green, at) => at % 4 === 1 && green > data[at - 1] + 20).length;
}

test.each(['sphere', 'obb', 'dop14'])(
  'a volume of kind %s has no outline if it is mostly clipped, or beyond the outline distance',
  async (kind) => {
    const resources = createResources(device, () => {});
    const canvas = document.body.appendChild(document.createElement('canvas'));
    onTestFinished(() => {
      canvas.remove();
      return resources.destroy();
    });
    const screen = createScreen(device, canvas);
    screen.resize();

    const center = [10, 20, 30];
    const cube = [0, 1, 2, 3, 4, 5, 6, 7].flatMap((corner) =>
      center.map((part, k) => part + ((corner >> k) & 1 ? 1 : -1)),
    );
    const objects = uploadObjects(resources, { meshes: [new Float32Array(0)], meshOfObject: Uint32Array.of(0) }, kind);
    resources.write(objects.volumes, fitBounds([Float32Array.from(cube)], { kind }).data);
    resources.write(objects.marks, Uint32Array.of(Mark.DRAWN));
    const renderer = await createRenderer(resources, objects);
    const lookThrough = renderer.createViewpoint();

    const showsAt = (distance, outlineDistance) => {
      const camera = cameraAt({ center, distance, yaw: 0.5, pitch: 0.3, near: 5, far: 10 }, UNTOUCHED);
      submit((encoder) => {
        const pass = screen.beginPass(encoder, 'clear');
        lookThrough(pass, { ...camera, outlineDistance });
        renderer.drawAll(pass, true);
        pass.end();
      });
      return greenPixelsIn(canvas) > 0;
    };
    expect([4.5, 5.5, 9.5, 10.5].map((distance) => showsAt(distance))).toEqual([false, true, true, false]);
    expect([showsAt(7, 7.1), showsAt(7, 6.9)]).toEqual([true, false]);
  },
);
