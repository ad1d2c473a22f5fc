// Frames over a child's pipes, or this process's own. Only Node runs this.

import type { ChildOptions, Data, End, Transport } from "./api.js";
import type { Framing } from "./framing.js";
import { framed, Splitter } from "./framing.js";
import { failure, Inbox, load } from "./transports.js";

// Declared here so that the package needs neither the DOM's types nor Node's.
declare function setTimeout(run: () => void, milliseconds: number): unknown;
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

/**
 * A process and all that it started, as a launcher such as npx does. With no `ps`, only the process.
 *
 * A process group would need no `ps`, but Ctrl-C would not reach it, and Node then runs no cleanup.
 */
function familyOf(pid: number, spawnSync: any): number[] {
  const { stdout } = spawnSync("ps", ["-A", "-o", "pid=", "-o", "ppid="], { encoding: "utf8" });
  const rows = [...String(stdout).matchAll(/(\d+) +(\d+)/g)];
  const family = new Set([pid]);
  for (const member of family) {
    for (const [, each, parent] of rows) if (Number(parent) === member) family.add(Number(each));
  }
  return [...family];
}

/** Returns the processes that were still there. */
function signal(pids: number[], name: string | 0): number[] {
  return pids.filter((pid) => {
    try {
      return process.kill(pid, name);
    } catch {
      return false;
    }
  });
}

async function withinGrace(isDone: () => boolean): Promise<boolean> {
  for (const deadline = Date.now() + EXIT_GRACE_MS; !isDone(); ) {
    if (Date.now() > deadline) return false;
    await new Promise<void>((resolve) => setTimeout(resolve, 5));
  }
  return true;
}

/** For each child that runs, what lists its family. */
const children = new Set<() => number[]>();
const killChildren = () => children.forEach((family) => signal(family(), "SIGKILL"));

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
  const { spawn, spawnSync } = await load("node:child_process");
  const running = spawn(argv[0], argv.slice(1), { env, cwd, stdio: ["pipe", "pipe", "inherit"] });
  await new Promise((resolve, reject) => running.on("spawn", resolve).on("error", reject));
  if (!children.size) process.on("exit", killChildren);
  const family = () => familyOf(running.pid, spawnSync);
  children.add(family);

  const exited = new Promise<End>((resolve) => {
    running.on("exit", (code: number | null, name: string) => {
      children.delete(family);
      if (!children.size) process.off("exit", killChildren);
      if (code === null) resolve({ normal: false, reason: `${argv[0]} was ended by ${name}` });
      else resolve({ normal: code === 0, code, reason: `${argv[0]} exited with status ${code}` });
    });
  });
  const stop = async () => {
    running.stdin.end();
    if (!(await withinGrace(() => !children.has(family)))) {
      let left = signal(family(), "SIGTERM");
      await withinGrace(() => !(left = signal(left, 0)).length);
      signal(left, "SIGKILL");
    }
    const end = await exited;
    running.stdout.destroy();
    return end;
  };
  let stopping: Promise<End> | undefined;
  const reap = () => (stopping ??= stop());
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
