import type { Adapter } from 'chat';
import { CHAT_TEXT_MAX_CHARS } from '../core/constants.js';
import { keepAnswers } from './adapter-error.js';
import * as discord from './discord/profile.js';
import * as gchat from './gchat/profile.js';
import * as github from './github/profile.js';
import type { Patches } from './patches.js';
import { keepLogPrivate, type Logs } from './private-log.js';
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

/** An adapter may be wrapped more than once, and is patched the first time. */
const patched = new WeakSet<Adapter>();

/** Patches a known adapter, and says what is known of it. With `misfit`, it has to be refused, for that reason. */
export function platformOf(
  kind: string,
  adapter: Adapter,
): { profile: AdapterProfile; patches: Patches; misfit?: string } {
  if (!Object.hasOwn(KNOWN_ADAPTERS, kind)) return { profile: {}, patches: {} };
  const { profile, patches }: Platform = KNOWN_ADAPTERS[kind as AdapterKind];
  if (!isReal(adapter)) {
    // A test double has no insides, so it gets only what needs none.
    const { maxChars = CHAT_TEXT_MAX_CHARS, escape, readError } = profile(adapter);
    return { profile: { maxChars, escape, readError }, patches: { channel: patches.channel } };
  }
  const lacking = missing(adapter, patches.needs);
  if (lacking.length > 0) {
    const misfit = `it has no ${lacking.join(', ')}. Install @chat-adapter/${kind}@${patches.testedVersion}, which is tested`;
    return { profile: {}, patches: {}, misfit };
  }
  if (!patched.has(adapter)) {
    patched.add(adapter);
    keepLogPrivate(adapter as Adapter & Logs);
    patches.apply?.(adapter);
    if (patches.losesAnswers) keepAnswers(adapter);
  }
  return { profile: { maxChars: CHAT_TEXT_MAX_CHARS, ...profile(adapter) }, patches };
}

/** These tell a real adapter from a test double of the same name. Two are enough, in case one is renamed. */
const REAL_MEMBERS = ['chat', 'logger', 'formatConverter'];

function isReal(adapter: object): boolean {
  return REAL_MEMBERS.filter((member) => member in adapter).length >= 2;
}

/** Those of the members that an adapter lacks. */
function missing(adapter: object, members = ''): string[] {
  return [...new Set(members.match(/\S+/g))].filter((member) => {
    const path = member.replace('()', '').split('.');
    const name = path.pop() as string;
    const owner: object = Object(path.reduce((owner, key) => Reflect.get(Object(owner), key), adapter));
    return member.endsWith('()') ? typeof Reflect.get(owner, name) !== 'function' : !(name in owner);
  });
}
