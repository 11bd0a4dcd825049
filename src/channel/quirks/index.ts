import { discord } from './discord.js';
import { gchat } from './gchat.js';
import { github } from './github.js';
import type { Quirks } from './quirks.js';
import { slack } from './slack.js';
import { teams } from './teams.js';
import { telegram } from './telegram.js';
import { whatsapp } from './whatsapp.js';

/** An adapter whose quirks we know, by its default name. */
export type AdapterKind = 'discord' | 'gchat' | 'github' | 'slack' | 'teams' | 'telegram' | 'whatsapp';

export const KNOWN_ADAPTERS: Record<AdapterKind, Quirks> = { discord, gchat, github, slack, teams, telegram, whatsapp };

export function quirksOf(kind: string): Quirks {
  return Object.hasOwn(KNOWN_ADAPTERS, kind) ? KNOWN_ADAPTERS[kind as AdapterKind] : {};
}
