import { PassThrough } from 'node:stream';

/** A body whose chunks the test writes. */
export const liveText = () => new PassThrough({ objectMode: true }).on('error', () => {});

export async function* chunks(...texts: string[]) {
  yield* texts;
}
