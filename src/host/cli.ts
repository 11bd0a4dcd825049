#!/usr/bin/env node
import { parseArgs } from 'node:util';
import { toError } from '../core/errors.js';
import { reveal } from '../text/reveal.js';
import { findCommand, OPTIONS, USAGE } from './cli/commands.js';

async function main(): Promise<void> {
  const { values, positionals } = parseArgs({ allowPositionals: true, options: OPTIONS });
  if (values.help) return console.log(USAGE);
  await findCommand(positionals, values)();
}

// A reader such as `head` may have seen enough.
process.stdout.on('error', (error: NodeJS.ErrnoException) => process.exit(error.code === 'EPIPE' ? 0 : 1));

await main().catch((thrown: unknown) => {
  const error = toError(thrown);
  // These are bugs in the file, for which the place matters.
  const isBug = [SyntaxError, ReferenceError, TypeError].some((kind) => error instanceof kind) && !('code' in error);
  console.error(reveal((isBug && error.stack) || error.message));
  process.exit(1);
});
