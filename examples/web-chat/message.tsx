import { memo, type ReactNode } from 'react';
import Markdown, { type Components } from 'react-markdown';
import remarkBreaks from 'remark-breaks';
import remarkGfm from 'remark-gfm';
import type { Message } from './api.js';
import { send } from './outbox.js';
import { usePageState } from './state.js';

type Part = Message['parts'][number];

function Link({ href = '', children }: { href?: string; children?: ReactNode }) {
  if (!/^(https?|mailto):/i.test(href)) return <span>{children}</span>;
  return (
    <a href={href} target="_blank" rel="noreferrer">
      {children}
    </a>
  );
}

const remarkPlugins = [remarkGfm, remarkBreaks];
// HTML stays text, which is react-markdown's default.
const components: Components = {
  a: Link,
  // A model can be talked into leaking a chat through an image's address, so none is fetched.
  img: ({ src, alt }) => <Link href={src as string}>{alt || 'Image'}</Link>,
  // These scroll sideways, which a keyboard can do only with the focus.
  pre: ({ children }) => <pre tabIndex={0}>{children}</pre>,
  table: ({ children }) => <table tabIndex={0}>{children}</table>,
};
/** For a screen reader's copy, which has nothing that takes the focus. */
const spoken = { disallowedElements: ['a', 'img'], unwrapDisallowed: true };

function Text({ part, isSpoken }: { part: Part & { type: 'text' }; isSpoken?: boolean }) {
  if (part.providerMetadata?.chatlane?.format !== 'markdown') return <p className="plain">{part.text}</p>;
  return <Markdown {...{ remarkPlugins, ...(isSpoken ? spoken : { components }) }}>{part.text}</Markdown>;
}

function Buttons({ messageId, buttons }: (Part & { type: 'data-buttons' })['data']) {
  const isClicked = usePageState().outbox.some(
    ({ message: { parts }, refusal }) =>
      !refusal && parts.some((part) => part.type === 'data-click' && part.data.messageId === messageId),
  );
  return buttons.map((button, index) =>
    'url' in button ? (
      <Link key={index} href={button.url}>
        {button.label}
      </Link>
    ) : (
      <button
        key={index}
        dir="auto"
        disabled={isClicked}
        // A double click is one click.
        onClick={({ detail }) => detail < 2 && void send([{ type: 'data-click', data: { messageId, ...button } }])}
      >
        {button.label}
      </button>
    ),
  );
}

export function PartView({ part }: { part: Part }) {
  switch (part.type) {
    case 'text':
      return (
        <div className="bubble" dir="auto">
          <Text part={part} />
        </div>
      );
    case 'data-click':
      return <PartView part={{ type: 'text', text: part.data.label ?? part.data.value ?? part.data.id }} />;
    case 'data-buttons':
      return (
        <div className="buttons">
          <Buttons {...part.data} />
        </div>
      );
    case 'file':
      if (/^image\/(png|jpeg|gif|webp)$/.test(part.mediaType)) return <img src={part.url} alt={part.filename} />;
      return <PartView part={{ type: 'data-file', data: { name: part.filename } }} />;
    case 'data-file':
      return <bdi className="file">{part.data.name ?? 'File'}</bdi>;
    default:
      return null;
  }
}

const NAMES = { person: 'You', bot: 'Assistant', staff: 'Staff' };
const senderOf = ({ role, metadata }: Message) => metadata?.from ?? (role === 'user' ? 'person' : 'bot');

export const MessageView = memo(({ message, children }: { message: Message; children?: ReactNode }) => (
  <article className={senderOf(message)} hidden={message.parts.length === 0}>
    <h2>{NAMES[senderOf(message)]}</h2>
    {message.parts.map((part, index) => (
      <PartView key={index} part={part} />
    ))}
    {children}
  </article>
));

export const Spoken = memo(({ message }: { message: Message }) => (
  <div>
    {NAMES[senderOf(message)]}:{' '}
    {message.parts.map((part, index) => part.type === 'text' && <Text key={index} part={part} isSpoken />)}
  </div>
));
