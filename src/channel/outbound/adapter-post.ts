import { hash } from 'node:crypto';
import { LazyAbort, type SignalLike } from '../../core/abort.js';
import type { SendOptions } from '../../core/channel.js';
import { ChatError, requestError } from '../../core/errors.js';
import { readFailure } from '../../core/failure.js';
import type { ChannelMessage, OutgoingFile, PostedPart, PostedParts } from '../../core/outgoing.js';
import type { AdapterPost } from '../../core/platform.js';
import type { OutboundContext } from '../../pipeline/outbound-context.js';
import type { Abilities } from '../../platforms/abilities.js';
import type { Draft } from '../../platforms/profile.js';
import { untimed } from '../../steps/outbound/post-with-timeout.js';
import { sendFailure } from '../../steps/outbound/send-failure.js';
import type { Drafts } from './drafts.js';
import type { Pacer } from './pacer.js';

interface Send extends Pick<SendOptions, 'onRateWait' | 'goesFirst'> {
  ctx: Pick<OutboundContext, 'channel' | 'target' | 'clock' | 'readError' | 'sent' | 'partial' | 'report'>;
  /** The message's key as its sender gave it. */
  key: string;
  profile: Abilities;
  drafts: Drafts;
  posted: PostedParts;
  pacer: Pacer | undefined;
  onUpload: ((id: string) => void) | undefined;
}

/** The post that a request is for. */
type Occasion = { key: string; signal: SignalLike; isEdit?: boolean };

/**
 * Makes the default posts of one send. If the reply already has messages in the chat, its texts edit those, in order.
 * Steps may copy a message into several posts, so each file and set of buttons is sent only by the first that has it.
 */
export class AdapterPosts {
  readonly #send: Send;
  readonly #firstPostWith = new Map<string, string>();
  /** The keys of the posts that have been called. */
  readonly #called = new Set<string>();
  #used = false;
  #requests = 0;
  /** The latest write of `posted`. Not awaited at once, so that it shares a commit with the send's own record. */
  saving: Promise<void> | undefined;

  constructor(send: Send) {
    this.#send = send;
  }

