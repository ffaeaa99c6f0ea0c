// What batches cost, in draws by three.js.

export const BATCH_COST = 3;
/** Of culling all the batches of one render pass. */
export const PASS_COST = 40;
/** Of holding back each other draw of that pass until its submit. */
export const HOLDING_COST = 0.3;
