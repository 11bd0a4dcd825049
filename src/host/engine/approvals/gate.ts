import { decodeAddress, encodeAddress } from '../../../core/address.js';
import { describe, type WholeContent } from '../replies/content.js';
import type { Destination, Sender } from '../replies/send.js';
import { checkUnchanged, requestApproval } from './request.js';

/** Throws for a chat that the channel cannot reach, so that the owner is not asked in vain. */
export function checkReachable({ channel, address }: Destination): void {
  channel.to(decodeAddress(address, Infinity));
}

/** Asks the owner. Resolves to what they saw, even if a replay has come up with other words or another chat. */
export async function throughGate<Asked extends object>(
  sender: Sender,
  position: string,
  content: Asked,
  to: Destination,
): Promise<[Asked, Destination]> {
  const { channel, address } = to;
  checkReachable(to);
  const wanted = { channel: channel.name, to: decodeAddress(address, Infinity), ...content };
  const approved = (await requestApproval(sender, position, {
    title: 'Approval needed',
    body: `Agent "${sender.attempt.claim.request.agent}" wants to write to another chat.`,
    arguments: JSON.parse(JSON.stringify(wanted)),
  })) as unknown as typeof wanted;
  checkUnchanged(approved.channel, channel.name);
  return [approved, { channel, address: encodeAddress(approved.to, Infinity) }];
}

/** The same for a message, whose files the owner sees by name, size and digest. */
export async function approveMessage(
  sender: Sender,
  position: string,
  content: WholeContent,
  to: Destination,
): Promise<[WholeContent, Destination]> {
  const described = describe(content);
  const [{ title, body, format, buttons, files }, destination] = await throughGate(sender, position, described, to);
  checkUnchanged(files, described.files);
  return [{ title, body, format, buttons, files: content.files }, destination];
}
