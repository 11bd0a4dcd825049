import MarkdownIt from 'markdown-it';
import { github } from '../support/github.js';
import { keptChat } from '../support/kept-chat.js';
import { readHtml } from '../support/read-html.js';
import type { RichPlatform } from '../support/rich.js';
import type { Call, StandIn } from '../support/stand-in.js';

const EMOJI = {
  '+1': '👍',
  '-1': '👎',
  laugh: '😄',
  confused: '😕',
  heart: '❤️',
  hooray: '🎉',
  rocket: '🚀',
  eyes: '👀',
};
const NOT_FOUND = { status: 404, json: { message: 'Not Found' } };
const INVALID = { status: 422, json: { message: 'Validation Failed' } };
const markdown = new MarkdownIt({ html: true });

// GFM's autolink: it starts at `www.` and takes all up to a space or a `<`, backticks too.
markdown.inline.ruler.before('text', 'www', (state, silent) => {
  const found = /^((?:[\w ]* )?)(www\.[^\s<]+)/.exec(state.src.slice(state.pos, state.posMax));
  if (!found || silent || state.linkLevel > 0) return false;
  state.pending += found[1];
  state.push('html_inline', '', 0).content = `<a href="http://${found[2]}">${found[2]}</a>`;
  state.pos += found[0].length;
  return true;
});

/** GitHub looks for mentions in the rendered text, outside code and links. */
function read(body: string) {
  const { prose, ...message } = readHtml(markdown.render(body));
  return { ...message, size: body.length, pings: prose.some((text) => /(?<!\w)@[a-z\d]/i.test(text)) };
}

export default {
  name: 'github',
  can: ['edit', 'react'],
  create() {
    const { kept, chat } = keptChat();
    function write(id: string, text: string) {
      if (!text.trim() || text.length > 65_536) return INVALID;
      kept.messages.set(id, read(text));
      return { json: { id: Number(id), user: { id: 99, login: 'helpbot' } } };
    }
    function answer(call: Call, standIn: StandIn) {
      const { method, path, body } = call;
      if (method === 'GET') return github.answer(call, standIn);
      if (path.endsWith('/reactions')) {
        if (!EMOJI[body.content]) return INVALID;
        kept.reactions.push(EMOJI[body.content]);
        return { status: 201, json: {} };
      }
      if (method === 'POST') return write(String(++kept.lastId), body.body);
      const id = path.split('/').at(-1)!;
      if (!kept.messages.has(id)) return NOT_FOUND;
      if (method === 'PATCH') return write(id, body.body);
      kept.messages.delete(id);
      return { status: 204 };
    }
    return { platform: { ...github, answer }, chat };
  },
} satisfies RichPlatform;
