import { InvalidAgentDefinitionError } from '../../core/errors.js';
import type { ModelAgent } from '../engine/agent.js';
import { importPeer } from '../peers.js';

/** The versions of the providers' interface that `ai` 6 can call. */
const SPECIFICATIONS = ['v2', 'v3'];

/** @internal Its type is the optional peer's. */
export async function loadAiSdk() {
  return importPeer(() => import('ai'), 'An agent with a model', 'ai@6');
}

/** Refuses at start a model with which every run would fail. */
export async function checkModel({ name, model }: ModelAgent): Promise<void> {
  await loadAiSdk();
  if (typeof model === 'string' || SPECIFICATIONS.includes(model.specificationVersion)) return;
  throw new InvalidAgentDefinitionError(
    `Agent "${name}": its provider package was made for another major version of "ai" (specification ${model.specificationVersion}). Install the provider's release for ai 6.`,
  );
}
