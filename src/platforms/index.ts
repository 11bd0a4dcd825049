import { discord } from './discord/index.js';
import { gchat } from './gchat/index.js';
import { github } from './github/index.js';
import type { Quirks } from './quirks.js';
import { slack } from './slack/index.js';
import { teams } from './teams/index.js';
import { telegram } from './telegram/index.js';
import { whatsapp } from './whatsapp/index.js';

/** An adapter whose quirks we know, by its default name. */
export type AdapterKind = 'discord' | 'gchat' | 'github' | 'slack' | 'teams' | 'telegram' | 'whatsapp';

export const KNOWN_ADAPTERS: Record<AdapterKind, Quirks> = { discord, gchat, github, slack, teams, telegram, whatsapp };

export function quirksOf(kind: string): Quirks {
  return Object.hasOwn(KNOWN_ADAPTERS, kind) ? KNOWN_ADAPTERS[kind as AdapterKind] : {};
}
