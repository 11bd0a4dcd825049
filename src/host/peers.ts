/** Imports an optional peer, and says how to install it if it is missing. */
export async function importPeer<T>(load: () => Promise<T>, user: string, packages: string): Promise<T> {
  try {
    return await load();
  } catch (cause) {
    if ((cause as NodeJS.ErrnoException).code !== 'ERR_MODULE_NOT_FOUND') throw cause;
    throw new Error(`${user} needs a package that is not installed. Run: npm install ${packages}`, { cause });
  }
}
