// The web chat may import only this file, all of which the package exports. So anyone could have written it.

export type { ChatAdapter } from '../channel/ingress.js';
export { type Clock, sleep } from '../core/clock.js';
export { ValidationError } from '../core/errors.js';
export { checkOptions } from '../core/options.js';
export type { Button } from '../core/outgoing.js';
export type { ServeContext } from '../platforms/profile.js';
