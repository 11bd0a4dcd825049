let missing: string[] = [];

/** Replaces a method by one built on it. One that is not there is left alone, and noted for `missedBy`. */
export function wrap<Target, Key extends keyof Target>(
  target: Target | undefined,
  key: Key,
  around: (original: Target[Key]) => Target[Key],
): void {
  const original = target?.[key];
  if (typeof original === 'function') (target as Target)[key] = around(original.bind(target) as Target[Key]);
  else missing.push(String(key));
}

/** Runs `patch`, and names the methods that it wanted to wrap and did not find. */
export function missedBy(patch: () => void): string[] {
  missing = [];
  patch();
  return missing.splice(0);
}

/** Names methods that are called but not changed, so that a missing one is reported at start. */
export function relyOn<Target>(adapter: Target, ...methods: (keyof Target)[]): void {
  for (const method of methods) wrap(adapter, method, (unchanged) => unchanged);
}
