import type { Message } from 'chat';
import { earlierMessages } from '../../pipeline/earlier-messages.js';
import type { Intake } from './intake.js';

/** Fills `earlierMessages`, in the order of handing over. */
export function noteEarlier(intake: Intake): Intake {
  const unfinished = new Map<string, Promise<unknown>>();
  return (link, threadId, source, ...rest) => {
    const thread = `${link.name}\n${threadId}`;
    const earlier = unfinished.get(thread);
    const note = (message: Message) => {
      if (earlier && message?.author) earlierMessages.set(message, earlier);
      return message;
    };
    const noted = typeof source !== 'function' ? note(source) : earlier ? async () => note(await source()) : source;
    const outcome = intake(link, threadId, noted, ...rest);
    const all: Promise<unknown> = (earlier ? earlier.then(() => outcome) : outcome).then(() => {
      if (unfinished.get(thread) === all) unfinished.delete(thread);
    });
    unfinished.set(thread, all);
    return outcome;
  };
}
