import { type ChannelMessage, type PostedParts, paragraphs, type SentKeys, type Shown } from '../../core/outgoing.js';
import type { SharedOutboundContext } from '../../pipeline/outbound-rules.js';
import type { Abilities } from '../../platforms/abilities.js';

type Pass = Pick<SharedOutboundContext, 'message' | 'text'>;
type Post = { message: ChannelMessage; text: string };
type Send = { message: ChannelMessage; posted: PostedParts; profile: Abilities; onShown: (shown: Shown) => void };

/** Follows one send through the outbound steps, and tells its sender what the chat got. */
export class SendRecorder {
  readonly #send: Send;
  /** The send's own context, and that of each `ctx.send`. */
  readonly #passes: Pass[] = [];
  /** What each default post was made of, by its key. A step may change `ctx.text` afterwards. */
  readonly #prepared = new Map<string, Post>();
  readonly #splits: { whole: string; parts: string[] }[] = [];
  readonly #arrived = new Set<string>();
  readonly #uploadIds: string[] = [];
  #ended = false;

  constructor(send: Send) {
    this.#send = send;
  }

  readonly follow = (pass: Pass): void => void this.#passes.push(pass);
  readonly uploaded = (id: string): void => void this.#uploadIds.push(id);
  readonly split = (whole: string, parts: string[]): void => void this.#splits.push({ whole, parts });

  prepared(text: string, message: ChannelMessage): void {
    this.#prepared.set(message.key, { text, message });
  }

  readonly arrived = (key: string): void => {
    // The default post says so, and then `sent.add` again.
    if (this.#arrived.has(key)) return;
    this.#arrived.add(key);
    // Once its own key is on record, a retry does not come here again. And a post may outlast the wait for it.
    if (key === this.#send.message.key || this.#ended) this.#tell(this.#posts());
  };

  watching(sent: SentKeys): SentKeys {
    return {
      has: (key) => {
        const has = sent.has(key);
        if (has === true) this.#arrived.add(key);
        return has;
      },
      add: (key) => {
        this.arrived(key);
        return sent.add(key);
      },
    };
  }

  end(succeeded: boolean): void {
    this.#ended = true;
    const posts = this.#posts();
    // A step that posts by itself may record a key of its own.
    if (succeeded && posts.length === 0 && this.#arrived.size > 0) this.#tell(this.#passes.slice(0, 1).map(toPost));
    // After half an edit, the chat still has most of the earlier text.
    else if (succeeded || !this.#send.message.replaces) this.#tell(posts);
  }

  #posts(): Post[] {
    const byKey = new Map<string, Post>();
    for (const pass of this.#passes) {
      const { key } = pass.message;
      if (this.#arrived.has(key)) byKey.set(key, this.#prepared.get(key) ?? toPost(pass));
    }
    return [...byKey.values()];
  }

  #tell(posts: Post[]): void {
    if (posts.length === 0) return;
    const { message, posted, profile, onShown } = this.#send;
    const texts = posts.map(({ text }) => text);
    const isIntact = (parts: string[]) =>
      parts.length === texts.length && parts.every((part, at) => part === texts[at]);
    const files = new Set(posts.flatMap(({ message }) => message.files ?? []));
    const postId = posted.parts[0]?.id;
    const isEdited = profile.edits !== undefined && postId !== undefined;
    onShown({
      key: isEdited ? posted.key : postId ? `${posted.key}#${postId}` : message.key,
      postId,
      replaces: isEdited ? message.replaces?.ids[0] : undefined,
      otherIds: [...posted.parts.slice(1).map(({ id }) => id), ...this.#uploadIds],
      text: this.#splits.find(({ parts }) => isIntact(parts))?.whole ?? paragraphs(...texts),
      format: posts[0]?.message.format,
      files: [...files].map(({ name, mimeType, data }) => ({ name, mimeType, size: data.length })),
      buttons: posts.findLast(({ message }) => message.buttons?.length)?.message.buttons ?? [],
      isServed: profile.serve !== undefined,
    });
  }
}

function toPost({ message, text = paragraphs(message.title, message.body) }: Pass): Post {
  return { message, text };
}
