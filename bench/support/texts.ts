const SIZE = 80_000;
const fill = (unit: string, head = '', tail = '') =>
  head + unit.repeat(Math.floor((SIZE - head.length - tail.length) / unit.length)) + tail;

const SENTENCE = 'Your order left our warehouse this morning, and should reach you by the end of the week. ';
export const PROSE = fill(`${SENTENCE.repeat(2)}It is **insured**, and its number is \`A-17\`. ${SENTENCE}\n\n`);

const INLINE = [
  ['*', '_', '~', '`', '$', '\\', '[', ']', '<', '&', '@', '|', '#', '>', '-', '.', ' ', '\t', 'a', '1'],
  ['*a', '*a ', 'a* ', '*a* ', '**a**', '**a** ', '*a*_b_', '***a***b', '**a *b ', '*.*', '~~a~~ ', '_a_ ', '__a'],
  ['`a` ', '`a``', '` ', '$a$', '$a ', '$ a', '$$a', '\\(', '\\(a', '\\[a', '\\begin{a', '\\*', '\\a\\_', '<br>'],
  ['[a', '[a]', '[a](', '[]()', '![', '![[]', '[a](b)', '[a](http://a.b)', '[*a*](http://a.b) ', '[a](<', '[a](b "'],
  [
    'http://',
    'http://a.b ',
    'http://a.b/(',
    'http://a.b/*_',
    'http://a.b，',
    '<http://a.b>',
    '<a@b.c>',
    'www.a.',
    'a.',
  ],
  ['&amp;', '&#1', '@a ', '<@a>', '{{emoji:', '😀', '👩‍👩‍👧', '🇩🇪', '\u0301', '\u200D', '字', '字，', '**字：**字'],
].flat();
const LINES = [
  ['', 'a', '*a*', '-', '- a', '1. a', '1.', '- [ ] a', '# a', '#', '> a', '>', '***', '```', '$$', '\\[', '    a'],
  ['[a]: b', '[a', '[a]: b "', 'a|b', '|', 'a\n=', '2. a\n1) b', '- a\n+ b', '```\na\n```', 'a|b\n-|-\n', '> a\nb'],
  ['>>>>>>>x', '- - - - - - - x', '> - > - > - > x', '1. 1. 1. 1. x', '>'.repeat(99)],
].flat();
const ROWS = ['a|b', '||', 'a', '| *a* | `b` |', '| 字ー | 😀 |', '| Widget | 12.50 |', '|a|b|c|d|e|f|'];

/** 80,000 characters of each thing that costs a parser, a writer or a splitter time. */
export const HARD_TEXTS: Record<string, string> = Object.fromEntries([
  ...INLINE.flatMap((unit) => [
    [`${JSON.stringify(unit)} on one line`, fill(unit, 'a ', ' a')],
    [`${JSON.stringify(unit)} in paragraphs`, fill(`a ${unit.repeat(1000 / unit.length)} a\n\n`)],
  ]),
  ...LINES.flatMap((line) => [
    [`lines of ${JSON.stringify(line)}`, fill(`${line}\n`, 'a\n\n', 'a')],
    [`blocks of ${JSON.stringify(line)}`, fill(`${line}\n\n`, 'a\n\n', 'a')],
    [`a quote of ${JSON.stringify(line)}`, fill(`${line}\n\n`.replace(/^(?=[^])/gm, '>'), 'a\n\n', 'a')],
  ]),
  ...ROWS.map((row) => [`a table of ${JSON.stringify(row)}`, fill(`${row}\n`, '|a|b|\n|-|-|\n')]),
  ['a wide table', fill(`${'|a'.repeat(200)}\n`, `${'|a'.repeat(200)}\n${'|-'.repeat(200)}\n`)],
  ['a table of one row', `${'|a'.repeat(SIZE / 4)}\n${'|-'.repeat(SIZE / 4)}`],
  ['short rows under a wide head', fill('a\n', `${'|a'.repeat(200)}\n${'|-'.repeat(200)}\n`)],
  ['lazy lines in deep quotes', fill('a\n', '>>>>>>>>a\n')],
  ['references to a long URL', fill('[a] ', `[a]: http://a.b/${'x'.repeat(999)}\n\n`)],
  ['a long URL', fill('a/', 'http://a.b/')],
  ['a long link', fill('a ', '[', '](http://a.b)')],
  ['nested stars', `${'*'.repeat(SIZE / 2)}a${'*'.repeat(SIZE / 2)}`],
  ['nested brackets', `${'['.repeat(SIZE / 2)}a${']'.repeat(SIZE / 2)}`],
  ['nested images', fill(`${'!['.repeat(30)}a${'](b)'.repeat(30)} `)],
  ['ever longer backticks', Array.from({ length: 398 }, (_, count) => '`'.repeat(count + 1)).join('a')],
  ['a long word of underscores', fill('a_', '__')],
  ['formulas that never end', fill(`${'$a\\(a '.repeat(2)}${'a '.repeat(1000)}`)],
  ['prices in a long line', fill(`$${'1 '.repeat(40)}`)],
  ['many long links', fill(`[a](http://a.b/${'x'.repeat(260)}) `)],
  [
    'many references to a shorter URL',
    fill(`${'[a] '.repeat(9)}${'a '.repeat(500)}\n\n`, `[a]: http://a.b/${'x'.repeat(260)}\n\n`),
  ],
  ['dense paragraphs just within the limit', fill(`${'*a* '.repeat(1900)}\n\n`)],
  ['links just within the limit', fill(`${'<a@b.c>'.repeat(1900)}\n\n`)],
  ['cells just within the limit', fill('|*a*|*b*|      \n'.padStart(19), '|a|b|\n|-|-|\n')],
  ['items just within the limit', fill('- [x] *a*_b_~~c~~\n')],
  ['backslashes and spaces', fill(`${'\\'.repeat(4000)} `)],
  ['a long indent', fill(' ', 'a\n', '|a\nb')],
  ['a long last line of markers', fill('> 1. -', 'a\n')],
  ['an address that ends in markers', fill('*_', 'http://a.b/', 'a')],
  ['brackets that a link never closes', fill('(aaaa', '[a](', ')) a')],
  ['underscores just within the limit', fill(`a ${'_'.repeat(8000)}\n\n`, '', `a ${'_'.repeat(8000)}1`)],
  ['lines that each open a formula', fill('\\begin{\n^>$$\n')],
  ['a code block', fill('a\n', '```\n')],
  ['blank code', fill(' \n', '```\n', 'a')],
]);
