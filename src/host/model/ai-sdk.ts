import { importPeer } from '../peers.js';

/** @internal Its type is the optional peer's. */
export async function loadAiSdk() {
  return importPeer(() => import('ai'), 'An agent with a model', 'ai@6');
}
