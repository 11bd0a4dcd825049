import { InvalidAgentDefinitionError } from '../../core/errors.js';
import type { ModelAgent } from '../engine/agent.js';
import { importPeer } from '../peers.js';

/** The oldest version of the providers' interface that `ai` 6 and 7 can call. */
const OLDEST = 'v2';

let loaded: typeof import('ai') | undefined;

/** @internal Its type is the optional peer's. It is kept, since even an import that is cached takes a while. */
export async function loadAiSdk() {
  return (loaded ??= await importPeer(() => import('ai'), 'An agent with a model', 'ai@6'));
}

/** Refuses at start a model with which every run would fail. */
export async function checkModel({ name, model }: ModelAgent): Promise<void> {
  const { wrapLanguageModel } = await loadAiSdk();
  if (typeof model === 'string') return;
  // What the installed `ai` wraps has the newest version that it knows.
  const newest = wrapLanguageModel({
    model: { specificationVersion: 'v3' } as never,
    middleware: { specificationVersion: 'v3' },
  }).specificationVersion;
  const { specificationVersion: version } = model;
  if (version >= OLDEST && version <= newest) return;
  throw new InvalidAgentDefinitionError(
    `Agent "${name}": its provider package was made for another major version of "ai": it has specification ${version}, and "ai" takes ${OLDEST} to ${newest}. Install matching releases of the two.`,
  );
}
