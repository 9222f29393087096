/** A client's commands in `server` mode, each kept until it is known whether `step` got it. */
export class SentCommands {
  /** Oldest first, each with its number in the reliable channel. */
  readonly #commands: { readonly number: number; readonly message: Uint8Array }[] = [];

  add(number: number, message: Uint8Array): void {
    this.#commands.push({ number, message });
  }

  /** Forgets those before this number, which have run. */
  forgetBefore(number: number): void {
    if (this.#commands.length > 0) this.#commands.splice(0, this.#countBefore(number));
  }

  /** Gives up those from this number on, and returns them. */
  takeFrom(number: number): Uint8Array[] {
    return this.#commands.splice(this.#countBefore(number)).map(({ message }) => message);
  }

  #countBefore(number: number): number {
    const index = this.#commands.findIndex((command) => command.number >= number);
    return index < 0 ? this.#commands.length : index;
  }
}
