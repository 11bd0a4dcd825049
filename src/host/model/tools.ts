import { z } from 'zod';
import { checkOptions, functionSchema } from '../../core/options.js';
import type { RunContext } from '../../core/run.js';

interface Trust {
  /** Each call in a tainted run waits for the owner. */
  guardWhenTainted?: boolean;
}

export interface Tool<Input = never> {
  /** Its name for people, as `showProgress` lists it. */
  title?: string;
  description: string;
  /** A zod schema. */
  inputSchema: { '~standard': { types?: { output: unknown } | undefined } };
  /** Its result goes to the model, as JSON. */
  execute: (input: Input, call: { context: RunContext }) => unknown;
  trust?: Trust;
  /** A call that a crash or a timeout has cut off is made again. Otherwise the model is told that it has no result. */
  repeatable?: boolean;
}

/** A tool of the AI SDK or of an MCP client. It is guarded in a tainted run, unless its `trust` says otherwise. */
export interface SdkTool extends Pick<Tool, 'title' | 'trust' | 'repeatable'> {
  inputSchema: object;
}

/** What the AI SDK passes a tool beside its input. */
export type CallOptions = { toolCallId: string; messages: unknown; abortSignal?: AbortSignal; context?: unknown };

/** Either kind, as it is called. */
export interface AnyTool extends SdkTool {
  type?: string;
  execute?(input: unknown, call: CallOptions): unknown;
  needsApproval?: boolean | ((input: unknown, call: CallOptions) => unknown);
  toModelOutput?(call: { toolCallId: string; input: unknown; output: unknown }): unknown;
}

/** The mark of ai 7's `toolSearch()`, whose `execute` the AI SDK replaces in each step. */
const TOOL_SEARCH = Symbol.for('vercel.ai.toolSearch');
export const RUN_BY_PROVIDER =
  'its provider runs it, so it cannot wait for the owner. Add trust: { guardWhenTainted: false }';

const trust = z.strictObject({ guardWhenTainted: z.boolean().optional() }).optional();

const repeatable = z.boolean().optional();

const toolSchema = z.strictObject({
  title: z.string().optional(),
  description: z.string(),
  inputSchema: z.custom((schema) => '~standard' in Object(schema), 'expected a zod schema'),
  execute: functionSchema,
  trust,
  repeatable,
});

const callableSchema = z
  .looseObject({
    inputSchema: z.custom((schema) => Object(schema) === schema, 'expected a schema'),
    execute: functionSchema.optional(),
    trust,
    repeatable,
  })
  .superRefine((tool, check) => {
    if (tool.execute) return;
    if (tool.type !== 'provider') check.addIssue('expected a tool with "execute"');
    else if (mayNeedApproval(tool as AnyTool, true)) {
      check.addIssue(RUN_BY_PROVIDER);
    }
  });

export const anyToolSchema = z
  .custom(
    (tool) => !Object(tool).deferLoading && !(TOOL_SEARCH in Object(tool)),
    'toolSearch() and deferLoading need a ToolLoopAgent',
  )
  .pipe(callableSchema);

export function defineTool<Input>(
  tool: Omit<Tool<NoInfer<Input>>, 'inputSchema'> & {
    inputSchema: { '~standard': { types?: { output: Input } | undefined } };
  },
): Tool<Input> {
  checkOptions('defineTool', toolSchema, tool);
  // Spelled out, since a tool that says nothing of its trust is somebody else's.
  return { ...tool, trust: { guardWhenTainted: tool.trust?.guardWhenTainted ?? false } };
}

export function isWrappable(tool: object | undefined): boolean {
  return Boolean((tool as AnyTool | undefined)?.execute) && !(TOOL_SEARCH in Object(tool));
}

export function isGuarded({ trust }: SdkTool): boolean {
  return trust?.guardWhenTainted ?? true;
}

/** Whether a call of this tool can have to wait for the owner. */
export function mayNeedApproval(tool: SdkTool, tainted: boolean): boolean {
  return (tainted && isGuarded(tool)) || Boolean((tool as AnyTool).needsApproval);
}
