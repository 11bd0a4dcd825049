import { type ChatTarget, decodeAddress, encodeAddress } from '../core/address.js';
import { toError, ValidationError } from '../core/errors.js';
import type { Link } from './link.js';
import { type ChatChannelOptions, wrongOption } from './options.js';

export type Destination = { address: string; target: ChatTarget; link: Link };

/** Turns one channel's chats into addresses and back. */
export class AddressBook {
  readonly defaultAddress: string | undefined;
  readonly links: Map<string, Link>;
  readonly #maxChars: number | undefined;
  /** Several steps ask for the same chat's address in turn. */
  #last: (ChatTarget & { address: string }) | undefined;

  constructor(links: Map<string, Link>, { addressMaxChars, defaultAddress }: ChatChannelOptions) {
    this.links = links;
    this.#maxChars = addressMaxChars;
    try {
      this.defaultAddress = typeof defaultAddress === 'object' ? this.to(defaultAddress) : defaultAddress;
      if (this.defaultAddress !== undefined) this.lookUp(this.defaultAddress);
    } catch (error) {
      throw wrongOption(`"defaultAddress": ${toError(error).message}`);
    }
  }

  to(target: ChatTarget): string {
    const { name: adapter } = this.link(target?.adapter);
    const { threadId } = target;
    if (this.#last?.adapter !== adapter || this.#last.threadId !== threadId) {
      this.#last = { adapter, threadId, address: encodeAddress(target, this.#maxChars) };
    }
    return this.#last.address;
  }

  lookUp(address = this.defaultAddress): Destination {
    if (address === undefined) throw new ValidationError('A send needs an address, or a channel with defaultAddress.');
    const target = decodeAddress(address, this.#maxChars);
    return { address, target, link: this.link(target.adapter) };
  }

  link(adapter: string): Link {
    const link = this.links.get(adapter);
    if (link) return link;
    throw new ValidationError(`The channel has no such adapter. It has: ${[...this.links.keys()].join(', ')}.`);
  }
}
