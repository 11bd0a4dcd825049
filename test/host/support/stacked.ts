import type { Engine, Store } from 'chatlane/engine';
import { type RigOptions, startRig } from './rig.js';

/** A started rig whose execution stack `edit` has changed. */
export async function startStacked(
  openStore: () => Store,
  options: RigOptions,
  edit: (execution: Engine['execution']) => unknown,
) {
  const rig = await startRig(openStore, options);
  await rig.engine.stop();
  edit(rig.engine.execution);
  await rig.engine.start();
  return rig;
}
