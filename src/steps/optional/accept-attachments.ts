import { hash } from 'node:crypto';
import { z } from 'zod';
import {
  CHAT_INTAKE_FAILED_ERROR_CODE,
  ChatError,
  type ChatIncoming,
  checkOptions,
  checkText,
  type IntakeContext,
  type IntakeMiddleware,
  InvalidAgentDefinitionError,
  inspectFile,
  type Json,
  readFailure,
  sleep,
  ValidationError,
} from '../public.js';

/** A downloaded attachment. */
export interface AttachmentFile {
  /** 64 hex digits: safe as a file name, and the same on a redelivery. */
  key: string;
  data: Buffer;
  /** `image`, `video`, `audio` or `file`. */
  type: string;
  /** The sender's choice. Never use it as a path. */
  name?: string;
  /** What the sender declared, or if that says nothing, what the bytes are. */
  mimeType?: string;
  /** The length of `data`. */
  size: number;
}

interface AttachmentOptions {
  /**
   * Stores a file, and returns what the agents get as its `ref`. A `ValidationError` refuses the message.
   * Without it, the host stores the file with the run, and a model is shown images, PDFs and texts.
   */
  save?: (file: AttachmentFile) => Json | Promise<Json>;
  /** The limit for each file. Default 20 MiB. */
  maxBytes?: number;
}

type Attachment = ChatIncoming['message']['attachments'][number];
type Download = Omit<AttachmentFile, 'key'>;
type Downloadable = Pick<Attachment, 'data'> & { fetchData?(maxBytes: number): Promise<Buffer | ArrayBuffer> };
type Missing = { file: Attachment; error: unknown };

const MISPLACED = `Step "acceptAttachments" stands before "allowMessage", where it would serve strangers. Add it with intake.replace('checkText', …).`;
const optionsSchema = z
  .strictObject({ save: z.function().optional(), maxBytes: z.int().min(1).optional() })
  .refine((options) => Object.keys(options).length > 0, 'expected "save" or "maxBytes", or no options at all')
  .optional();
const refSchema = z.json();
/** What a sender declares for a file that it does not know. */
const UNKNOWN_TYPE = /^$|\/octet-stream/i;
/** How long a message's failed downloads are tried again. Platforms wait 3 to 30 s for a webhook's answer. */
const RETRY_MS = { inWebhook: 8000, elsewhere: 60_000 };
/** How long all of a message's downloads may take, since one may hang. */
const TOTAL_MS = 120_000;
const FIRST_DELAY_MS = 500;
const MAX_DELAY_MS = 10_000;

/**
 * Lets files and their captions in. Each file is downloaded and saved before the runs are stored.
 * One that cannot be downloaded in time is listed in `missingFiles`, and the message goes on without it.
 *
 * @example channel.intake.replace('checkText', acceptAttachments());
 */
export function acceptAttachments(options?: AttachmentOptions): IntakeMiddleware {
  checkOptions('acceptAttachments', optionsSchema, options);
  const { save, maxBytes = 20 * 1024 * 1024 } = options ?? {};
  const requireText = checkText();

  return async function acceptAttachments(ctx, next) {
    if (!ctx.incoming.message.attachments?.length) return requireText(ctx, next);
    if (!ctx.subscribed) {
      ctx.outcome = { status: 'skipped', reason: 'no subscriber' };
      return;
    }
    try {
      if (!ctx.allowed) throw new InvalidAgentDefinitionError(MISPLACED);
      // All are downloaded first, so that a file that is too large leaves none of the others saved.
      const { files, missing } = await downloadAll(ctx, maxBytes);
      const { message } = ctx.payload;
      if (files.length > 0) message.attachments = await saveAll(ctx, files, save);
      else if (!(message.text?.trim() || message.forwarded?.text.trim()))
        throw refusal(`it has only a file, and ${problemOf(missing)}`);
      if (missing.length > 0) {
        message.missingFiles = missing.map(({ file: { type, name } }) => ({ type, ...(name && { name }) }));
        ctx.report(intakeError(ctx, `a message goes on without a file: ${problemOf(missing)}`));
      }
    } catch (cause) {
      ctx.outcome =
        cause instanceof ValidationError
          ? { status: 'refused', error: cause }
          : { status: 'failed', error: intakeError(ctx, 'a file could not be downloaded or saved', cause) };
      return;
    }
    await next();
  };
}

