import { ValidationError } from '../../core/errors.js';
import type { IntakeOutcome } from '../../pipeline/intake-context.js';
import type { Link } from '../ingress.js';
import { Delivery } from './delivery.js';
import { conclude, type Intake, type IntakeSettings, notTaken } from './intake.js';

/** Builds the function through which an adapter gives the channel a message. */
export function createHandOver(
  link: Link,
  intake: () => Intake | undefined,
  settings: IntakeSettings,
): Link['handOver'] {
  link.fit.reportTo(settings.channel.name, settings.report);
  return (threadId, message, options) => {
    const delivery = Delivery.current();
    const outcome = delivery?.isChallenge
      ? Promise.resolve(refuseChallenge())
      : (intake()?.(link, threadId, message) ?? Promise.resolve(notTaken(settings.channel, link, 'is not started')));
    // Polling awaits this and keeps a message that it rejects; most adapters drop it.
    const taken = outcome.then((outcome) => {
      const failure = conclude(settings, link, outcome);
      if (failure) throw failure;
    });
    const safe = taken.then(
      () => true,
      () => false,
    );
    delivery?.expectMessage(safe);
    options?.waitUntil?.(safe);
    return taken;
  };
}

function refuseChallenge(): IntakeOutcome {
  return { status: 'refused', error: new ValidationError('A message was refused: it came with a GET verification.') };
}
