import { z } from 'zod';
import { countSchema, functionSchema, timeoutSchema } from '../core/options.js';
import type { AdapterProfile } from './profile.js';

const [count, hook] = [countSchema.optional(), functionSchema.optional()];
const ability = z.union([z.boolean(), functionSchema], 'expected true, false or a function').optional();
const rate = { posts: countSchema, perMs: timeoutSchema };

/** Not a union, whose error would not say which of the object's members is wrong. */
const unless = (isOther: (value: unknown) => boolean, schema: z.ZodType) =>
  z.preprocess((value) => (isOther(value) ? undefined : value), schema.optional()).optional();
const orFalse = (shape: z.ZodRawShape) => unless((value) => value === false, z.strictObject(shape));

export const profileSchema = z.strictObject({
  maxChars: count,
  escape: hook,
  markdown: ability,
  post: hook,
  edits: orFalse({
    everyMs: z.union([z.int32().min(0), functionSchema], 'expected milliseconds, or a function that returns them'),
    appendOnly: z.boolean().optional(),
    edit: hook,
    remove: hook,
  }),
  files: orFalse({ maxBytes: count, problem: hook, upload: hook }),
  buttons: orFalse({
    max: count,
    labelChars: count,
    idChars: count,
    valueChars: count,
    urlChars: count,
    maxBytes: count,
    textChars: count,
    links: ability,
    questions: z.boolean().optional(),
    problem: hook,
  }),
  reactions: ability,
  typing: ability,
  clearTyping: hook,
  history: ability,
  rate: orFalse({
    ...rate,
    chat: unless((value) => typeof value === 'function', z.strictObject(rate)),
    edits: z.strictObject(rate).optional(),
  }),
  tenantOf: hook,
  asTenant: hook,
  redelivers: z.boolean().optional(),
  serve: hook,
  serves: z
    .strictObject({ methods: z.array(z.string()), subpaths: z.instanceof(RegExp), bodyLimitBytes: countSchema })
    .partial()
    .optional(),
  handsOverLate: z.boolean().optional(),
  readError: hook,
  readClick: hook,
  readCommand: hook,
  readReaction: hook,
  readQuotes: hook,
  threadUnder: hook,
  botNames: hook,
  isNotice: hook,
} satisfies Record<keyof AdapterProfile, z.ZodType>);
