import type { ChatChannel } from '../../channel/chat-channel.js';
import { within } from '../../core/clock.js';
import type { Engine } from '../engine/engine.js';

/** What an app serves. */
export interface Site {
  engine: Engine;
  channels: readonly ChatChannel[];
  healthy(): boolean;
  report(error: Error): void;
}

/** What answers an app's requests. */
export interface Front {
  fetch(request: Request): Promise<Response>;
  listen?(): Promise<Listener>;
}

export interface Listener {
  url: string;
  close(): Promise<void>;
}

export function health({ healthy }: Site): Response {
  return healthy() ? new Response('ok') : new Response('not running', { status: 503 });
}

/** A balancer's probe has to be answered, whatever the store is doing. */
const PROBE_MS = 2000;

/** Like `health`, but the store also has to take a write. */
export async function ready(site: Site): Promise<Response> {
  if (!site.healthy()) return health(site);
  const { clock, values } = site.engine;
  const probe = values.set('ready', true, PROBE_MS).then(
    () => true,
    () => false,
  );
  return (await within(clock, PROBE_MS, probe)) === true
    ? new Response('ok')
    : new Response('the store is away', { status: 503 });
}
