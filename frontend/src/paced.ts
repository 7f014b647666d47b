const LEAST_REST_MS = 2000;
const REST_FOR_EACH_MS = 10;

/** Have a costly read rest between its runs, and the longer the more the last one took. */
export function paced<T>(read: () => Promise<T>): () => Promise<T> {
  let restsUntil = 0;
  return async () => {
    const rest = restsUntil - performance.now();
    if (rest > 0) await new Promise((resolve) => setTimeout(resolve, rest));
    const began = performance.now();
    const result = await read();
    const ended = performance.now();
    restsUntil =
      ended + Math.max(LEAST_REST_MS, REST_FOR_EACH_MS * (ended - began));
    return result;
  };
}
