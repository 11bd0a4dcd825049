import { urlsIn } from './autolink.js';

// CommonMark takes most stars and underscores for styles. These are the ones that more likely mean themselves.

export type Role = 'opens' | 'closes';

/** Reads as nothing. A marker between two of these is never in doubt. */
export const NOTHING = '&shy;';

/** What a term of arithmetic is spelled in. */
const TERM = String.raw`\p{sc=Latin}\p{sc=Greek}\p{N}`;
const DUNDER = String.raw`(?!\w__)(?:[a-z\d]+(?:_[a-z\d]+)*|[A-Z\d]+(?:_[A-Z\d]+)*)`;
const anyOf = (...patterns: string[]) => new RegExp(patterns.join('|'), 'uy');

/** Each pattern is tried at the start of a run of markers. */
const DOUBTS: Record<Role, RegExp> = {
  opens: anyOf(
    // 6*7, 2*(3+4)*5, 3!*2, [a-z]*, .*
    String.raw`(?<=[\p{L}\p{M}\p{N}\p{Sc})\]}%.!|°′\x60]|\w['"])\*(?!\*)`,
    // 5**2, x**y, but not un**believ**able
    String.raw`(?<=[${TERM})\]])(?!\*\*\p{L}{2,40}\*\*|(?<=\p{L}{2})\*\*\p{L}\*\*)\*{2,}(?:[${TERM}(]|[-.](?:\d|$))`,
    // *.ts, */5, x*=2
    String.raw`\*(?:[/:?+=|>]|\.(?!\.))`,
    // src/*, /_next, but not *he*/*she*
    String.raw`(?<=(?<![*_])/)(?:\*(?!\*)|_)`,
    // src/**/a, **/*.ts, **/dist/**
    String.raw`(?<=/)\*\*[/.]|\*\*/(?:[^\s*]*/)?\*`,
    // COUNT(*), "*", C:\**
    String.raw`(?:\*+|_+)[,;)\]}]|(?<=(["']))\*+\1|(?<=\\)\*`,
    String.raw`\*\*?(?:kw)?args\b(?!\*)`,
    // __init__, self._id, \hat{y}_i, *_test.go
    String.raw`__${DUNDER}(?:__|_?$)|(?<=[.}]|(?<![*\p{L}\p{N}])\*)_`,
  ),
  closes: anyOf(
    // 6*7, 5**2, 5**-1, 5**(n-1), 5**n + 1, but not **5**th or **5**x faster
    String.raw`(?<=[${TERM})\]}!])(?:\*[${TERM}(]|\*\*(?:-?\d|[-(]\**$|\([${TERM}](?!\p{L})|[${TERM}](?: ?[-+*/=<>^]|$)))`,
    // x**y, (a+b)**n
    String.raw`(?<=(?<![\p{L}*])\p{sc=Latin}|[)\]])\*\*[${TERM}(]`,
    // *.ts, (*), src/**/a
    String.raw`\*\.[a-z]|(?<=[([{/])\*(?!\*)|(?<=/)\*\*/`,
    String.raw`__(?<=(?<!\w)__${DUNDER}__)`,
  ),
};

/** What an address ends in may close a style around it. */
const ENDS_URL = /[*_~]{1,8}[.,:;!?']{0,8}(?![\w/#%&=+.,:;!?'*~-])/y;

/** Tells of each run of markers in a text whether to take it for text, where CommonMark would give it a role. */
export function doubtsIn(text: string): (at: number, role: Role) => boolean {
  let inUrl: Uint8Array | undefined;
  for (const { start, end } of urlsIn(text)) (inUrl ??= new Uint8Array(text.length)).fill(1, start, end);
  return (at, role) =>
    (inUrl?.[at] === 1 && (role === 'opens' || !matchAt(ENDS_URL, text, at))) || !!matchAt(DOUBTS[role], text, at);
}

/** What a sticky pattern matches at one place. */
export function matchAt(pattern: RegExp, text: string, at: number): string | undefined {
  pattern.lastIndex = at;
  return pattern.exec(text)?.[0];
}
