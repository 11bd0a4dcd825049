import type { Message } from 'chat';
import { earlierMessages } from '../../pipeline/earlier-messages.js';
import type { Intake } from './intake.js';
import type { Arrival } from './interactions.js';

/** Fills `earlierMessages`, in the order of handing over. A stack without `followThreads` does not pay for it. */
export function noteEarlier(intake: Intake, steps: readonly string[]): Intake {
  if (!steps.some((group) => group.split('+').includes('followThreads'))) return intake;
  const unfinished = new Map<string, Promise<unknown>>();
  return (link, arrival) => {
    const thread = `${link.name}\n${arrival.threadId}`;
    const earlier = unfinished.get(thread);
    const outcome = intake(link, earlier ? behind(earlier, arrival) : arrival);
    const all: Promise<unknown> = (earlier ? earlier.then(() => outcome) : outcome).then(() => {
      if (unfinished.get(thread) === all) unfinished.delete(thread);
    });
    unfinished.set(thread, all);
    return outcome;
  };
}

function behind(earlier: Promise<unknown>, arrival: Arrival): Arrival {
  if (!('source' in arrival)) return arrival;
  const { source } = arrival;
  const note = (message: Message) => {
    if (message?.author) earlierMessages.set(message, earlier);
    return message;
  };
  return { ...arrival, source: typeof source === 'function' ? async () => note(await source()) : note(source) };
}
