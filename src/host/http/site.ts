import type { ChatChannel } from '../../channel/chat-channel.js';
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
