import type { ServerResponse } from 'node:http';
import { text } from 'node:stream/consumers';
import { listen } from './listen.js';

export interface Prompt {
  /** What the user has said in the conversation, the latest last. */
  said: string[];
  /** The part of it since the model's last answer. */
  unanswered: string[];
  /** The size of the whole request, with its instructions and tools. */
  bytes: number;
  tools: number;
}

type Answer = string | Iterable<string> | AsyncIterable<string>;
type Message = { role: string; content: string | { text?: string }[] };

const USAGE = { prompt_tokens: 20, completion_tokens: 15, total_tokens: 35 };

const usersWords = (messages: Message[]) =>
  messages
    .filter(({ role }) => role === 'user')
    .map(({ content }) => (typeof content === 'string' ? content : content.map((part) => part.text).join('')));

/** A model behind OpenAI's streaming chat API. */
export function startModel(think: (prompt: Prompt) => Answer | Promise<Answer>) {
  async function serve(body: string, response: ServerResponse) {
    const { messages, tools = [], stream }: { messages: Message[]; tools?: []; stream?: true } = JSON.parse(body);
    const unanswered = messages.slice(messages.findLastIndex(({ role }) => role === 'assistant') + 1);
    const size = { bytes: Buffer.byteLength(body), tools: tools.length };
    const answer = await think({ said: usersWords(messages), unanswered: usersWords(unanswered), ...size });
    const chunks = typeof answer === 'string' ? [answer] : answer;
    if (!stream) {
      let content = '';
      for await (const chunk of chunks) content += chunk;
      const choices = [{ message: { role: 'assistant', content }, finish_reason: 'stop' }];
      return response.setHeader('content-type', 'application/json').end(JSON.stringify({ choices, usage: USAGE }));
    }
    const send = (event: object) => response.write(`data: ${JSON.stringify(event)}\n\n`);
    response.setHeader('content-type', 'text/event-stream');
    for await (const content of chunks) send({ choices: [{ delta: { content } }] });
    send({ choices: [{ delta: {}, finish_reason: 'stop' }], usage: USAGE });
    return response.end('data: [DONE]\n\n');
  }
  return listen((request, response) => {
    text(request)
      .then((body) => serve(body, response))
      .catch((error) => response.destroy(error));
  });
}
