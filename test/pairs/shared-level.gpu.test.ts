// A large level that many worlds share. Costs are judged by counted steps.
import { describe, expect, onTestFinished, test } from 'vitest';
import { upload } from '../../verify/device.js';
import { TUNINGS } from '../../verify/scenes/standard.js';
import { sharedLevel } from '../../verify/scenes/worlds.js';
import { SHARED_LEVEL_SEARCHES } from '../../verify/trials/shared-level.js';
import { counting, turnsOf } from '../helpers/counting.js';

function keep(owned) {
  onTestFinished(() => owned.destroy());
  return owned;
}

describe.each(TUNINGS)('tuned for %s', (tuning) => {
  const shop = { device: counting, tuning, keep, upload: (data) => ({ buffer: keep(upload(counting, data).buffer) }) };

  test.each(Object.keys(SHARED_LEVEL_SEARCHES))(
    '%s: at most 3 times the steps that it takes without worlds',
    async (name) => {
      const { run, check } = await SHARED_LEVEL_SEARCHES[name](shop, sharedLevel(6003, 1201, 15));
      const [found, plain] = [await turnsOf(() => run(true)), await turnsOf(() => run(false))];
      check(found.result, plain.result);
      expect(found.total).toBeLessThan(3 * plain.total);
    },
  );
});
