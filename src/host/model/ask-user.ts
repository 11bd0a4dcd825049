import { z } from 'zod';
import { asTyped } from '../../core/question.js';
import { defineTool, type Tool } from './tools.js';

const inputSchema = z.object({
  question: z.string().describe('The question, as plain text.'),
  options: z.array(z.string()).nullish().describe('Short answers to choose from. The user may also write their own.'),
});

/**
 * A tool with which a model asks the sender a question, and waits. Its result is `{ text, option? }`, as that of `context.ask`.
 *
 * @example tools: { askUser: askUser() }
 */
export function askUser(): Tool<z.output<typeof inputSchema>> {
  return defineTool({
    title: 'Asking a question',
    description:
      'Asks the user one question in the chat, and returns their answer. Use it when you cannot go on without their choice, or a fact that only they have.',
    inputSchema,
    repeatable: true,
    async execute({ question, options: given }, { context }) {
      // Models pass blank options, and the same one twice.
      const labels = (given ?? []).map((label) => label.trim()).filter(Boolean);
      const typed = labels.map(asTyped);
      const distinct = labels.filter((label, index) => typed.indexOf(asTyped(label)) === index);
      const options = distinct.map((label, index) => ({ id: `${index + 1}`, label }));
      const answer = await context.ask({ body: question, options });
      if (!answer) return 'The user did not answer in time.';
      return { ...answer, option: options.find(({ id }) => id === answer.option)?.label };
    },
  });
}
