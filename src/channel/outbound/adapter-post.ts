import { hash } from 'node:crypto';
import { ChatError } from '../../core/errors.js';
import { readFailure } from '../../core/failure.js';
import type { ChannelMessage, OutgoingFile, Shown, ShownPart } from '../../core/outgoing.js';
import type { AdapterPost } from '../../core/platform.js';
import type { OutboundContext } from '../../pipeline/outbound-context.js';
import { type Draft, toPost } from '../../platforms/outbound.js';
import { sendFailure } from '../../steps/outbound/send-failure.js';
import type { Link } from '../ingress.js';
import type { Drafts } from './drafts.js';

type Sender = Pick<OutboundContext, 'channel' | 'target' | 'clock' | 'readError' | 'sent' | 'partial'>;

/**
 * The default posts of one send. Its texts take the places of the parts that are `shown`, in order.
 * Each place, file and set of buttons goes to the first post that has it, however the steps copy the message.
 */
export class AdapterPosts {
  readonly #link: Link;
  readonly #drafts: Drafts;
  readonly #sender: Sender;
  readonly #shown: Shown;
  readonly #send: string;
  readonly #takenBy = new Map<string, string>();
  #used = false;
  /** The latest write of `shown`. Not awaited at once, so that it shares a commit with the send's own record. */
  saving: Promise<void> | undefined;

  constructor(link: Link, drafts: Drafts, sender: Sender, shown: Shown, send: string) {
    this.#link = link;
    this.#drafts = drafts;
    this.#sender = sender;
    this.#shown = shown;
    this.#send = send;
  }

  /** It takes its place now, since a post that has arrived in an earlier try is made but not called. */
  create(text: string, { key, format, files = [], buttons }: ChannelMessage): AdapterPost {
    const { partial } = this.#sender;
    const isMine = (what: string) => (this.#takenBy.get(what) ?? this.#takenBy.set(what, key).get(what)) === key;
    const uploads = partial ? [] : files.map(identify).filter(({ digest }) => isMine(digest));
    const own = !partial && buttons?.length && isMine(JSON.stringify(buttons)) ? buttons : undefined;
    const drafts = text.trim() || files.length === 0 ? this.#drafts.of(text, { format, buttons: own }) : [];
    let place = drafts.length > 0 ? this.#takePlace(key) : undefined;
    this.#used = true;

    const post: AdapterPost = async (signal) => {
      for (const { file, digest } of uploads) await this.#upload(file, `${this.#shown.key}#file-${digest}`, signal);
      if (drafts.length === 0) return undefined;
      signal?.throwIfAborted();
      const result = await this.#show(drafts, key, place);
      place ??= this.#shown.parts.find((part) => part.key === key && part.send === this.#send);
      return result;
    };
    post.takesUpdates = true;
    return post;
  }

  /** The parts that the send had no use for. None if a step dropped it, or posted by itself. */
  get leftOver(): ShownPart[] {
    return this.#used && !this.#sender.partial ? this.#shown.parts.filter(({ send }) => send !== this.#send) : [];
  }

  /** Deletes a part where the platform can. One that it will never delete is let go of. */
  async remove(part: ShownPart): Promise<void> {
    try {
      await this.#delete(part.id);
    } catch (error) {
      if (!isFinal(error)) throw error;
    }
    this.#shown.parts.splice(this.#shown.parts.indexOf(part), 1);
    this.#save();
  }

  #takePlace(key: string): ShownPart | undefined {
    const { parts } = this.#shown;
    const place =
      parts.find((part) => part.key === key && part.send === this.#send) ??
      parts.find(({ send }) => send !== this.#send);
    return place && Object.assign(place, { send: this.#send, key });
  }

  async #upload(file: OutgoingFile, key: string, signal?: AbortSignal): Promise<void> {
    const { adapter, quirks } = this.#link;
    const { sent } = this.#sender;
    if (await sent.has(key)) return;
    signal?.throwIfAborted();
    this.#drafts.check({ files: [file] }, this.#sender.target.threadId);
    await this.#call((threadId) => quirks.files?.upload(adapter, threadId, file));
    await sent.add(key);
  }

  async #show(drafts: Draft[], key: string, place: ShownPart | undefined): Promise<unknown> {
    const { partial } = this.#sender;
    const digest = hash('sha1', JSON.stringify(drafts[0]), 'base64');
    if (place?.digest === digest) return place;

    if (place && (await this.#edit(place, drafts))) {
      place.digest = digest;
      if (!partial) this.#save();
      return place;
    }
    const result = await this.#withFallback(drafts, (threadId, draft) => this.#post(threadId, draft));
    const { id } = Object(result) as { id?: unknown };
    if (typeof id !== 'string' || !id) return result;
    if (place) {
      // It could not be edited, and should not stand beside its successor.
      await this.#delete(place.id).catch(() => {});
      Object.assign(place, { id, digest });
    } else this.#shown.parts.push({ id, send: this.#send, key, digest });
    this.#save();
    return result;
  }

  /** False if the message is gone, or the platform will not change it. */
  async #edit(place: ShownPart, drafts: Draft[]): Promise<boolean> {
    const { adapter, quirks } = this.#link;
    if (!quirks.edits) return false;
    // From here on nobody knows what it shows, until the platform has answered.
    place.digest = undefined;
    await this.#shown.save();
    try {
      await this.#withFallback(drafts, (threadId, draft) => quirks.edits?.edit(adapter, threadId, place.id, draft));
      return true;
    } catch (error) {
      if (this.#sender.partial || !isFinal(error)) throw error;
      return false;
    }
  }

  #post(threadId: string, draft: Draft): Promise<unknown> {
    const { adapter, quirks } = this.#link;
    const isRich = draft.kind === 'markdown' || draft.buttons.length > 0;
    return isRich && quirks.post ? quirks.post(adapter, threadId, draft) : adapter.postMessage(threadId, toPost(draft));
  }

  #delete(id: string): Promise<unknown> {
    const { adapter, quirks } = this.#link;
    return this.#call((threadId) => quirks.edits?.remove(adapter, threadId, id));
  }

  async #withFallback(
    [draft, ...others]: Draft[],
    call: (threadId: string, draft: Draft) => unknown,
  ): Promise<unknown> {
    try {
      return await this.#call((threadId) => call(threadId, draft as Draft));
    } catch (error) {
      if (others.length === 0 || !isFinal(error) || [401, 403, 404].includes(readFailure(error).status ?? 0))
        throw error;
      return this.#withFallback(others, call);
    }
  }

  async #call(work: (threadId: string) => unknown): Promise<unknown> {
    try {
      return await work(this.#sender.target.threadId);
    } catch (cause) {
      throw sendFailure(this.#sender, cause);
    }
  }

  #save(): void {
    this.saving = this.#shown.save();
    this.saving.catch(() => {});
  }
}

function identify(file: OutgoingFile, index: number) {
  return { file, digest: hash('sha256', JSON.stringify([index, file.name, hash('sha256', file.data)])).slice(0, 16) };
}

function isFinal(error: unknown): boolean {
  return error instanceof ChatError && error.retryable === false;
}
