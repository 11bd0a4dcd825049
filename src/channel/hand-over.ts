import { Delivery } from './delivery.js';
import type { Link } from './ingress.js';
import { conclude, type Intake, type IntakeSettings, notTaken } from './intake.js';

/** Builds the function through which an adapter gives the channel a message. */
export function createHandOver(
  link: Link,
  intake: () => Intake | undefined,
  settings: IntakeSettings,
): Link['handOver'] {
  return (threadId, message, options) => {
    const outcome =
      intake()?.(link, threadId, message) ?? Promise.resolve(notTaken(settings.channel, link, 'is not started'));
    // Polling awaits this and keeps a message that it rejects; most adapters drop it.
    const taken = outcome.then((outcome) => {
      const failure = conclude(settings, link, outcome);
      if (failure) throw failure;
    });
    const safe = taken.then(
      () => true,
      () => false,
    );
    Delivery.current()?.expectMessage(safe);
    options?.waitUntil?.(safe);
    return taken;
  };
}
