/** Makes `listener` the process's only one for an event. Returns the function that puts the others back. */
export function listenAlone(event: string, listener: (thrown: unknown) => void): () => void {
  const emitter: NodeJS.EventEmitter = process;
  const others = emitter.rawListeners(event) as (() => void)[];
  emitter.removeAllListeners(event).on(event, listener);
  return () => {
    emitter.off(event, listener);
    for (const other of others) emitter.on(event, other);
  };
}
