import type { Adapter, ChatInstance, Message } from 'chat';
import type { Interaction } from '../core/messages.js';

export type ClickEvent = Parameters<ChatInstance['processAction']>[0];
export type CommandEvent = Parameters<ChatInstance['processSlashCommand']>[0];

/** What the platform's raw data adds to an adapter's event, or corrects in it. */
interface Reading {
  /** The same on a redelivery, and different the next time. Without one, each delivery counts. */
  eventId?: string;
  /** As a message written in that place would have it. */
  threadId?: string;
}

export type ClickReading = Reading & Partial<Pick<ClickEvent, 'actionId' | 'value' | 'messageId'>>;

export interface CommandReading extends Reading {
  text?: string;
  /** Replaces the adapter's answer to the webhook. */
  answer?: Response;
  /** Tells the platform that it arrived, if it came by no webhook. */
  acknowledge?(): Promise<unknown>;
}

/** How one adapter hands over clicks, commands and edits. */
export interface Interactions<Inside = unknown> {
  /** Nothing for a click that is no agent's business, such as one in a dialog. */
  readClick?(event: ClickEvent, adapter: Adapter & Inside): ClickReading | undefined;
  readCommand?(event: CommandEvent, adapter: Adapter & Inside): CommandReading;
  /** Runs `work` outside the async context that the adapter keeps for a command. */
  leaveCommand?<Result>(work: () => Result, adapter: Adapter & Inside): Result;
  /** For an adapter that hands an edit over as a message. */
  isEdit?(message: Message): boolean;
}

/** What stands in for a message's text. An edit has its own. */
export function textOf(interaction: Interaction): string | undefined {
  if (interaction.type === 'action') return interaction.value?.trim() ? interaction.value : interaction.id;
  return interaction.type === 'command' ? `/${interaction.name} ${interaction.args}`.trimEnd() : undefined;
}