  /** Reserves the message to edit here, and not in the post: a retry builds delivered posts without calling them. */
  create(
    text: string,
    { key, format, files = [], buttons }: ChannelMessage,
    onArrival?: (key: string) => void,
  ): AdapterPost {
    const { partial } = this.#send.ctx;
    const isFirstToHave = (what: string) =>
      (this.#firstPostWith.get(what) ?? this.#firstPostWith.set(what, key).get(what)) === key;
    const uploads = partial ? [] : files.map(identify).filter(({ digest }) => isFirstToHave(digest));
    const own = !partial && buttons?.length && isFirstToHave(JSON.stringify(buttons)) ? buttons : undefined;
    const drafts = text.trim() || files.length === 0 ? this.#send.drafts.of(text, { format, buttons: own }) : [];
    let existing = drafts.length > 0 ? this.#reservePart(key) : undefined;
    this.#used = true;

    // A step that wraps the post may call it with no signal.
    const post = async (signal: SignalLike = new LazyAbort()) => {
      this.#called.add(key);
      for (const { file, digest } of uploads)
        await this.#upload(file, { key: `${this.#send.posted.key}#file-${digest}`, signal });
      if (drafts.length > 0) signal.throwIfAborted();
      existing ??= this.#send.posted.parts.find((part) => part.key === key && part.send === this.#send.key);
      const result = drafts.length > 0 ? await this.#show(drafts, existing, { key, signal }) : undefined;
      onArrival?.(key);
      return result;
    };
    post.isDefault = true as const;
    return post;
  }

  /**
   * The earlier messages that the new text no longer needs. If a step dropped the send, or posted by itself, those are
   * only a stream's text so far.
   */
  async leftOver(): Promise<PostedPart[]> {
    const { partial, sent } = this.#send.ctx;
    const { parts, provisional } = this.#send.posted;
    if (partial || !(this.#used || provisional)) return [];
    const leftOver: PostedPart[] = [];
    for (const part of parts) {
      const { send, key = '' } = part;
      const wasDropped = provisional && !this.#called.has(key) && !(await sent.has(key));
      if (send !== this.#send.key || wasDropped) leftOver.push(part);
    }
    return leftOver;
  }

  /** Deletes a part where the platform can. One that it refuses to delete is edited to `…`, and forgotten. */
  async remove(part: PostedPart, occasion: Occasion): Promise<void> {
    try {
      await this.#delete(part.id);
    } catch (cause) {
      if (readFailure(cause).kind === 'outage') throw cause;
      const blanked = await this.#edit(part, this.#send.drafts.of('…', {}), occasion).catch(() => false);
      const problem = `Channel "${this.#send.ctx.channel.name}": a message that a reply no longer needs could not be deleted`;
      this.#send.ctx.report(requestError(`${problem}, and ${blanked ? 'now shows "…"' : 'stays'}.`, { cause }));
    }
    this.#send.posted.parts.splice(this.#send.posted.parts.indexOf(part), 1);
    this.#save();
  }

  #reservePart(key: string): PostedPart | undefined {
    const { parts } = this.#send.posted;
    const existing =
      parts.find((part) => part.key === key && part.send === this.#send.key) ??
      parts.find(({ send }) => send !== this.#send.key);
    return existing && Object.assign(existing, { send: this.#send.key, key });
  }

  async #upload(file: OutgoingFile, occasion: Occasion): Promise<void> {
    const { sent } = this.#send.ctx;
    const { key, signal } = occasion;
    if (await sent.has(key)) return;
    signal.throwIfAborted();
    this.#send.drafts.check({ files: [file] });
    const upload = (threadId: string) => this.#send.profile.files?.upload(threadId, file, this.#postKey(key));
    const { id } = Object(await this.#paced(occasion, upload)) as { id?: unknown };
    if (typeof id === 'string') this.#send.onUpload?.(id);
    await sent.add(key);
  }

  async #show(drafts: Draft[], existing: PostedPart | undefined, occasion: Occasion): Promise<unknown> {
    const { posted, profile } = this.#send;
    const { partial } = this.#send.ctx;
    const { key } = occasion;
    const digest = hash('sha1', JSON.stringify(drafts[0]), 'base64');
    if (existing?.digest === digest) return existing;

    if (existing && (await this.#edit(existing, drafts, occasion))) {
      existing.digest = digest;
      if (!partial) this.#save();
      return existing;
    }
    // Given the key of a stream's unanswered post, a platform that drops duplicates returns that message.
    const unanswered = existing ? undefined : posted.unanswered;
    const result = await this.#withFallback(drafts, occasion, (threadId, draft) => {
      const postKey = unanswered ?? this.#postKey(key, digest, draft.kind, existing?.id);
      if (partial) posted.unanswered = postKey;
      return profile.post(threadId, draft, postKey);
    }).catch((error: unknown) => {
      if (partial && !(error instanceof ChatError && error.mayBeDelivered)) posted.unanswered = unanswered;
      throw error;
    });
    if (!existing) posted.unanswered = undefined;
    const { id } = Object(result) as { id?: unknown };
    if (typeof id !== 'string' || !id) return result;
    // That post's own answer may have come after all, before this one or after it.
    const twin = partial || unanswered ? posted.parts.find((part) => part.id === id) : undefined;
    if (unanswered) {
      const part = Object.assign(twin ?? { id }, { send: this.#send.key, key, digest: undefined });
      if (!twin) posted.parts.push(part);
      return this.#show(drafts, part, occasion);
    }
    if (twin) return result;
    if (existing) {
      // The old message could not be edited. Delete it, so that the chat does not show both.
      await this.#delete(existing.id).catch(() => {});
      Object.assign(existing, { id, digest });
    } else this.#send.posted.parts.push({ id, send: this.#send.key, key, digest });
    this.#save();
    return result;
  }

  /** False if the message is gone, or the platform will not change it. */
  async #edit(existing: PostedPart, drafts: Draft[], occasion: Occasion): Promise<boolean> {
    const { edits } = this.#send.profile;
    if (!edits) return false;
    // Forget the digest first: if the edit fails or the process dies, the message may show either text.
    existing.digest = undefined;
    await this.#send.posted.save();
    try {
      await this.#withFallback(drafts, { ...occasion, isEdit: true }, (threadId, draft) =>
        edits.edit(threadId, existing.id, draft),
      );
      return true;
    } catch (error) {
      if (this.#send.ctx.partial || !isFinal(error)) throw error;
      return false;
    }
  }

  /** The key by which a platform can tell a retry: any other text, chat or message to replace gives another. */
  #postKey(...what: unknown[]): string {
    const { channel, target } = this.#send.ctx;
    return hash('sha256', JSON.stringify([channel.name, target.adapter, target.threadId, ...what])).slice(0, 25);
  }

  #delete(id: string): Promise<unknown> {
    return this.#call((threadId) => deletePost(this.#send.profile, threadId, id));
  }

  async #withFallback(
    [draft, ...others]: Draft[],
    occasion: Occasion,
    call: (threadId: string, draft: Draft) => unknown,
  ): Promise<unknown> {
    try {
      return await this.#paced(occasion, (threadId) => call(threadId, draft as Draft));
    } catch (error) {
      if (others.length === 0 || !isFinal(error) || [401, 403, 404].includes(readFailure(error).status ?? 0))
        throw error;
      return this.#withFallback(others, occasion, call);
    }
  }

  /** Makes a request that counts towards the platform's rate. An update has paid for its first, and waits for none. */
  async #paced({ key, signal, isEdit = false }: Occasion, work: (threadId: string) => unknown): Promise<unknown> {
    const { partial, target, sent } = this.#send.ctx;
    const { pacer, onRateWait, goesFirst } = this.#send;
    if (!pacer || (partial && this.#requests++ === 0)) return await this.#call(work);
    const waiting =
      !partial &&
      pacer.isBusy(target.threadId, isEdit) &&
      untimed(signal, pacer.spendInTurn(target.threadId, isEdit, signal, goesFirst));
    if (waiting) onRateWait?.(waiting);
    const end = waiting ? await waiting : pacer.spend(target.threadId, isEdit);
    try {
      // A host throws here if the run was cancelled or paused meanwhile.
      if (waiting) await sent.has(key);
      return await this.#call(work);
    } finally {
      end();
    }
  }

  async #call(work: (threadId: string) => unknown): Promise<unknown> {
    try {
      return await work(this.#send.ctx.target.threadId);
    } catch (cause) {
      throw sendFailure(this.#send.ctx, cause);
    }
  }

  #save(): void {
    this.saving = this.#send.posted.save();
    this.saving.catch(() => {});
  }
}

/** A post that is gone already counts as deleted. */
export async function deletePost({ edits, readError }: Abilities, threadId: string, id: string): Promise<void> {
  try {
    await edits?.remove(threadId, id);
  } catch (cause) {
    if ((readError?.(Object(cause))?.status ?? readFailure(cause).status) !== 404) throw cause;
  }
}

function identify(file: OutgoingFile, index: number) {
  return { file, digest: hash('sha256', JSON.stringify([index, file.name, hash('sha256', file.data)])).slice(0, 16) };
}

function isFinal(error: unknown): boolean {
  return error instanceof ChatError && error.retryable === false;
}
