import { hash } from 'node:crypto';
import { createAnthropic } from '@ai-sdk/anthropic';
import { type Reply, startStandIn } from '../../platforms/support/stand-in.js';
import { refusal } from './providers.js';

type Block = { type: string; [field: string]: any };
export type Turn = { content: Block[]; stop_reason?: string } | Reply;

export const text = (text: string, more = {}) => ({ type: 'text', text, ...more });
export const thinking = () => ({ type: 'thinking', thinking: 'Let me think.' });
export const use = (name: string, input = {}) => ({ type: 'tool_use', name, input });
export const search = (id = 'srvtoolu_1') => ({
  type: 'server_tool_use',
  id,
  name: 'web_search',
  input: { query: 'q' },
});
export const found = (pages: [url: string, title: string][], id = 'srvtoolu_1') => ({
  type: 'web_search_tool_result',
  tool_use_id: id,
  content: pages.map(([url, title]) => ({ type: 'web_search_result', url, title, encrypted_content: 'x' })),
});
export const webSearch = ({ tools }) => ({
  web_search: { ...tools.webSearch_20250305(), trust: { guardWhenTainted: false } },
});

const blocksOf = (body): Block[] =>
  body.messages.flatMap(({ role, content }) => content.map((one) => ({ role, ...one })));
const signatureOf = ({ system, tools }, earlier: Block[]) => hash('sha1', JSON.stringify([system, tools, earlier]));

/** The texts of a request, and the results that have come since the last of the user's. */
export function read(body) {
  const blocks = blocksOf(body);
  const asked = blocks.findLastIndex(({ role, type }) => role === 'user' && type === 'text');
  return {
    blocks,
    texts: blocks.flatMap(({ text }) => text ?? []),
    question: blocks[asked]!.text as string,
    results: blocks.slice(asked).filter(({ type }) => type === 'tool_result'),
  };
}

function events({ content, stop_reason, usage }) {
  function* deltas({ type, text, thinking, signature, input, citations = [] }: Block) {
    for (const citation of citations) yield { type: 'citations_delta', citation };
    if (type === 'text') for (const word of text.split(/(?<= )/)) yield { type: 'text_delta', text: word };
    if (type === 'thinking')
      yield* [
        { type: 'thinking_delta', thinking },
        { type: 'signature_delta', signature },
      ];
    if (input) yield { type: 'input_json_delta', partial_json: JSON.stringify(input) };
  }
  const opening = (block: Block) =>
    ({ text: text(''), thinking: { type: 'thinking', thinking: '' } })[block.type] ?? {
      ...block,
      input: block.input && {},
    };
  return [
    { type: 'message_start', message: { usage } },
    ...content.flatMap((block, index) => [
      { type: 'content_block_start', index, content_block: opening(block) },
      ...[...deltas(block)].map((delta) => ({ type: 'content_block_delta', index, delta })),
      { type: 'content_block_stop', index },
    ]),
    { type: 'message_delta', delta: { stop_reason }, usage },
    { type: 'message_stop' },
  ];
}

/** Anthropic's package on a stand-in that, like the real API, refuses a thinking block behind another prefix than its own. */
export async function startClaude(script: (request: ReturnType<typeof read>, body: any) => Turn) {
  const requests: ReturnType<typeof read>[] = [];
  const state = { refused: 0, calls: 0 };
  const api = await startStandIn({
    readPost: () => undefined,
    answer({ body }) {
      const request = read(body);
      const { blocks } = request;
      const isMoved = (block: Block, at: number) =>
        block.type === 'thinking' && block.signature !== signatureOf(body, blocks.slice(0, at));
      const ids = (kind: string): string[] =>
        blocks.flatMap(({ type, id, tool_use_id }) => (type === kind ? (id ?? tool_use_id) : []));
      if (blocks.some(isMoved) || ids('tool_use').sort().join() !== ids('tool_result').sort().join()) {
        state.refused++;
        return refusal(400);
      }
      requests.push(request);
      const turn = script(request, body);
      if (turn === 'drop' || !('content' in turn)) return turn;

      const content = turn.content.map((block) => ({
        ...block,
        ...(block.type === 'thinking' && { signature: signatureOf(body, blocks) }),
        ...(block.type === 'tool_use' && { id: `toolu_${++state.calls}` }),
      }));
      const stop_reason =
        turn.stop_reason ?? (content.some(({ type }) => type === 'tool_use') ? 'tool_use' : 'end_turn');
      const json = { type: 'message', content, stop_reason, usage: { input_tokens: 3, output_tokens: 2 } };
      if (!body.stream) return { json };
      const lines = events(json).map((event) => `data: ${JSON.stringify(event)}\n\n`);
      return { headers: { 'content-type': 'text/event-stream' }, bytes: Buffer.from(lines.join('')) };
    },
  });
  const provider = createAnthropic({ baseURL: api.url, apiKey: 'key' });
  return { provider, model: provider('claude-sonnet-4-5'), requests, refused: () => state.refused };
}
