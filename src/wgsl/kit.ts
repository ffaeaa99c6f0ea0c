import source from '../../shaders/kit/kit.wgsl';
import { type Declaration, declarationsOf, reachedFrom } from '../gpu/shader-text.js';
import { PUBLIC_NAMES } from './public-names.js';

type Part = keyof typeof PUBLIC_NAMES;

/** One part of the kit, without what an `earlier` part has. Its helpers get a prefix, so as not to clash with a user's. */
export function kitText(part: Part, earlier?: Part, all: Declaration[] = declarationsOf(source, {})): string {
  const names = all.map(({ name }) => name);
  const namesOf = (some: Part) => names.filter((name) => PUBLIC_NAMES[some].some((pattern) => pattern.test(name)));
  const publicNames = (Object.keys(PUBLIC_NAMES) as Part[]).flatMap(namesOf);
  const helpers = new Set(names.filter((name) => !publicNames.includes(name)));
  const had = earlier ? reachedFrom(all, namesOf(earlier)) : [];
  const own = reachedFrom(all, namesOf(part)).filter((declaration) => !had.includes(declaration));
  const text = own.map((declaration) => `${declaration.text}\n`).join('');
  return text.replace(/\/\/.*|\w+/g, (word) => (helpers.has(word) ? `broadphase_${word}` : word));
}
