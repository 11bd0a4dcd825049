import { forwardAbort, LazyAbort } from '../../core/abort.js';
import type { SendOptions, StepChannel } from '../../core/channel.js';
import { CHAT_REQUEST_ERROR_CODE } from '../../core/constants.js';
import { ChatError, ValidationError } from '../../core/errors.js';
import { checkOptions } from '../../core/options.js';
import { type ChannelMessage, messageSchema, type PostedParts, type Receipt } from '../../core/outgoing.js';
import type { Run } from '../../pipeline/chain.js';
import type { OutboundContext, OutboundState } from '../../pipeline/outbound-context.js';
import type { SharedOutboundContext } from '../../pipeline/outbound-rules.js';
import { postWithTimeout } from '../../steps/outbound/post-with-timeout.js';
import type { AddressBook } from '../address-book.js';
import type { Link } from '../link.js';
import type { Session } from '../session.js';
import { AdapterPosts } from './adapter-post.js';
import { Drafts, type TextSettings } from './drafts.js';
import type { Pacer } from './pacer.js';
import { Witness } from './witness.js';

interface OutboundSettings extends TextSettings {
  channel: StepChannel;
  addresses: AddressBook;
  pacers: Map<Link, Pacer>;
  timeoutMs?: number;
  report: (error: Error) => void;
}

export type Send = (message: ChannelMessage, address?: string, options?: SendOptions) => Promise<Receipt>;

/** Builds a started channel's `send`. */
export function createOutbound(
  session: Session,
  runSteps: Run<SharedOutboundContext>,
  settings: OutboundSettings,
): Send {
  const { channel, addresses, pacers, report, timeoutMs } = settings;
  const bounded = postWithTimeout({ timeoutMs });

  function giveUp(waiting: LazyAbort): Promise<never> {
    waiting.abort(session.abandoned.reason);
    const message = `Channel "${channel.name}" stopped during a send; the message may still be delivered.`;
    return Promise.reject(new ChatError(CHAT_REQUEST_ERROR_CODE, message, { retryable: true, mayBeDelivered: true }));
  }

  async function run(ctx: SharedOutboundContext, posts: AdapterPosts): Promise<void> {
    try {
      await runSteps(ctx);
      for (const part of await posts.leftOver()) {
        const post = (signal: AbortSignal) => posts.remove(part, { key: ctx.message.key, signal });
        const deletion = { ...ctx, post, sent: new Set<string>() };
        await bounded(deletion as unknown as OutboundContext, async () => {});
      }
    } finally {
      await posts.saving;
    }
  }

  return async (message, to, options = {}) => {
    checkOptions('channel.out', messageSchema, message, ValidationError);
    const { signal, runId, meta, partial, onShown, posted = replacedBy(message) } = options;
    const { replaces } = message;
    const { address, target, link } = addresses.lookUp(to ?? replaces?.address);
    if (replaces && (replaces.channel !== channel.name || replaces.address !== address)) {
      throw new ValidationError('The receipt in "replaces" is from another chat; nothing was sent.');
    }

    const witness = onShown && new Witness(message, posted, link.profile, onShown);
    const { sent: given = new Set<string>() } = options;
    const sent = witness?.watching(given) ?? given;
    const sender = { channel, target, clock: session.clock, readError: link.profile.readError, sent, partial, report };
    const drafts = new Drafts(link, settings);
    const posts = new AdapterPosts(
      link.profile,
      drafts,
      { onRateWait: options.onRateWait, ...sender },
      posted,
      message.key,
      pacers.get(link),
    );
    const waiting = new LazyAbort();
    const unlink = forwardAbort(signal, waiting);
    let succeeded = false;
    try {
      const ctx: SharedOutboundContext = {
        stack: 'outbound',
        // A copy, so that a step's edits do not pile up when the caller retries.
        message: { ...message },
        maxChars: drafts.maxChars,
        fits: (text, like) => drafts.fits(text, like),
        checkExtras: (extras) => drafts.check(extras),
        adapterPost(text, message) {
          if (settings.ownPost && !drafts.fitsAsSent(text, message)) {
            const problem = `the text is above the limit of ${drafts.maxChars} characters, counted as sent`;
            throw new ValidationError(`adapterPost: ${problem}.`);
          }
          witness?.prepared(text, message);
          return posts.create(text, message, witness?.arrived);
        },
        state: {} as OutboundState,
        address,
        runId,
        meta,
        lazySignal: waiting,
        stopping: session.stopping,
        // Last: on Node 20, keys after a leading spread give each object a shape of its own, which is slow.
        ...sender,
      };
      witness?.follow(ctx);
      await session.track(run(ctx, posts), () => giveUp(waiting));
      succeeded = true;
    } finally {
      witness?.end(succeeded);
      unlink();
    }
    return { channel: channel.name, address, ids: posted.parts.map(({ id }) => id) };
  };
}

function replacedBy({ key, replaces }: ChannelMessage): PostedParts {
  return { key, parts: replaces?.ids.map((id) => ({ id })) ?? [], async save() {} };
}
