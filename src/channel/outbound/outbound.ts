import { forwardAbort } from '../../core/abort.js';
import type { StepChannel } from '../../core/channel.js';
import { CHAT_REQUEST_ERROR_CODE } from '../../core/constants.js';
import { ChatError, ValidationError } from '../../core/errors.js';
import { checkOptions } from '../../core/options.js';
import { messageSchema } from '../../core/outgoing.js';
import type { RunOutbound } from '../../pipeline/compose-outbound.js';
import type { OutboundState } from '../../pipeline/outbound-context.js';
import type { AddressBook } from '../address-book.js';
import type { Session } from '../session.js';
import { adapterSending, type TextSettings } from './adapter-post.js';

interface OutboundSettings extends TextSettings {
  channel: StepChannel;
  addresses: AddressBook;
  report: (error: Error) => void;
}

/** Builds a started channel's `out`. */
export function createOutbound(
  session: Session,
  runSteps: RunOutbound,
  settings: OutboundSettings,
): StepChannel['out'] {
  const { channel, addresses, report } = settings;
  const giveUp = () =>
    Promise.reject(
      new ChatError(
        CHAT_REQUEST_ERROR_CODE,
        `Channel "${channel.name}" stopped during a send; the message may still be delivered.`,
        {
          retryable: true,
          mayBeDelivered: true,
        },
      ),
    );

  return async (message, to, { signal, sent = new Set<string>(), runId, meta } = {}) => {
    checkOptions('channel.out', messageSchema, message, ValidationError);
    const { address, target, link } = addresses.lookUp(to);
    const waiting = new AbortController();
    const unlinks = [forwardAbort(signal, waiting), forwardAbort(session.abandoned, waiting)];
    try {
      const sending = runSteps({
        ...adapterSending(link, { channel, target, clock: session.clock }, settings),
        // A copy, so that a step's edits do not pile up when the caller retries.
        message: { ...message },
        target,
        state: {} as OutboundState,
        channel,
        address,
        sent,
        runId,
        meta,
        clock: session.clock,
        signal: waiting.signal,
        stopping: session.stopping,
        report,
      });
      await session.track(sending, giveUp);
    } finally {
      for (const unlink of unlinks) unlink();
    }
  };
}
