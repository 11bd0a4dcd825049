export const STYLE = `
:root { color-scheme: light dark; --page: #f4f5f7; --card: #fff; --text: #1b1f24; --soft: #59616c; --line: #d8dce2;
  --accent: #1f5fd1; --on-accent: #fff; --bad: #b3261e; --good: #1a7340 }
@media (prefers-color-scheme: dark) {
  :root { --page: #121417; --card: #1c2026; --text: #e8eaed; --soft: #a0a8b3; --line: #353b44;
    --accent: #8ab4f8; --on-accent: #0d1b33; --bad: #f2938c; --good: #7fd6a0 }
}
* { box-sizing: border-box }
body { margin: 0 auto; max-width: 40rem; padding: 0 1rem 2rem; background: var(--page); color: var(--text);
  font: 1rem/1.5 system-ui, sans-serif; overflow-wrap: anywhere }
header { display: flex; align-items: center; justify-content: space-between; min-height: 3.5rem }
a { color: var(--accent); font-weight: 600; text-decoration: none }
h1 { margin: 0 0 .5rem; font-size: 1.35rem; line-height: 1.3 }
h2, legend { margin: 0; padding: 1rem 0 .4rem; color: var(--soft); font-size: .9rem; font-weight: 600 }
p { margin: .5rem 0 }
.card { display: block; margin-bottom: .75rem; padding: 1.1rem; border: 1px solid var(--line); border-radius: .75rem;
  background: var(--card); color: inherit; font-weight: 400 }
.text, pre { white-space: pre-wrap }
pre { margin: 0; padding: .75rem; border-radius: .5rem; background: var(--page); font-size: .875rem }
dl { display: grid; grid-template-columns: max-content 1fr; gap: .25rem 1rem; margin: 1rem 0 0 }
dd { margin: 0 }
dt, small { color: var(--soft) }
small { display: block }
fieldset { min-width: 0; margin: 0; padding: 0; border: 0 }
.option { display: flex; gap: .75rem; align-items: baseline; margin-bottom: .5rem; padding: .75rem;
  border: 1px solid var(--line); border-radius: .5rem }
.option:has(:checked) { border-color: var(--accent) }
.actions { display: flex; gap: .75rem; margin-top: 1.25rem }
button, input[type=password] { width: 100%; min-height: 3rem; padding: 0 .75rem; border: 1px solid var(--line);
  border-radius: .5rem; background: none; color: inherit; font: inherit }
button { font-weight: 600; cursor: pointer }
header button { border: 0; color: var(--soft); font-weight: 400 }
.primary { border: 0; background: var(--accent); color: var(--on-accent) }
.problem, .denied, .expired { color: var(--bad); font-weight: 600 }
.approved { color: var(--good); font-weight: 600 }
`;
