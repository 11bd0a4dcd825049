import { z } from 'zod';
import { type ChatChannel, isChatChannel } from '../channel/chat-channel.js';
import { checkOptions } from '../core/options.js';

/** What a module contributes to an app. */
export interface AppModule {
  readonly name: string;
  readonly channels: readonly ChatChannel[];
}

const optionsSchema = z.strictObject({ channel: z.custom(isChatChannel, 'expected a chatChannel()') });

/** Gives a channel to `createApp`, which starts it, stops it and serves its webhooks. */
export function chatModule(options: { channel: ChatChannel }): AppModule {
  checkOptions('chatModule', optionsSchema, options);
  return { name: `chamvi:channel:${options.channel.name}`, channels: [options.channel] };
}
