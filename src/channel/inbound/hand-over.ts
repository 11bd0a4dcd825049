import { ValidationError } from '../../core/errors.js';
import type { IntakeOutcome } from '../../pipeline/intake-context.js';
import type { HandOver, Link } from '../link.js';
import type { Settings } from '../settings.js';
import { Delivery } from './delivery.js';
import { type Intake, notStored, reportOutcome, wants } from './intake.js';

/** Builds the way for an adapter to give the channel a message or an interaction. */
export function createHandOver(link: Link, intake: () => Intake | undefined, settings: Settings): HandOver {
  link.workarounds.settings = settings;
  const take: HandOver['take'] = (arrival, options) => {
    const deliveries = Delivery.waitingFor(link, options);
    const inWebhook = deliveries.some(({ isAnswered }) => !isAnswered);
    const outcome = deliveries[0]?.isChallenge
      ? Promise.resolve(refuseChallenge())
      : (intake()?.(link, arrival, inWebhook) ?? Promise.resolve(notStored(settings.channel, link, 'is not started')));
    // A polling adapter awaits this promise, and keeps the message if it rejects. Most others ignore it.
    const taken = outcome.then((outcome) => {
      const failure = reportOutcome(settings, link, outcome);
      if (failure) throw failure;
    });
    const safe = taken.then(
      () => true,
      () => false,
    );
    for (const delivery of deliveries) delivery.waitFor(safe, arrival.interaction ? 'interaction' : 'message');
    options?.waitUntil?.(safe);
    return taken;
  };
  return { take, wants: (interaction) => wants(settings, link, interaction) };
}

function refuseChallenge(): IntakeOutcome {
  return { status: 'refused', error: new ValidationError('A message was refused: it came with a GET verification.') };
}
