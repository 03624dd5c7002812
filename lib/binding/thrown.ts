// What host code has thrown, by number. An error loses its identity on the way through the addon, and one
// call may fail with what another's `sdk` threw, when they share a read.

const MOST_KEPT = 4096;

const errors = new Map<number, { cause: unknown }>();
let lastId = 0;
let callsInFlight = 0;

export function remember(cause: unknown): number {
  lastId = (lastId + 1) >>> 0;
  errors.set(lastId, { cause });
  errors.delete((lastId - MOST_KEPT) >>> 0);
  return lastId;
}

export function recall(id: number | null): { cause: unknown } | undefined {
  return id === null ? undefined : errors.get(id);
}

/** Runs a call of the addon. The table of errors is cleared once no call is in flight. */
export async function keepingErrors<T>(call: () => Promise<T>): Promise<T> {
  callsInFlight += 1;
  try {
    return await call();
  } finally {
    callsInFlight -= 1;
    if (callsInFlight === 0) errors.clear();
  }
}
