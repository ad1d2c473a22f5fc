// Frames over a child's pipes, or this process's own. Only Node runs this.

import type { ChildOptions, Data, End, Transport } from "./api.js";
import type { Framing } from "./framing.js";
import { framed, Splitter } from "./framing.js";
import { failure, Inbox, load } from "./transports.js";

// Declared here so that the package needs neither the DOM's types nor Node's.
declare function setTimeout(run: () => void, milliseconds: number): unknown;
declare function clearTimeout(timer: unknown): void;
declare const process: any;

const EXIT_GRACE_MS = 2000;

/** Frames over two of Node's streams. `onEnd` is told when no more can be read, and of any fault. */
function overPipes(
  input: any,
  output: any,
  framing: Framing,
  maxSize: number,
  onEnd: (fault?: End) => void,
) {
  const inbox = new Inbox(input);
  const splitter = new Splitter(framing, maxSize, inbox.put);
  // Bound now, since `stdio` replaces it.
  const write = output.write.bind(output);
  const fail = (error: unknown) => {
    input.destroy();
    onEnd(failure(error));
  };
  const guarded = (step: (chunk: Uint8Array) => void) => (chunk: Uint8Array) => {
    try {
      step(chunk);
    } catch (error) {
      fail(error);
    }
  };
  const read = (chunk: Uint8Array) => splitter.push(chunk);
  const finish = () => {
    splitter.end();
    onEnd();
  };
  input.on("data", guarded(read));
  input.on("end", guarded(finish));
  input.on("error", fail);
  // The write that failed reports it, and what the peer has already sent can still be read.
  output.on("error", () => {});
  const send = (data: Data) =>
    new Promise<void>((resolve, reject) => {
      if (typeof data !== "string") throw new TypeError(`${framing} cannot carry a binary message`);
      // Frames that are sent together share one system call.
      if (!output.writableCorked) {
        output.cork();
        process.nextTick(() => output.uncork());
      }
      write(framed(framing, data), (error: unknown) => (error ? reject(error) : resolve()));
    });
  const { listen, pause, resume } = inbox;
  return { inbox, transport: { listen, pause, resume, send } };
}

const children = new Set<any>();
const killChildren = () => children.forEach((each) => each.kill("SIGKILL"));

/** Runs a program, with no shell. Closing ends its input, and then signals it until it is gone. */
export async function child(
  argv: readonly string[],
  framing: Framing,
  maxSize: number,
  { env, cwd }: ChildOptions = {},
): Promise<Transport> {
  if (!Array.isArray(argv) || !argv.length) {
    throw new TypeError("give the program and its arguments as a list");
  }
  const { spawn } = await load("node:child_process");
  const running = spawn(argv[0], argv.slice(1), { env, cwd, stdio: ["pipe", "pipe", "inherit"] });
  await new Promise((resolve, reject) => running.on("spawn", resolve).on("error", reject));
  if (!children.size) process.on("exit", killChildren);
  children.add(running);

  const exited = new Promise<End>((resolve) => {
    running.on("exit", (code: number | null, signal: string) => {
      children.delete(running);
      if (!children.size) process.off("exit", killChildren);
      if (code === null) resolve({ normal: false, reason: `${argv[0]} was ended by ${signal}` });
      else resolve({ normal: code === 0, code, reason: `${argv[0]} exited with status ${code}` });
    });
  });
  const reap = async () => {
    running.stdin.end();
    const timers = ["SIGTERM", "SIGKILL"].map((signal, index) =>
      setTimeout(() => running.kill(signal), (index + 1) * EXIT_GRACE_MS),
    );
    const end = await exited;
    timers.forEach(clearTimeout);
    running.stdout.destroy();
    return end;
  };
  const finish = async (fault?: End) => {
    const end = await reap();
    inbox.end(fault ? { ...end, ...fault } : end);
  };
  const { inbox, transport } = overPipes(running.stdout, running.stdin, framing, maxSize, finish);
  void exited.then(() => {
    // A program that the child started may hold the pipe open. What is in it is still read.
    inbox.readToEnd();
    (setTimeout(finish, EXIT_GRACE_MS) as any).unref();
  });
  return {
    ...transport,
    async close() {
      inbox.close();
      await reap();
    },
  };
}

/** This process's own pipes. From now on, whatever else is written to stdout goes to stderr. */
export async function stdio(framing: Framing, maxSize: number): Promise<Transport> {
  const { stdin, stdout, stderr } = process;
  const finish = (fault?: End) => inbox.end(fault ?? { normal: true, reason: "" });
  const { inbox, transport } = overPipes(stdin, stdout, framing, maxSize, finish);
  stdout.write = stderr.write.bind(stderr);
  return {
    ...transport,
    close() {
      inbox.close();
      stdin.destroy();
    },
  };
}
