import { forwardAbort, LazyAbort } from '../../core/abort.js';
import type { SendOptions } from '../../core/channel.js';
import { requestError, ValidationError } from '../../core/errors.js';
import { checkOptions } from '../../core/options.js';
import { type ChannelMessage, messageSchema, type PostedParts, type Receipt } from '../../core/outgoing.js';
import type { Run } from '../../pipeline/chain.js';
import type { OutboundContext, OutboundState } from '../../pipeline/outbound-context.js';
import type { SharedOutboundContext } from '../../pipeline/outbound-rules.js';
import { postWithTimeout } from '../../steps/outbound/post-with-timeout.js';
import type { Destination } from '../address-book.js';
import type { Serving } from '../inbound/serve.js';
import type { Link } from '../link.js';
import type { Session } from '../session.js';
import type { Settings } from '../settings.js';
import { AdapterPosts } from './adapter-post.js';
import { type ChatActions, chatActions } from './chat-actions.js';
import { Drafts } from './drafts.js';
import { Pacer } from './pacer.js';
import { SendRecorder } from './send-recorder.js';

export type Send = (message: ChannelMessage, address?: string, options?: SendOptions) => Promise<Receipt>;

/** Builds what a started channel does in its chats. */
export function createOutbound(
  session: Session,
  runSteps: Run<SharedOutboundContext>,
  settings: Settings,
  sendInAnswer: Serving['sendInAnswer'],
) {
  const { channel, addresses, report } = settings;
  const { pace, timeoutMs } = settings.options;
  const pacers = new Map<Link, Pacer>();
  for (const link of addresses.links.values()) {
    if (pace && link.profile.rate) pacers.set(link, new Pacer(link, link.profile.rate, session.clock));
  }
  const bounded = postWithTimeout({ timeoutMs });

  function giveUp(waiting: LazyAbort): Promise<never> {
    waiting.abort(session.abandoned.reason);
    const message = `Channel "${channel.name}" stopped during a send; the message may still be delivered.`;
    return Promise.reject(requestError(message, { retryable: true, mayBeDelivered: true }));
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

  async function send(message: ChannelMessage, { address, target, link }: Destination, options: SendOptions) {
    const { runId, meta, partial, onShown, onRateWait, posted = replacedBy(message), sent = new Set() } = options;
    const { profile } = link;
    const recorder = onShown && new SendRecorder({ message, posted, profile, onShown });
    const drafts = new Drafts(link, settings.options);
    const ctx: SharedOutboundContext = {
      stack: 'outbound',
      // A copy, so that a step's edits do not pile up when the caller retries.
      message: { ...message },
      state: {} as OutboundState,
      channel,
      target,
      address,
      runId,
      meta,
      partial,
      maxChars: profile.maxChars,
      fits: (text, like) => drafts.fits(text, like),
      checkExtras: (extras) => drafts.check(extras),
      adapterPost(text, message) {
        if (drafts.usesPrepare && !drafts.fitsAsSent(text, message)) {
          const problem = `the text is above the limit of ${profile.maxChars} characters, counted as sent`;
          throw new ValidationError(`adapterPost: ${problem}.`);
        }
        recorder?.prepared(text, message);
        return posts.create(text, message, recorder?.arrived);
      },
      readError: profile.readError,
      sent: recorder?.watching(sent) ?? sent,
      onPass: recorder?.follow,
      onSplit: recorder?.split,
      clock: session.clock,
      lazySignal: new LazyAbort(),
      stopping: session.stopping,
      report,
    };
    const posts = new AdapterPosts({
      ctx,
      key: message.key,
      profile,
      drafts,
      posted,
      pacer: pacers.get(link),
      onRateWait,
      onUpload: recorder?.uploaded,
      goesFirst: options.goesFirst,
    });
    const unlink = forwardAbort(options.signal, ctx.lazySignal);
    let succeeded = false;
    try {
      recorder?.follow(ctx);
      await session.track(run(ctx, posts), () => giveUp(ctx.lazySignal));
      succeeded = true;
    } finally {
      recorder?.end(succeeded);
      unlink();
    }
    return { channel: channel.name, address, ids: posted.parts.map(({ id }) => id) };
  }

  function actionsAt(address: string): ChatActions {
    const destination = addresses.lookUp(address);
    return chatActions(channel, destination, session.clock, pacers.get(destination.link), timeoutMs);
  }

  const checkAndSend: Send = async (message, to, options = {}) => {
    checkOptions('channel.out', messageSchema, message, ValidationError);
    const { replaces } = message;
    const destination = addresses.lookUp(to ?? replaces?.address);
    if (replaces && (replaces.channel !== channel.name || replaces.address !== destination.address)) {
      throw new ValidationError('The receipt in "replaces" is from another chat; nothing was sent.');
    }
    const isOfRun = options.onShown && options.runId !== undefined;
    if (isOfRun || !destination.link.profile.serve) return await send(message, destination, options);
    return sendInAnswer(destination, options, (heard) => send(message, destination, heard));
  };
  return { send: checkAndSend, actionsAt };
}

function replacedBy({ key, replaces }: ChannelMessage): PostedParts {
  return { key, parts: replaces?.ids.map((id) => ({ id })) ?? [], async save() {} };
}
