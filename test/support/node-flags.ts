/**
 * For processes that live for seconds, in which optimizing code costs more than it saves.
 * Later versions of Node have a cheaper compiler for that, and refuse the first flag.
 */
export const OPTIMIZE_LATE = process.versions.node.startsWith('20.')
  ? ['--interrupt-budget=1000000', '--wasm-tiering-budget=20000000']
  : [];
