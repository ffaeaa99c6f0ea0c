// Uses the demo's page as a visitor would, and measures what it shows.
import { setTimeout } from 'node:timers/promises';

export const SCREENSHOTS = 'out/screenshots';

/** Runs in the page: how many pixels of a picture have each of the demo's colours, in any shade. */
async function countColors(base64) {
  const image = await createImageBitmap(await (await fetch(`data:image/png;base64,${base64}`)).blob());
  const context = new OffscreenCanvas(image.width, image.height).getContext('2d');
  context.drawImage(image, 0, 0);
  const { data } = context.getImageData(0, 0, image.width, image.height);
  const tests = {
    blue: (r, g, b) => b > g + 20 && g > r + 10,
    orange: (r, g, b) => r > g + 35 && g > b + 15,
    green: (r, g, b) => g > r + 30 && g > b + 10,
    purple: (r, g, b) => r > g + 25 && b > g + 20,
    yellow: (r, g, b) => g > b + 60 && Math.abs(r - g) < 25,
    grey: (r, g, b) => r > 28 && g < 70 && Math.abs(b - r) < 10,
    white: (r, g, b) => Math.min(r, g, b) > 190,
  };
  const counts = Object.fromEntries(Object.keys(tests).map((color) => [color, 0]));
  for (let at = 0; at < data.length; at += 4) {
    for (const color in tests) if (tests[color](data[at], data[at + 1], data[at + 2])) counts[color]++;
  }
  return counts;
}

/** Runs in the page: the rectangle of everything that shows, by a name, and whether its content fits. */
function measure() {
  const parts =
    'h1, nav button, #progress, #sentence, #error, .caption, canvas, .list, dl div, form > *, footer p, img';
  return [...document.querySelectorAll(parts)]
    .filter((part) => part.checkVisibility({ visibilityProperty: true }))
    .map((part) => ({
      ...part.getBoundingClientRect().toJSON(),
      name: `${part.localName} ${part.id || part.parentElement.id} ${part.textContent.trim().slice(0, 20)}`,
      isCanvas: part.localName === 'canvas',
      isSmallPrint: Boolean(part.closest('#times, footer')),
      spills: part.scrollWidth > part.clientWidth + 1,
    }));
}

export async function drive(page) {
  const session = await page.createCDPSession();
  const frames = (count) =>
    page.evaluate(async (count) => {
      for (let frame = 0; frame < count; frame++) await new Promise(requestAnimationFrame);
    }, count);

  /** Waits for the last frame and its figures. New figures can resize the views, which takes more frames. */
  async function settled() {
    do {
      await page.waitForSelector('[data-state=still]', { timeout: 120_000 });
      await frames(2);
    } while (!(await page.$('[data-state=still]')));
  }

  /** Puppeteer's own `hasTouch` would reload the page. */
  async function useScreen({ width, height, hasTouch }) {
    await page.setViewport({ width, height });
    await session.send('Emulation.setTouchEmulationEnabled', { enabled: hasTouch });
    await page.waitForFunction((hasTouch) => matchMedia('(pointer: coarse)').matches === hasTouch, {}, hasTouch);
    await frames(2);
    if (await page.$('[data-state=drawing]')) await settled();
  }

  /** As for a visitor, choosing what is already chosen does nothing. */
  async function choose(name, value) {
    const selector = `[name=${name}]`;
    if ((await page.$eval(selector, (select) => select.value)) !== value) await page.select(selector, value);
  }

  const thenSettled =
    (action) =>
    async (...args) => {
      await action(...args);
      await settled();
    };

  /** A place in an element, as shares of its width and height. */
  async function placeIn(selector, x = 0.5, y = 0.5) {
    const box = await (await page.$(selector)).boundingBox();
    return [box.x + x * box.width, box.y + y * box.height];
  }

  /** Each finger moves sideways, between two shares of the element's width. */
  async function swipe(selector, ...fingers) {
    const touches = [];
    for (const { from } of fingers) touches.push(await page.touchscreen.touchStart(...(await placeIn(selector, from))));
    for (const [k, { to }] of fingers.entries()) await touches[k].move(...(await placeIn(selector, to)));
    // Fingers that leave at speed make a fling, and Chrome takes the next tap for stopping it.
    await setTimeout(150);
    for (const touch of touches) await touch.end();
  }

  async function wheel(selector, deltaY) {
    await page.mouse.move(...(await placeIn(selector)));
    await page.mouse.wheel({ deltaY });
    await frames(2);
  }

  const drop = (name, bytes) =>
    page.evaluate(
      (name, base64) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([Uint8Array.from(atob(base64), (char) => char.charCodeAt(0))], name));
        dispatchEvent(new DragEvent('drop', { dataTransfer }));
      },
      name,
      Buffer.from(bytes).toString('base64'),
    );

  async function figures() {
    const rows = await page.$$eval('#counts div', (rows) =>
      rows.map((row) => [...row.children].map((cell) => cell.textContent)),
    );
    return Object.fromEntries(
      rows.map(([name, value]) => [name, /^[\d,]+$/.test(value) ? Number(value.replaceAll(',', '')) : value]),
    );
  }

  const capture = (clip) => page.screenshot({ encoding: 'base64', clip, captureBeyondViewport: false });
  const picture = async (selector) => capture(await (await page.$(selector)).boundingBox());

  return {
    useScreen,
    settled,
    placeIn,
    figures,
    tap: thenSettled((selector) => page.tap(selector)),
    showScene: thenSettled((name) => page.tap(`nav [value=${name}]`)),
    choose: thenSettled(choose),
    swipe: thenSettled(swipe),
    wheel: thenSettled(wheel),
    drop: thenSettled(drop),
    picture,
    colors: async (selector) => page.evaluate(countColors, await picture(selector)),
    colorsAround: async (x, y) =>
      page.evaluate(countColors, await capture({ x: x - 2, y: y - 2, width: 4, height: 4 })),
    layout: () => page.evaluate(measure),
    /** The text of those matching elements that show. */
    texts: (selector) =>
      page.$$eval(selector, (all) =>
        all.filter((each) => each.checkVisibility({ visibilityProperty: true })).map((each) => each.textContent),
      ),
    controls: () =>
      page.$$eval('form [name]', (all) => all.filter((each) => each.checkVisibility()).map(({ name }) => name)),
    save: (name) => page.screenshot({ path: `${SCREENSHOTS}/demo-${name}-${page.viewport().width}.png` }),
  };
}
