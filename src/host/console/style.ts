export const STYLE = `
:root { color-scheme: light dark; --page: #f5f6f8; --card: #fff; --text: #171b21; --soft: #59616c; --line: #dfe2e8;
  --accent: #2456d6; --on-accent: #fff; --bad: #b8281f; --good: #14733f; --warn: #8a5700 }
@media (prefers-color-scheme: dark) {
  :root { --page: #101216; --card: #1a1d23; --text: #e8eaed; --soft: #a0a8b3; --line: #2f343d;
    --accent: #8ab0ff; --on-accent: #0d1b33; --bad: #f58f87; --good: #6fd199; --warn: #ecbd5c }
}
.good { --tone: var(--good) } .bad { --tone: var(--bad) } .warn { --tone: var(--warn) }
.busy { --tone: var(--accent) } .plain { --tone: var(--soft) }

* { box-sizing: border-box; min-width: 0 }
[hidden] { display: none !important }
body { margin: 0; background: var(--page); color: var(--text); font: .9375rem/1.5 Inter, system-ui, sans-serif;
  overflow-wrap: anywhere }
header, main { padding-inline: max(1rem, 50% - 32rem) }
main { padding-block: 1.25rem 3rem }
a { color: var(--accent); text-underline-offset: .15em }
:focus-visible { outline: 2px solid var(--accent); outline-offset: 2px }
h1 { margin: 0; font-size: 1.45rem; line-height: 1.3; letter-spacing: -.015em }
h2, legend { margin: 1.5rem 0 .5rem; padding: 0; color: var(--soft); font-size: .875rem; font-weight: 600 }
h2:first-child { margin-top: 0 }
p { margin: .5rem 0 }
strong { font-weight: 600 }
small { display: block; color: var(--soft); font-size: .8125rem }
small a { color: inherit }
code, pre { font: .8125rem/1.5 ui-monospace, monospace }
pre { margin: 0; padding: .75rem; border-radius: .5rem; background: var(--page) }
summary { width: fit-content; padding: .5rem 0; color: var(--soft); font-size: .8125rem; cursor: pointer }
.text, pre { overflow: clip; white-space: pre-wrap }

.skip:not(:focus) { position: absolute; clip-path: inset(50%) }
header { display: flex; flex-wrap: wrap; align-items: center; gap: 0 1.5rem; min-height: 3.25rem;
  border-bottom: 1px solid var(--line); background: var(--card) }
.brand { display: flex; align-items: center; gap: .5rem; font-size: 1.05rem; font-weight: 700 }
.brand svg { width: 1.25rem; fill: none; stroke: var(--accent); stroke-width: 3.5; stroke-linecap: round }
header nav, .tabs { display: flex; flex-wrap: wrap; white-space: nowrap }
header nav a, .tabs a { color: var(--soft); font-weight: 500; text-align: center; text-decoration: none }
header nav a { padding: .85rem .9rem; outline-offset: -2px }
header nav [aria-current=page] { box-shadow: inset 0 -2px var(--accent); color: var(--text) }
header form { margin-inline: auto -1rem }
.title { display: flex; flex-wrap: wrap; align-items: center; justify-content: space-between; gap: .5rem 1rem;
  min-height: 2.75rem; margin-bottom: 1rem }
.title .badge { vertical-align: .2em }
.tabs { padding: .2rem; border-radius: .6rem; background: var(--line) }
.tabs a { flex: auto; padding: .45rem .9rem; border-radius: .45rem }
.tabs [aria-current=page] { background: var(--card); color: var(--text) }
.count { color: var(--soft) }

.card, .rows { border: 1px solid var(--line); border-radius: .75rem; background: var(--card) }
.card { padding: 1.1rem }
.narrow { max-width: 26rem; margin: 8vh auto 0; padding: 1.5rem }
.narrow h1 { margin-bottom: 1rem }
.empty { padding: 2.5rem 1rem; color: var(--soft); text-align: center }
.columns { display: grid; grid-template-columns: 1fr 19rem; align-items: start; gap: 1rem }
.banner, .badge { background: color-mix(in srgb, var(--tone) 11%, var(--card)) }
.banner { margin: 0 0 1rem; padding: .75rem 1rem; border-left: 4px solid var(--tone); border-radius: .5rem }
.banner p { margin: .15rem 0 }
.banner .text { max-height: 12rem; overflow: auto }
.badge { display: inline-block; padding: .1rem .6rem; border-radius: 1rem; color: var(--tone); font-size: .75rem;
  font-weight: 600; letter-spacing: 0; line-height: 1.6; text-align: center; white-space: nowrap }
.error { color: var(--bad) }

button, .button, input:not([type=radio]), select, textarea { min-height: 2.75rem; padding: 0 .75rem;
  border: 1px solid var(--line); border-radius: .5rem; background: var(--card); color: var(--text); font: inherit }
input:not([type=radio]), select, textarea { display: block; width: 100%; margin-top: .2rem; font-size: 1rem }
textarea { padding-block: .5rem; resize: vertical }
button, .button { display: inline-flex; align-items: center; justify-content: center; padding: 0 1rem; font-weight: 600;
  text-decoration: none; cursor: pointer }
button:hover, .button:hover, .tile:hover { border-color: var(--soft) }
button:disabled { border-color: var(--line); opacity: .45; cursor: default }
/* What cannot be undone ignores the second half of a double click that led to its page. */
.final { animation: unarmed .5s }
@keyframes unarmed { from, to { pointer-events: none; opacity: .7 } }
.primary { border-color: var(--accent); background: var(--accent); color: var(--on-accent) }
.quiet, .quiet:hover { border-color: transparent; background: none; color: var(--soft); font-weight: 400 }
label { color: var(--soft); font-size: .8125rem }
.actions { display: flex; flex-wrap: wrap; gap: .75rem; margin: 1.25rem 0 0 }
.actions > * { flex: 1; min-width: fit-content }
.filter { display: flex; flex-wrap: wrap; align-items: end; gap: .6rem; margin-bottom: 1rem }
.filter label { flex: 1 1 9rem }
.filter .whole { flex-basis: 100% }
fieldset { margin: 0; padding: 0; border: 0 }
.option { display: flex; align-items: baseline; gap: .75rem; margin-bottom: .5rem; padding: .75rem;
  border: 1px solid var(--line); border-radius: .5rem; color: inherit; font-size: inherit }
.option input { flex: none }
.option:has(:checked) { border-color: var(--accent) }
.pager { display: flex; flex-wrap: wrap; align-items: center; justify-content: center; gap: 1rem; margin-top: 1rem; color: var(--soft) }
.stopped { margin-top: 1rem; color: var(--soft); text-align: center }

.rows { margin: 0; padding: 0; overflow: clip; list-style: none }
.rows li + li { border-top: 1px solid var(--line) }
.row { display: grid; grid-template-columns: 5.25rem 1fr auto; align-items: baseline; gap: .1rem .9rem;
  padding: .75rem 1rem; outline-offset: -2px; color: inherit; text-decoration: none }
.row:hover { background: color-mix(in srgb, var(--accent) 5%, var(--card)) }
.row strong { overflow: hidden; text-overflow: ellipsis; white-space: nowrap }
.row > .excerpt, .row > small { grid-column: 2 / -1 }
.excerpt { display: -webkit-box; overflow: hidden; -webkit-box-orient: vertical; -webkit-line-clamp: 2; text-align: left }
small .excerpt { -webkit-line-clamp: 1 }
.age { color: var(--soft); font-size: .8125rem }

.tiles { display: grid; grid-template-columns: repeat(4, 1fr); gap: .75rem; margin-bottom: 1rem }
.tile { padding: .9rem 1.1rem; color: inherit; font-weight: 500; text-decoration: none }
.tile strong { display: block; color: var(--tone); font-size: 2rem; line-height: 1.25 }
.tile small { font-weight: 400 }
.charts { display: grid; grid-template-columns: 1fr 1fr; gap: 1rem 2.5rem }
figure { margin: 0 }
figcaption { display: flex; flex-wrap: wrap; align-items: baseline; gap: 0 .8rem }
figcaption strong { flex: auto }
figure svg { display: block; width: calc(100% - 2.5rem); height: 8rem; margin: 1.25rem 0 1.75rem auto; overflow: visible }
rect { fill: var(--tone); opacity: .85 } line { stroke: var(--line) } text { fill: var(--soft); font-size: .72rem }
.key { color: var(--soft); font-size: .8125rem }
.key::before { content: ''; display: inline-block; width: .55rem; height: .55rem; margin-right: .35rem;
  border-radius: 2px; background: var(--tone) }
table { width: 100%; border-collapse: collapse; font-size: .8125rem; text-align: right; white-space: nowrap }
tr + tr { border-top: 1px solid var(--line) }
th { padding: .25rem 0; font-weight: 500 } th:first-child { text-align: left }

dl { display: grid; grid-template-columns: fit-content(35%) 1fr; align-items: baseline; gap: .6rem 1rem; margin: 0 }
dt { color: var(--soft); font-size: .8125rem }
dd, .value p, .bubble p { margin: 0 }
.fields { gap: .4rem .75rem }
.fields .fields { display: block; padding-left: .6rem; border-left: 2px solid var(--line) }
.fields code { font-size: inherit }
.fields ol { margin: 0; padding-left: 1.5rem }
.value { padding: .3rem .6rem; border: 1px solid var(--line); border-radius: .4rem; background: var(--page) }
.bubble { width: fit-content; padding: .6rem .9rem; border-radius: .25rem 1rem 1rem;
  background: color-mix(in srgb, var(--accent) 11%, var(--card)) }
.ours, .staff .bubble { background: color-mix(in srgb, var(--good) 11%, var(--card)) }
blockquote { margin: .25rem 0 .5rem; padding-left: .6rem; border-left: 2px solid var(--accent) }

.timeline { margin: 0; padding: 0; list-style: none }
.timeline > li { position: relative; margin-left: .3rem; padding: 0 0 1.1rem 1.25rem;
  border-left: 2px solid var(--line) }
.timeline > li:last-child { padding-bottom: 0; border-color: transparent }
.timeline > li::before { content: ''; position: absolute; top: 0; left: -1px; width: .65rem; height: .65rem;
  translate: -50% .4rem; border-radius: 50%; outline: .4rem solid var(--card); background: var(--tone) }
.step { display: flex; align-items: baseline; justify-content: space-between; gap: 1rem }
.step .age { flex: none }
.step + * { margin-top: .3rem }
.timeline p { margin-bottom: 0 }
.error p { margin: 0 }
.call { grid-template-columns: 3rem 1fr }

/* A chat's page fills the screen, and only its transcript scrolls. */
body:has(.desk), main:has(.desk), .desk { display: flex; flex: 1; flex-direction: column }
body:has(.desk) { min-height: 100dvh }
main:has(.desk) { padding-block: .75rem }
.chat { flex-wrap: nowrap; gap: .5em; margin-bottom: .5em }
.chat h1, .chat small { overflow: hidden; text-overflow: ellipsis; white-space: nowrap }
.name { flex: 1 }
.back { flex: none; padding: 0 .4em; font-size: 1.75em; text-decoration: none }
.switch { display: flex; flex: none; gap: .4em }
.desk { --side: 1.1rem; padding: .6em var(--side) }
.state { color: var(--soft); font-size: .875em }
.state .excerpt { margin-top: .25em; color: var(--text) }
/* Reversed, so that it opens at its end and stays there as messages come. */
.transcript { display: flex; flex: 1 0 25dvh; flex-direction: column-reverse; margin: .6em calc(-1 * var(--side));
  padding: 0 var(--side) .75rem; contain: size; overflow: auto; border-block: 1px solid var(--line); outline-offset: -2px;
  font-size: .9375rem }
.transcript > div { margin-bottom: auto }
.transcript > div > ol { margin: 0; padding: 0; list-style: none }
.person, .bot, .staff { display: grid; justify-items: start; gap: .15rem; max-width: min(92%, 40rem); margin-top: .6rem }
.bot, .staff { justify-items: end; margin-left: auto }
.transcript .bubble { max-width: 100% }
.bot .bubble, .staff .bubble { border-radius: 1rem .25rem 1rem 1rem }
.bot .bubble { background: color-mix(in srgb, var(--soft) 13%, var(--card)) }
.bubble .markdown > * { margin-block: 0 } .bubble .markdown > * + * { margin-top: .5em }
.markdown :is(ul, ol) { padding-left: 1.5em }
.markdown ul { list-style: disc }
.markdown li > p:first-child { display: inline }
.markdown table { display: block; overflow: auto; overflow-wrap: normal; text-align: start }
.markdown td { padding: .2em .5em } .markdown tr:first-child { font-weight: 600 }
.right { text-align: right } .center { text-align: center }
/* Above the transcript's end, so that it moves nothing. */
.news { position: relative }
.news > * { position: absolute; inset: auto 0 1.25em; width: fit-content; margin: 0 auto }
#answer { gap: .4em; margin: 0 }
#answer > * { margin: 0 }
#answer textarea { flex: 100% }
#answer :is(input, label) { flex: 1 }

@media (max-width: 46rem) {
  header nav { order: 1; width: 100% }
  header nav a { flex: auto; padding: .65rem .3rem }
  .columns, .charts { grid-template-columns: 1fr }
  .tiles { grid-template-columns: 1fr 1fr }
  .call { grid-template-columns: 1fr; gap: .25rem }
  figcaption strong { width: 100% }
  .row { grid-template-columns: auto 1fr auto; column-gap: .6rem }
  .row > .excerpt, .row > small { grid-column: 1 / -1 }
}
/* The transcript gets a small screen's room. What is around it grows less with large text. */
@media (max-width: 46rem), (max-height: 30rem) {
  body:has(.desk) header { display: none }
  main:has(.desk) { padding: .4em 0 0; font-size: min(.9375rem, 5vmin) }
  .chat { min-height: 0; margin-bottom: .4em; padding-right: .6em }
  .chat h1 { font-size: 1.2em }
  .state { font-size: .8em; line-height: 1.35 }
  .chat small, .state .badge, #answer label { font-size: .85em }
  .desk { --side: 10px; border-width: 1px 0 0; border-radius: 0 }
  .switch button, .news button, #answer :is(button, input, select, textarea) { min-height: 44px; padding: 0 .6em }
  #answer :is(input, select, textarea) { padding-inline: .6em; font-size: max(16px, 1.1em) }
  #answer textarea { padding-block: .3em; line-height: 1.3 }
}
@media (max-height: 30rem) and (orientation: landscape) { #answer textarea { flex: 3 } }
/* A phone with large text. */
@media (max-width: 18rem) {
  header, main { padding-inline: 10px }
  header { column-gap: 0; font-size: min(.9375rem, 5vw) }
  header form { margin-right: 0 }
  header .brand { font-size: 1.1em }
  header button, header nav a, .tabs a { min-height: 44px; padding: .5em .25em }
  .tabs { flex: 100% }
  .card, .row, .banner, .quiet { padding-inline: 10px }
  .desk { padding-inline: var(--side) }
  .bubble { padding: .3rem .5rem; line-height: 1.3 }
  .transcript small { font-size: .65rem }
  .tiles, dl { grid-template-columns: 1fr }
  .row, .step { display: flex; flex-wrap: wrap; gap: 0 .5rem }
  .row > strong, .row > .excerpt, .row > small { order: 1; width: 100% }
}
`;
