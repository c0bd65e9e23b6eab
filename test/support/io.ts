function recorder(isTerminal, signal) {
  const chunks = [];
  return {
    chunks,
    isTerminal,
    columns: isTerminal ? 100 : undefined,
    async write(data) {
      signal.throwIfAborted();
      chunks.push(typeof data === "string" ? Buffer.from(data) : data);
    },
  };
}

/**
 * An `Io` that records what a command writes: `bytes()` and `text()` give its standard output, `errors()` its standard error.
 * `stdin` is text, bytes, or an iterable of pieces.
 */
export function testIo({ cwd, env = {}, stdin, isTerminal = false, signal = new AbortController().signal }) {
  const [stdout, stderr] = [recorder(isTerminal, signal), recorder(isTerminal, signal)];
  return {
    cwd,
    env,
    stdout,
    stderr,
    signal,
    isStdinReadable: stdin !== undefined,
    async *stdin() {
      const pieces = typeof stdin === "string" || stdin instanceof Uint8Array ? [stdin] : (stdin ?? []);
      for await (const piece of pieces) yield Buffer.from(piece);
    },
    bytes: () => Buffer.concat(stdout.chunks),
    text: () => Buffer.concat(stdout.chunks).toString(),
    errors: () => Buffer.concat(stderr.chunks).toString(),
  };
}
