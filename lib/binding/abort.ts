/** Rejects as soon as `signal` aborts, without waiting for the addon to stop. */
export function untilAborted<T>(work: Promise<T>, signal: AbortSignal | undefined, cancel: () => void): Promise<T> {
  // `cancel` keeps the native `Canceller` alive. If that were garbage-collected, the work would stop.
  if (!signal) return work.finally(cancel);
  return new Promise((resolve, reject) => {
    const abort = (): void => {
      cancel();
      reject(signal.reason);
    };
    signal.addEventListener('abort', abort, { once: true });
    work.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
  });
}
