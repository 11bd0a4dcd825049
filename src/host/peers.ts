class MissingPeerError extends Error {
  readonly packages: string;

  constructor(user: string, packages: string, cause: unknown) {
    super(`${user} needs a package that is not installed. Run: npm install ${packages}`, { cause });
    this.packages = packages;
  }
}

/** Imports an optional peer, and says how to install it if it is missing. */
export async function importPeer<T>(load: () => Promise<T>, user: string, packages: string): Promise<T> {
  try {
    return await load();
  } catch (cause) {
    if ((cause as NodeJS.ErrnoException).code !== 'ERR_MODULE_NOT_FOUND') throw cause;
    throw new MissingPeerError(user, packages, cause);
  }
}

/** Waits for several `importPeer` calls, and gives one install command for all that are missing. */
export async function allPeers(user: string, imports: unknown[]): Promise<void> {
  const failures = (await Promise.allSettled(imports)).flatMap((result) => ('reason' in result ? result.reason : []));
  const missing = failures.filter((failure) => failure instanceof MissingPeerError);
  if (missing.length > 0) {
    throw new MissingPeerError(user, missing.map(({ packages }) => packages).join(' '), missing[0]?.cause);
  }
  await Promise.all(imports);
}
