// The usual ways to bind a buffer. The build refers to these, so that each kernel need not spell them out.
import type { BindingUse } from './kernel-types.js';

const uniform = { buffer: { type: 'uniform' } } as const;
const readOnly = { buffer: { type: 'read-only-storage' } } as const;
const writable = { buffer: { type: 'storage' } } as const;

export const COUNT: BindingUse = { role: 'count', layout: uniform };
export const BOUND_UNIFORM: BindingUse = { role: 'bind', layout: uniform };
export const READ_SPAN: BindingUse = { role: 'span', layout: readOnly };
export const READ_BUFFER: BindingUse = { role: 'bind', layout: readOnly };
export const WRITTEN_BUFFER: BindingUse = { role: 'bind', layout: writable };
