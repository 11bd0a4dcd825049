import type { PlatformFailure } from '../../core/failure.js';

type AdapterError = { code?: string; message?: string; resourceType?: string };

/** Telegram answers 400 for a file or a message whatever is wrong with it, so only its words tell. */
export function readError({ code, message = '', resourceType }: AdapterError): PlatformFailure {
  if (resourceType === 'file') return { status: 410, advice: 'Telegram has no download path for the file' };
  if (message.includes('file is too big'))
    return { status: 413, advice: 'Telegram lets a bot download files of up to 20 MB' };
  if (message.includes('message to delete not found')) return { status: 404 };
  return code === 'VALIDATION_ERROR' ? { status: 400, temporary: message.includes('temporarily unavailable') } : {};
}
