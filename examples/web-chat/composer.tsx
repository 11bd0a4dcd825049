import { convertFileListToFileUIParts, type FileUIPart } from 'ai';
import { type KeyboardEvent, type Ref, useImperativeHandle, useRef, useState } from 'react';
import type { Message } from './api.js';
import { PartView } from './message.js';
import { send } from './outbox.js';
import { update } from './state.js';

const MAX_FILE_BYTES = 5 * 1024 * 1024;

export interface Draft {
  /** Puts an unsent message back, ahead of what has been typed since. */
  takeBack(parts: Message['parts']): void;
}

export function Composer({ ref, onSend }: { ref: Ref<Draft>; onSend(): void }) {
  const [text, setText] = useState('');
  const [files, setFiles] = useState<FileUIPart[]>([]);
  const [box, picker] = [useRef<HTMLTextAreaElement>(null), useRef<HTMLInputElement>(null)];

  function takeBack(parts: Message['parts']) {
    const texts = parts.flatMap((part) => (part.type === 'text' ? part.text : []));
    setText((typed) => [...texts, typed].filter(Boolean).join('\n'));
    setFiles((picked) => [...parts.filter((part) => part.type === 'file'), ...picked]);
    box.current?.focus();
  }
  useImperativeHandle(ref, () => ({ takeBack }));

  async function submit() {
    const parts: Message['parts'] = text.trim() ? [...files, { type: 'text', text }] : files;
    box.current?.focus();
    if (parts.length === 0) return;
    setText('');
    setFiles([]);
    onSend();
    if (!(await send(parts))) takeBack(parts);
  }

  function onKeyDown(event: KeyboardEvent) {
    // Enter also confirms a word in Chinese or Japanese input, which Safari marks only by the code 229.
    if (event.key !== 'Enter' || event.shiftKey || event.nativeEvent.isComposing || event.keyCode === 229) return;
    event.preventDefault();
    void submit();
  }

  async function attach(input: HTMLInputElement) {
    const isTooLarge = [...input.files!].reduce((sum, { size }) => sum + size, 0) > MAX_FILE_BYTES;
    update({ error: isTooLarge ? 'That is too large. A message can hold 5 MB of files.' : undefined });
    try {
      const picked = isTooLarge ? [] : await convertFileListToFileUIParts(input.files!);
      setFiles((earlier) => [...earlier, ...picked]);
    } catch {
      update({ error: 'That file could not be read.' });
    }
    input.value = '';
  }

  function detach(file: FileUIPart) {
    setFiles(files.filter((other) => other !== file));
    box.current?.focus();
  }

  return (
    <div className="composer">
      <div className="picked">
        {files.map((file, index) => (
          <button key={index} aria-label={`Remove ${file.filename}`} onClick={() => detach(file)}>
            <PartView part={file} /> ×
          </button>
        ))}
      </div>
      <input ref={picker} type="file" multiple hidden onChange={({ target }) => void attach(target)} />
      <button className="attach" aria-label="Attach files" onClick={() => picker.current?.click()} />
      <textarea
        ref={box}
        aria-label="Message"
        placeholder="Write a message"
        enterKeyHint="send"
        dir="auto"
        rows={1}
        value={text}
        onChange={({ target }) => setText(target.value)}
        onKeyDown={onKeyDown}
      />
      <button className="send" aria-label="Send" onClick={() => void submit()} />
    </div>
  );
}
