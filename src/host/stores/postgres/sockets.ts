import { Socket } from 'node:net';

/** Makes the driver's sockets, so that they can be cut: its own way to close waits for the server. */
export class Sockets {
  readonly #open = new Set<Socket>();
  #isCut = false;

  readonly create = (): Socket => {
    const socket = new Socket();
    this.#open.add(socket.once('close', () => this.#open.delete(socket)));
    if (this.#isCut) this.cut();
    return socket;
  };

  /** After this turn of the event loop, so that a statement which was just issued still goes out. */
  cut(): void {
    this.#isCut = true;
    setImmediate(() => {
      for (const socket of this.#open) socket.destroy();
    });
  }
}
