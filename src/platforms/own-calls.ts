import type { Adapter } from 'chat';
import { keepAnswers } from './adapter-error.js';
import { wrap } from './wrap.js';

/** Makes a call whose error keeps the platform's answer, as a post's does. */
export function likeAPost<Result>(call: () => Promise<Result>): Promise<Result> {
  const poster = { postMessage: call };
  keepAnswers(poster as unknown as Adapter);
  return poster.postMessage();
}

/** Names methods that are called but not changed, so that a missing one is reported at start. */
export function relyOn<Target>(adapter: Target, ...methods: (keyof Target)[]): void {
  for (const method of methods) wrap(adapter, method, (unchanged) => unchanged);
}
