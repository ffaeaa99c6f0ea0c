/** An output was too small for the answer. The message names the setting to raise. */
export class CapacityError extends Error {
  override readonly name = 'CapacityError';

  constructor(
    message: string,
    /** How many entries the answer has; a lower bound if no buffer of the device could hold them. */
    readonly needed: number,
    /** How many entries there was room for. */
    readonly capacity: number,
  ) {
    super(message);
  }
}

/** The device is gone. Request a new one and create the passes again. */
export class DeviceLostError extends Error {
  override readonly name = 'DeviceLostError';

  constructor(info: { reason: string; message: string }) {
    const cause = `${info.reason}: ${info.message.trim()}`;
    super(`The GPU device was lost (${cause}). Request a new device and create the passes again.`, { cause: info });
  }
}
