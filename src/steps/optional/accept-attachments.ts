import { hash } from 'node:crypto';
import { z } from 'zod';
import { CHAT_INTAKE_FAILED_ERROR_CODE } from '../../core/constants.js';
import { ChatError, InvalidAgentDefinitionError, ValidationError } from '../../core/errors.js';
import { STORED_FILE } from '../../core/host.js';
import type { ChatIncoming, Json } from '../../core/messages.js';
import { checkOptions } from '../../core/options.js';
import type { IntakeContext, IntakeMiddleware } from '../../pipeline/intake-context.js';
import { messageKey } from '../../pipeline/message-key.js';
import { checkBehindAllowMessage } from '../../pipeline/placement.js';
import { hasSubscriber } from '../../pipeline/subscribers.js';
import { checkText } from '../intake/check-text.js';

/** A downloaded attachment. */
export interface AttachmentFile {
  /** 64 hex digits: safe as a file name, and the same on a redelivery. */
  key: string;
  data: Buffer;
  /** `image`, `video`, `audio` or `file`. */
  type: string;
  /** The sender's choice, like `mimeType`. Never use it as a path. */
  name?: string;
  mimeType?: string;
  /** The length of `data`. */
  size: number;
}

interface AttachmentOptions {
  /**
   * Stores a file, and returns what the agents get as its `ref`. A `ValidationError` refuses the message.
   * Without it, the host stores the file with the run, and a model is shown images and PDFs.
   */
  save?: (file: AttachmentFile) => Json | Promise<Json>;
  /** The limit for each file. Default 20 MiB. */
  maxBytes?: number;
}

type Attachment = ChatIncoming['message']['attachments'][number];

const optionsSchema = z
  .strictObject({ save: z.function().optional(), maxBytes: z.int().min(1).optional() })
  .refine((options) => Object.keys(options).length > 0, 'expected "save" or "maxBytes", or no options at all')
  .optional();
const refSchema = z.json();

/**
 * Lets files and their captions in. Each file is downloaded and saved before the runs are stored.
 *
 * @example channel.intake.replace('checkText', acceptAttachments());
 */
export function acceptAttachments(options?: AttachmentOptions): IntakeMiddleware {
  checkOptions('acceptAttachments', optionsSchema, options);
  const { save, maxBytes = 20 * 1024 * 1024 } = options ?? {};
  const requireText = checkText();

  return async function acceptAttachments(ctx, next) {
    if (!ctx.incoming.message.attachments?.length) return requireText(ctx, next);
    if (!hasSubscriber(ctx)) {
      ctx.outcome = { status: 'skipped', reason: 'no subscriber' };
      return;
    }
    try {
      checkBehindAllowMessage(ctx, 'acceptAttachments', "intake.replace('checkText', …)");
      // All are downloaded first, so that a file that is too large leaves none of the others saved.
      const files = await downloadAll(ctx, maxBytes);
      ctx.payload.message.attachments = await saveAll(files, save ?? keepInHost(ctx));
    } catch (cause) {
      ctx.outcome =
        cause instanceof ValidationError
          ? { status: 'refused', error: cause }
          : { status: 'failed', error: notTaken(ctx, cause) };
      return;
    }
    await next();
  };
}

async function downloadAll(ctx: IntakeContext, maxBytes: number): Promise<AttachmentFile[]> {
  const { attachments } = ctx.incoming.message;
  const checkSize = (size = 0) => {
    if (size > maxBytes) throw refusal(`a file is above the limit of ${maxBytes} bytes`);
  };
  for (const { size } of attachments) checkSize(size);

  const files: AttachmentFile[] = [];
  for (const [index, attachment] of attachments.entries()) {
    ctx.signal.throwIfAborted();
    const data = await download(attachment);
    // The declared size may be missing or wrong.
    checkSize(data.length);
    const { type, name, mimeType } = attachment;
    // An edit keeps its message's id, and must not overwrite the file that a stored run refers to.
    const key = messageKey(ctx, index, hash('sha256', data));
    files.push({ key, data, type, ...(name && { name }), ...(mimeType && { mimeType }), size: data.length });
  }
  return files;
}

async function download(attachment: Attachment): Promise<Buffer> {
  let data: Buffer | Blob | ArrayBuffer | undefined;
  try {
    data = attachment.data ?? (await attachment.fetchData?.());
  } catch (error) {
    // The Chat SDK's adapters have a limit of their own, which no redelivery gets past. It has no error code.
    if (/exceeds the download limit/.test(String(error))) throw refusal("a file is above the adapter's download limit");
    throw error;
  }
  // Its `url` is never fetched: it may point anywhere.
  if (!data) throw refusal('it has an attachment that the adapter cannot download');
  return Buffer.isBuffer(data) ? data : Buffer.from(await new Blob([data]).arrayBuffer());
}

function keepInHost(ctx: IntakeContext) {
  if (!ctx.host.keepsFiles)
    throw new InvalidAgentDefinitionError('acceptAttachments: this host keeps no files. Pass "save".');
  return ({ key, data }: AttachmentFile) => {
    const ref = STORED_FILE + key;
    (ctx.files ??= []).push({ ref, data });
    return ref;
  };
}

async function saveAll(files: AttachmentFile[], save: NonNullable<AttachmentOptions['save']>) {
  const saved = [];
  for (const { key, data, ...description } of files) {
    const ref = await save({ key, data, ...description });
    if (!refSchema.safeParse(ref).success) {
      throw new InvalidAgentDefinitionError('acceptAttachments: "save" must return a JSON value, such as the key.');
    }
    saved.push({ ...description, ref });
  }
  return saved;
}

function refusal(problem: string): ValidationError {
  return new ValidationError(`A message was refused: ${problem}.`);
}

function notTaken({ channel, incoming }: IntakeContext, cause: unknown): ChatError {
  const message = `Channel "${channel.name}", adapter "${incoming.adapter}": a file could not be downloaded or saved.`;
  return new ChatError(CHAT_INTAKE_FAILED_ERROR_CODE, message, { cause });
}