async function downloadAll(ctx: IntakeContext, maxBytes: number) {
  const { attachments } = ctx.incoming.message;
  const checkSize = (size = 0) => {
    if (size > maxBytes) throw refusal(`a file is above the limit of ${maxBytes} bytes`);
  };
  for (const { size } of attachments) checkSize(size);

  ctx.signal.throwIfAborted();
  const download = downloader(ctx, maxBytes);
  const files: Download[] = [];
  const missing: Missing[] = [];
  for (const file of attachments) {
    const data = await download(file).catch((error: unknown) => void missing.push({ file, error }));
    ctx.signal.throwIfAborted();
    // A stop has cut its retries short, so it is left for the next start.
    if (!data && ctx.redelivers) ctx.stopping.throwIfAborted();
    if (!data) continue;
    // The declared size may be missing or wrong.
    checkSize(data.length);
    const { type, name, mimeType: declared = '' } = file;
    const mimeType = (UNKNOWN_TYPE.test(declared) && (await inspectFile(data)).mimeType) || declared;
    files.push({ data, type, ...(name && { name }), ...(mimeType && { mimeType }), size: data.length });
  }
  return { files, missing };
}

/** Downloads the files of one message, which share its time. Any failure is tried again, unless it is known to be final. */
function downloader({ clock, signal, stopping, inWebhook }: IntakeContext, maxBytes: number) {
  const end = clock.now() + TOTAL_MS;
  let retryUntil: number | undefined;

  async function inTime(file: Attachment): Promise<Buffer> {
    const done = new AbortController();
    const late = sleep(clock, end - clock.now(), signal, done.signal).then(() =>
      Promise.reject(final('It took too long')),
    );
    return await Promise.race([fetchBytes(file, maxBytes), late]).finally(() => done.abort());
  }

  return async (file: Attachment): Promise<Buffer> => {
    for (let delayMs = FIRST_DELAY_MS; ; delayMs = Math.min(2 * delayMs, MAX_DELAY_MS)) {
      try {
        return await inTime(file);
      } catch (error) {
        retryUntil ??= Math.min(end, clock.now() + (inWebhook ? RETRY_MS.inWebhook : RETRY_MS.elsewhere));
        const { kind, retryAfterMs = 0 } = readFailure(error, clock.now());
        const waitMs = Math.max(delayMs, retryAfterMs);
        if (kind === 'final' || clock.now() + waitMs > retryUntil || stopping.aborted) throw error;
        await sleep(clock, waitMs, stopping);
      }
    }
  };
}

/** A download that would read any length is told where to stop. */
async function fetchBytes(file: Downloadable, maxBytes: number): Promise<Buffer> {
  const data = file.data ?? (await file.fetchData?.(maxBytes));
  // Its `url` is never fetched: it may point anywhere.
  if (!data) throw final('The adapter has no download for it');
  return Buffer.isBuffer(data) ? data : Buffer.from(await new Blob([data]).arrayBuffer());
}

function final(advice: string): Error {
  return Object.assign(new Error(advice), { retryable: false, advice });
}

/** Leaves the error itself out, since it may quote the file's address, and so a token. */
function problemOf([first]: Missing[]): string {
  const { status } = readFailure(first?.error);
  const { advice } = Object(first?.error) as { advice?: string };
  return `its download failed${status ? ` with ${status}` : ''}${advice ? `. ${advice}` : ''}`;
}

async function saveAll(ctx: IntakeContext, files: Download[], save: AttachmentOptions['save']) {
  if (!save && !ctx.host.keepsFiles) {
    throw new InvalidAgentDefinitionError('acceptAttachments: this host keeps no files. Pass "save".');
  }
  const saved = [];
  for (const [index, { data, ...description }] of files.entries()) {
    // The bytes are part of the key: an edit keeps its message's id, and must not overwrite a stored run's file.
    const ref = save
      ? await save({ key: ctx.key(index, hash('sha256', data)), data, ...description })
      : ctx.keepFile(data);
    if (!refSchema.safeParse(ref).success) {
      throw new InvalidAgentDefinitionError('acceptAttachments: "save" must return a JSON value, such as the key.');
    }
    saved.push({ ...description, ref });
  }
  return saved;
}

function refusal(problem: string): ValidationError {
  return new ValidationError(`A message was refused: ${problem}.`, { unreadable: true });
}

function intakeError({ channel, incoming }: IntakeContext, problem: string, cause?: unknown): ChatError {
  const message = `Channel "${channel.name}", adapter "${incoming.adapter}": ${problem}.`;
  return new ChatError(CHAT_INTAKE_FAILED_ERROR_CODE, message, { cause });
}
