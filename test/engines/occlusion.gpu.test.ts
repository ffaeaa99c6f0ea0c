// Occlusion in every engine. three.js's own tests try the ways in which a draw can use depth.
import { describe, expect, test } from 'vitest';
import { cull, ENGINES, scatter, twinsOf } from './twins.js';

/** A field that fills the view, and a wall that leaves a strip of it in sight. */
function walledField({ add, addWall }) {
  const wall = addWall(20);
  wall.moveTo(-7.8, 0, -5);
  return { wall, mesh: add(scatter(2000, 1, [10, 10, 20], [0, 0, -45])) };
}

describe.each(ENGINES)('%s', (_, engine) => {
  test('under 4% of a field behind a wall is drawn, and all is back in the frame that it shows', async () => {
    const { culled, step } = twinsOf(engine, walledField);
    const culling = await cull(culled, { occlusion: true });
    const first = await step();
    expect([first.plain.boxes, first.culled.boxes < 80]).toEqual([2000, true]);
    expect((await step(({ look }) => look(0.4, 0, 0))).culled.boxes).toBeLessThan(1000);
    expect((await culling.report(culled.draw)).occluderDraws).toBe(2);
    expect((await step(({ wall }) => wall.setVisible(false))).culled.boxes).toBeGreaterThan(500);
  });

  test('it starts once a later call without it has ended', async () => {
    const { culled, step } = twinsOf(engine, walledField);
    const [, later] = await Promise.all([cull(culled, { occlusion: true }), cull(culled)]);
    expect((await step()).culled.boxes).toBeGreaterThan(500);
    later.dispose();
    expect((await step()).culled.boxes).toBeLessThan(80);
  });

  test('it rests after 30 or more frames in which it did not pay, and tries again', async () => {
    const { culled, step } = twinsOf(engine, ({ add, addWall }) => {
      const wall = addWall(20);
      wall.moveTo(0, 0, 5);
      return { wall, mesh: add(scatter(40, 1, [10, 10, 5], [0, 0, -45])) };
    });
    const culling = await cull(culled, { occlusion: true });
    await step();
    const isOn = async () => (await culling.report(culled.draw)).occluderDraws > 0;
    async function framesUntil(wanted, most) {
      let frames = 1;
      while ((await isOn()) !== wanted && frames < most) frames++;
      return frames;
    }
    const untilRest = await framesUntil(false, 200);
    expect([untilRest >= 30, untilRest < 100]).toEqual([true, true]);

    const hidden = await step(({ wall }) => wall.moveTo(0, 0, -5));
    expect(hidden.culled.boxes, 'while it rests').toBe(40);
    expect(await framesUntil(true, 400)).toBeLessThan(400);
    expect(await framesUntil(false, 100), 'now that it pays').toBe(100);
    expect((await step()).culled.boxes).toBe(0);
  });
});
