import { useChat } from '@ai-sdk/react';
import { type MouseEvent, useLayoutEffect, useRef } from 'react';
import { createRoot } from 'react-dom/client';
import { useStickToBottom } from 'use-stick-to-bottom';
import type { Status } from './api.js';
import { chat, loadEarlier, stop, tryAgain } from './chat.js';
import { Composer, type Draft } from './composer.js';
import { MessageView, Spoken } from './message.js';
import { remove } from './outbox.js';
import { type Unsent, usePageState } from './state.js';

const STATUS: Record<Status['state'], string> = {
  idle: '',
  working: 'Working on it…',
  retrying: 'That did not work at first. Trying again…',
  approval: 'Waiting for our staff to approve this.',
  question: 'Waiting for your answer.',
  staff: 'Our staff will answer you here.',
  failed: 'Your message could not be answered.',
};

/** Follows the newest message unless the reader has scrolled up, and holds still when earlier ones are added. */
function useScrolling(firstId: string | undefined) {
  const scrolling = useStickToBottom({ initial: 'instant', resize: 'instant' });
  const { scrollRef } = scrolling;
  const anchor = useRef<{ first: HTMLElement; top: number }>(null);

  useLayoutEffect(() => {
    const [view, was] = [scrollRef.current!, anchor.current];
    if (was?.first.isConnected) view.scrollTop += was.first.offsetTop - was.top;
    const first = view.querySelector('article');
    anchor.current = first && { first, top: first.offsetTop };
  }, [firstId, scrollRef]);
  return scrolling;
}

function UnsentView({ unsent, onEdit }: { unsent: Unsent; onEdit(): void }) {
  const { delay } = usePageState();
  const { message, refusal } = unsent;
  return (
    <MessageView message={message}>
      {refusal ? (
        <div className="mark refused">
          <p role="alert">Not sent. {refusal}</p>
          {message.parts[0]?.type !== 'data-click' && (
            <button onClick={() => void remove(unsent).then(onEdit)}>Edit</button>
          )}
          <button onClick={() => void remove(unsent)}>Remove</button>
        </div>
      ) : (
        <p className="mark">{delay ? `Not sent yet. ${delay}` : 'Sending…'}</p>
      )}
    </MessageView>
  );
}

function Page() {
  const { messages } = useChat({ chat });
  const { isLoaded, hasEarlier, status, news, outbox, outage, error } = usePageState();
  const { scrollRef, contentRef, isAtBottom, scrollToBottom } = useScrolling(messages[0]?.id);
  const draft = useRef<Draft>(null);
  const unsent = outbox.filter(({ message, refusal }) => refusal || !messages.some(({ id }) => id === message.id));
  const toNewest = () => void scrollToBottom();

  /** Most buttons go away once they are pressed, and would take the focus with them. */
  function keepFocus({ target }: MouseEvent) {
    const button = (target as Element).closest('button');
    if (button && !button.closest('.composer')) scrollRef.current?.focus({ preventScroll: true });
    if (button?.closest('.buttons')) toNewest();
  }

  return (
    <div className="chat" onClick={keepFocus}>
      <div ref={scrollRef} className="log" role="log" aria-label="Conversation" aria-live="off" tabIndex={0}>
        <div ref={contentRef}>
          {hasEarlier && <button onClick={loadEarlier}>Show earlier messages</button>}
          {isLoaded && messages.length + unsent.length === 0 && (
            <p className="welcome">
              <strong>How can we help?</strong> Ask about our teas, or about an order.
            </p>
          )}
          {messages.map((message) => (
            <MessageView key={message.id} message={message} />
          ))}
          {unsent.map((one) => (
            <UnsentView key={one.key} unsent={one} onEdit={() => draft.current?.takeBack(one.message.parts)} />
          ))}
        </div>
      </div>
      <div className="unseen" aria-live="polite">
        {news.map((message) => (
          <Spoken key={message.id} message={message} />
        ))}
      </div>
      <footer>
        {!isAtBottom && (
          <button className="newest" onClick={toNewest}>
            Go to the newest
          </button>
        )}
        <div className={`status ${status.state}`}>
          <p role="status">{(status.state === 'working' && status.progress) || STATUS[status.state]}</p>
          {['working', 'retrying', 'approval'].includes(status.state) && <button onClick={stop}>Stop</button>}
          {status.state === 'failed' && <button onClick={tryAgain}>Try again</button>}
        </div>
        {outage && <p role="alert">{outage}</p>}
        {error && <p role="alert">{error}</p>}
        <Composer ref={draft} onSend={toNewest} />
      </footer>
    </div>
  );
}

createRoot(document.querySelector('main')!).render(<Page />);
