export { instrument } from './instrument.js';
export { tracing } from './tracing.js';
