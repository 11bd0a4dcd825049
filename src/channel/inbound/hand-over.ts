import { ValidationError } from '../../core/errors.js';
import type { IntakeOutcome } from '../../pipeline/intake-context.js';
import type { Link } from '../ingress.js';
import { Delivery } from './delivery.js';
import { conclude, type Intake, type IntakeSettings, notTaken, wants } from './intake.js';
import type { HandOver } from './interactions.js';

/** Builds the way for an adapter to give the channel a message or an interaction. */
export function createHandOver(link: Link, intake: () => Intake | undefined, settings: IntakeSettings): HandOver {
  link.fit.reportTo(settings.channel.name, settings.report);
  const take: HandOver['take'] = (arrival, options) => {
    const deliveries = Delivery.waitingFor(link, options);
    const outcome = deliveries[0]?.isChallenge
      ? Promise.resolve(refuseChallenge())
      : (intake()?.(link, arrival) ?? Promise.resolve(notTaken(settings.channel, link, 'is not started')));
    // Polling awaits this and keeps a message that it rejects; most adapters drop it.
    const taken = outcome.then((outcome) => {
      const failure = conclude(settings, link, outcome);
      if (failure) throw failure;
    });
    const safe = taken.then(
      () => true,
      () => false,
    );
    for (const delivery of deliveries) delivery.expect(safe, arrival.interaction ? 'interaction' : 'message');
    options?.waitUntil?.(safe);
    return taken;
  };
  return { take, wants: (interaction) => wants(settings, link, interaction) };
}

function refuseChallenge(): IntakeOutcome {
  return { status: 'refused', error: new ValidationError('A message was refused: it came with a GET verification.') };
}
