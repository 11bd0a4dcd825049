import { z } from 'zod';
import { InvalidAgentDefinitionError } from '../../core/errors.js';
import { checkOptions, countSchema } from '../../core/options.js';
import type { EngineOptions } from '../engine/options.js';
import type { AppModule } from '../module.js';
import { createSqliteStore } from '../stores/sqlite/index.js';

/** At most `points` requests from one address in `duration` seconds. */
export type RateLimit = { points: number; duration: number };

export interface HttpOptions {
  /** Default 3000. With 0 the system picks one. */
  port?: number;
  /** Default `127.0.0.1`. */
  hostname?: string;
  /** Default 5,000 a second. */
  rateLimit?: RateLimit | false;
  /** By channel name: a limit of its own instead of the general one, or none. */
  channelRateLimits?: Record<string, RateLimit | false>;
  /** The secret with which the owner signs in at `/console` and `/approvals`. Without one, they are not served. */
  ownerToken?: string;
}

export interface AppOptions
  extends Omit<EngineOptions, 'store' | 'channels'>,
    Partial<Pick<EngineOptions, 'store' | 'channels'>> {
  modules?: readonly AppModule[];
  http?: HttpOptions;
}

const rateLimitSchema = z.union(
  [z.literal(false), z.strictObject({ points: countSchema, duration: countSchema.max(86_400) })],
  'expected false or { points, duration }',
);

/** @internal */
export const httpSchema = z.strictObject({
  port: z.int().min(0).max(65_535).optional(),
  hostname: z.string().min(1).optional(),
  rateLimit: rateLimitSchema.optional(),
  channelRateLimits: z.record(z.string(), rateLimitSchema).optional(),
  ownerToken: z.string().trim().min(16, 'expected at least 16 characters, so that it cannot be guessed').optional(),
});

const optionsSchema = z.object({
  modules: z.array(z.object({ channels: z.array(z.unknown()) }, 'expected a chatModule()')).optional(),
  channels: z.array(z.unknown()).optional(),
  http: httpSchema.optional(),
});

/** Checks what the engine does not, and returns the app's channels. */
export function checkAppOptions(options: AppOptions): EngineOptions['channels'] {
  checkOptions('createApp', optionsSchema, options);
  const channels = [...(options.channels ?? []), ...(options.modules ?? []).flatMap((module) => module.channels)];
  checkRateLimitNames('createApp', options.http, channels);
  return channels;
}

export function checkRateLimitNames(owner: string, http: HttpOptions | undefined, channels: { name: string }[]): void {
  for (const name of Object.keys(http?.channelRateLimits ?? {})) {
    if (!channels.some((channel) => channel.name === name)) {
      throw new InvalidAgentDefinitionError(`${owner}: "http.channelRateLimits" names "${name}", which is no channel.`);
    }
  }
}

export const defaultStore = () => createSqliteStore({ path: 'chatlane.sqlite' });
