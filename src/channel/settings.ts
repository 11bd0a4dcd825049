import type { StepChannel } from '../core/channel.js';
import type { ChannelHost } from '../core/host.js';
import type { AddressBook } from './address-book.js';
import type { ChatChannelOptions } from './options.js';

/** What the parts of one channel share. */
export interface Settings {
  readonly channel: StepChannel;
  readonly options: ChatChannelOptions;
  readonly addresses: AddressBook;
  readonly report: (error: Error) => void;
  /** How long a webhook waits for its messages, and so how long one of them may hold up its chat. */
  readonly holdMs: number;
  /** The host of the latest start. It is kept after a stop, so that a late click gets a 503 like a late message. */
  host?: ChannelHost;
}
