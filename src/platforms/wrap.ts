/** Replaces a method by one built on it. A test double under a known adapter's name has none, and is left alone. */
export function wrap<Target, Key extends keyof Target>(
  target: Target | undefined,
  key: Key,
  around: (original: Target[Key]) => Target[Key],
): void {
  const original = target?.[key];
  if (typeof original === 'function') (target as Target)[key] = around(original.bind(target) as Target[Key]);
}
