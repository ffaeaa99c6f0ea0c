// Where a user's options and inputs enter a pass.
import { checkOptions, type Hints, hintFor, type Keys } from '../arguments/keys.js';
import { checkDevice, checkEncoder } from './device.js';
import type { Pass, PassOptions } from './pass.js';
import type { EncodeOptions } from './recorder.js';

/** What a pass takes, besides what all do. */
export interface PassKeys<Options, Inputs> {
  /** As in `createCuller()`. */
  creator: string;
  options: Keys<Omit<Options, keyof PassOptions>>;
  inputs: Keys<Omit<Inputs, keyof EncodeOptions>>;
  hints?: Hints;
}

type Encode<Inputs> = (encoder: GPUCommandEncoder, inputs: Inputs) => void;

const PASS_KEYS: Keys<PassOptions> = { maxEncodes: 'number', label: 'string', tuning: 'string' };
const ENCODE_KEYS: Keys<EncodeOptions> = { timestampWrites: 'object' };

/** Makes a method such as `encode` refuse the inputs that it does not know. */
export function checkingInputs<Inputs extends EncodeOptions>(
  method: string,
  encode: Encode<Inputs>,
  keys: Keys<Omit<Inputs, keyof EncodeOptions>>,
  hints: Hints,
): Encode<Inputs> {
  const allKeys = { ...keys, ...ENCODE_KEYS };
  return (encoder, inputs) => {
    checkEncoder(encoder);
    // A pass may stand for its own outputs, as in tracker.encode(encoder, finder).
    if (!(inputs as Partial<Pass>)?.readStatus) checkOptions(method, inputs, allKeys, hints);
    encode(encoder, inputs);
  };
}

/** Runs `create`, and refuses the keys that it or its pass's `encode` would ignore. */
export async function createPublicPass<Options extends PassOptions, Inputs extends EncodeOptions, Made>(
  device: GPUDevice,
  options: Options,
  { creator, hints, ...keys }: PassKeys<NoInfer<Options>, Inputs>,
  create: (device: GPUDevice, options: Options) => Promise<Made & { encode: Encode<NoInfer<Inputs>> }>,
): Promise<Made> {
  checkDevice(device);
  const optionKeys = { ...keys.options, ...PASS_KEYS };
  const movingTo = (place: string, others: object) => ({
    ...hints,
    ...hintFor(Object.keys(others), `pass it to ${place}.`),
  });
  checkOptions(creator, options, optionKeys, movingTo('encode()', { ...keys.inputs, ...ENCODE_KEYS }));
  const pass = await create(device, options);
  pass.encode = checkingInputs('encode()', pass.encode, keys.inputs, movingTo(creator, optionKeys));
  return pass;
}
