import type { Adapter } from 'chat';
import * as discord from './discord/profile.js';
import * as gchat from './gchat/profile.js';
import * as github from './github/profile.js';
import type { Patches } from './patches.js';
import type { AdapterProfile } from './profile.js';
import * as slack from './slack/profile.js';
import * as teams from './teams/profile.js';
import * as telegram from './telegram/profile.js';
import * as twilio from './twilio/profile.js';
import * as whatsapp from './whatsapp/profile.js';

interface Platform {
  profile(adapter: Adapter): AdapterProfile;
  patches: Patches;
}

export const KNOWN_ADAPTERS = { discord, gchat, github, slack, teams, telegram, twilio, whatsapp };

/** A known adapter, by its default name. */
export type AdapterKind = keyof typeof KNOWN_ADAPTERS;

export function platformOf(kind: string): Platform {
  return Object.hasOwn(KNOWN_ADAPTERS, kind)
    ? KNOWN_ADAPTERS[kind as AdapterKind]
    : { profile: () => ({}), patches: {} };
}
