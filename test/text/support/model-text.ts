import fc from 'fast-check';

/** A stretch of an answer. `typed` has to reach the reader as it is; `markup` need not. */
type Piece = { typed: string } | { markup: string };
export type Answer = Piece[];

const { raw } = String;
const pick = <Item>(...items: Item[]) => fc.constantFrom(...items);
const some = <Item>(item: fc.Arbitrary<Item>, maxLength: number) => fc.array(item, { minLength: 1, maxLength });
const text = (...parts: fc.Arbitrary<string>[]) => fc.tuple(...parts).map((texts) => texts.join(''));
const many = (part: fc.Arbitrary<string>, maxLength: number) => some(part, maxLength).map((texts) => texts.join(''));

const term = pick('6', '12', '0.5', 'x', 'n', 'π', '(a+b)', '(n-1)', 'f(x)', 'v[i]', '3!');
const power = text(pick('5', 'x', '(a+b)', 'v[i]'), pick('**2', '**-1', '**n', '**(k+1)', '^2'));
const operand = fc.oneof(term, term, power);
const operator = pick('*', '*', '*', ' * ', ' ** ', '+', ' - ', '/', ' = ', ' < ', ' >= ');
const arithmetic = text(operand, many(text(operator, operand), 4));

const symbol = pick(
  raw`\frac{a}{b}`,
  'x_1',
  'a_{ij}',
  'y^*',
  raw`\hat{y}_i`,
  raw`\{k\}`,
  raw`\sum_{i}`,
  'x**2',
  '(u)_n',
);
const latex = text(pick(raw`\alpha`, 'z^2'), many(text(pick(' + ', '*', raw` \, `, raw` \\ `, ' & '), symbol), 3));
const around = (inner: fc.Arbitrary<string>, ...pairs: [string, string][]) =>
  fc.tuple(inner, pick(...pairs)).map(([inside, [open, close]]) => open + inside + close);
const formula = around(latex, ['$', '$'], ['$$', '$$'], [raw`\(`, raw`\)`], [raw`\[ `, raw` \]`]);
const formulaBlock = around(
  text(latex, many(text(pick('\n=\n', '\n= ', '\n+ ', '\n- ', '\n* ', '\n> '), latex), 3)),
  ['$$\n', '\n$$'],
  ['$$', '$$'],
  ['\\[\n', '\n\\]'],
  ['\\begin{align}\n', '\n\\end{align}'],
);

const name = pick('__init__', '__main__.py', 'a_b_c', 'self._id', '*.ts', 'src/**/*.js', 'COUNT(*)', 'on[key](event)');
const path = pick(raw`C:\Users\_me\a.txt`, raw`\d+\.\d+`, '~/a', '$3 to $7', '~5 or ~6');
const segment = pick('/a', '/__main__.py', '/_b_/c', '/~me', '/a*b*c', '/d_(e)/f', '/x-_y_-z', '/%20q');
const url = text(pick('https://e.com', 'http://a.example.org:8080'), many(segment, 3), pick('', '?a=1&b_c=2', '#x_1'));
const word = pick('so', 'we get', 'Привет', '结果是', 'です。', '결과');

const typed = (source: fc.Arbitrary<string>) => source.map((typed): Answer => [{ typed }]);
const wrapped = (inner: fc.Arbitrary<Answer>, ...pairs: [string, string][]) =>
  fc.tuple(inner, pick(...pairs)).map(([inside, [open, close]]) => [{ markup: open }, ...inside, { markup: close }]);
const joined = (item: fc.Arbitrary<Answer>, maxLength: number, gap: string) =>
  some(item, maxLength).map((items) => items.flatMap((one, index) => (index > 0 ? [{ markup: gap }, ...one] : one)));
const inRow = (...parts: fc.Arbitrary<Answer>[]) => fc.tuple(...parts).map((answers) => answers.flat());

const phrase = fc.oneof(
  typed(fc.oneof(arithmetic, arithmetic, formula, name, path, url, word)),
  typed(fc.oneof(arithmetic, text(url, pick('，然后', '。', '에서')))),
  wrapped(typed(fc.oneof(arithmetic, formula, url, word)), ['**', '**']),
  wrapped(typed(fc.oneof(arithmetic, latex, name, path)), ['`', '`']),
  inRow(
    typed(pick('请', 'は')),
    wrapped(typed(pick('注意：', '「送信」', '20%')), ['**', '**']),
    typed(pick('を', '는')),
  ),
);
// A line starts with a word, since `*.ts` alone would be half a bullet to a stream.
const line = inRow(typed(word), wrapped(joined(phrase, 3, ' '), [' ', '']));
const numbered = (first: fc.Arbitrary<number>) =>
  inRow(typed(first.map((number) => `${number}.`)), wrapped(line, [' ', '']));
const block = fc.oneof(
  joined(line, 2, '\n'),
  wrapped(line, ['## ', ''], ['> ', ''], ['- ', ''], ['| a |\n|-|\n| ', ' |']),
  // The first number is never 1, since all ones count up.
  inRow(numbered(pick(0, 2, 5, 10)), wrapped(joined(numbered(pick(1, 1, 3, 4, 11)), 3, '\n'), ['\n', ''])),
  typed(formulaBlock),
  wrapped(typed(fc.oneof(formulaBlock, arithmetic)), ['```\n', '\n```']),
);

/** An answer full of what CommonMark would take for markup: arithmetic, LaTeX, names, URLs, CJK and numbers. */
export const modelAnswer = joined(block, 3, '\n\n');

const sourceOfPiece = (piece: Piece) => ('typed' in piece ? piece.typed : piece.markup);
export const sourceOf = (answer: Answer) => answer.map(sourceOfPiece).join('');

/** What a stream may hold back at its end, until the next chunk tells what it is. */
const UNDECIDED = /(?:^\d+\.|\n[\s>*+=-]*|&\w*|[\s*_~\\]+)$/;
const squeeze = (text: string) => text.replace(/[\s\u200B]/g, '');
const starsIn = (text: string) => text.split('*').length - 1;

/** What is wrong with the text that a reader sees of an answer's first `length` characters. */
export function faultsIn(shown: string, answer: Answer, length = Infinity): string[] {
  const [seen, faults] = [squeeze(shown), [] as string[]];
  let [start, found, stars] = [0, 0, 0];
  for (const piece of answer) {
    const soFar = sourceOfPiece(piece).slice(0, Math.max(0, length - start));
    start += sourceOfPiece(piece).length;
    if (!('typed' in piece)) continue;
    const expected = squeeze(start + 1 < length ? soFar : soFar.replace(UNDECIDED, ''));
    const at = seen.indexOf(expected, found);
    if (at < 0) faults.push(`lost or changed: ${expected}`);
    else found = at + expected.length;
    stars += starsIn(soFar);
  }
  return start <= length && starsIn(seen) > stars ? [...faults, 'a marker shows'] : faults;
}
