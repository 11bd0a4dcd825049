import { extname } from 'node:path';
import type { OutgoingFile } from '../../core/outgoing.js';

const OFFICE = 'application/vnd.openxmlformats-officedocument';
/** All that Meta takes, by the usual extension. */
const TYPES = new Map(
  Object.entries({
    '.jpg': 'image/jpeg',
    '.jpeg': 'image/jpeg',
    '.png': 'image/png',
    '.aac': 'audio/aac',
    '.amr': 'audio/amr',
    '.mp3': 'audio/mpeg',
    '.m4a': 'audio/mp4',
    '.ogg': 'audio/ogg',
    '.mp4': 'video/mp4',
    '.3gp': 'video/3gpp',
    '.txt': 'text/plain',
    '.csv': 'text/plain',
    '.md': 'text/plain',
    '.json': 'text/plain',
    '.pdf': 'application/pdf',
    '.doc': 'application/msword',
    '.xls': 'application/vnd.ms-excel',
    '.ppt': 'application/vnd.ms-powerpoint',
    '.docx': `${OFFICE}.wordprocessingml.document`,
    '.xlsx': `${OFFICE}.spreadsheetml.sheet`,
    '.pptx': `${OFFICE}.presentationml.presentation`,
  }),
);
const MAX_MB: Record<string, number | undefined> = { image: 5, audio: 16, video: 16 };
const MAX_DOCUMENT_MB = 100;

/** The type to upload a file as. Text of any kind passes as plain text, and keeps its name. */
export function uploadType({ name, mimeType }: OutgoingFile): string | undefined {
  const type = mimeType?.split(';')[0]?.toLowerCase();
  if (!type || type === 'application/octet-stream') return TYPES.get(extname(name).toLowerCase());
  if (type.startsWith('text/') || type === 'application/json') return 'text/plain';
  return [...TYPES.values()].find((known) => known === type);
}

export function fileProblem(file: OutgoingFile): string | undefined {
  const type = uploadType(file);
  if (!type) return `WhatsApp takes only text and the types of ${[...TYPES.keys()].join(' ')}`;
  const megabytes = MAX_MB[type.split('/')[0] ?? ''] ?? MAX_DOCUMENT_MB;
  return file.data.length > megabytes * 2 ** 20 ? `WhatsApp takes up to ${megabytes} MB of ${type}` : undefined;
}
