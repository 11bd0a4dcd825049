/**
 * Keeps a chat's page up to date without loading it again, which would interrupt whoever is typing.
 * New messages wait while the reader has scrolled back or selected text.
 * It also keeps their draft in the tab until the server says that it is stored, whatever page comes in between.
 */
export const CHAT_SCRIPT = `
const transcript = document.getElementById('transcript');
const unread = document.getElementById('unread');
let held;

// The transcript scrolls from its end, where scrollTop is 0.
const isBeingRead = () =>
  transcript.scrollTop < -8 || (!getSelection().isCollapsed && transcript.contains(getSelection().anchorNode));
function showHeld() {
  if (held) transcript.replaceChildren(...held.childNodes);
  held = undefined;
  unread.hidden = true;
}
transcript.addEventListener('scroll', () => isBeingRead() || showHeld());
unread.addEventListener('click', () => {
  showHeld();
  transcript.scrollTop = 0;
});

setInterval(async () => {
  if (document.hidden) return;
  const asking = fetch(location.href, { signal: AbortSignal.timeout(10000) });
  const page = await asking.then((answer) => answer.ok && answer.text()).catch(() => false);
  document.getElementById('stale').hidden = Boolean(page);
  if (!page) return;
  const fresh = new DOMParser().parseFromString(page, 'text/html');
  for (const part of document.querySelectorAll('[data-live]')) {
    const next = fresh.getElementById(part.id);
    const isNew = !part.isEqualNode(next);
    if (part === transcript) held = isNew ? next : undefined;
    else if (isNew) part.replaceChildren(...next.childNodes);
  }
  if (held && isBeingRead()) unread.hidden = false;
  else showHeld();
}, 3000);

const form = document.getElementById('answer');
const draft = new URLSearchParams(sessionStorage.getItem(form.action) ?? '');
if (draft.get('once') === new URLSearchParams(location.search).get('sent')) sessionStorage.removeItem(form.action);
else for (const [name, value] of draft) if (form.elements[name]) form.elements[name].value = value;
form.elements.by.value = sessionStorage.getItem('by') ?? '';
form.addEventListener('input', () => {
  sessionStorage.setItem(form.action, new URLSearchParams(new FormData(form)));
  sessionStorage.setItem('by', form.elements.by.value);
});
`;
