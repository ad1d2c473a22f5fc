// What has arrived and is not yet taken: events, a stream's items, or work for handlers.

import type { Signal } from "./api.js";
import { EventsLost } from "./errors.js";

export interface Limits {
  count: number;
  size: number;
}

const DONE = { done: true, value: undefined } as const;

type Resolver<Item> = (next: IteratorResult<Item> | Promise<IteratorResult<Item>>) => void;

/** Whether it is the engine's own function for settling a promise, as `Promise.race` gives to `then`. */
function isResolver(callback: unknown): boolean {
  return typeof callback === "function" && !callback.name && `${callback}`.includes("[native code]");
}

/** What `next` gives while the queue is empty. It takes no item once all its races are over. */
class Wait<Item> extends Promise<IteratorResult<Item>> {
  /** `Promise.all([next(), next()])` needs an item for each, so only the newest wait notes races. */
  isNewest = true;
  readonly #races: Resolver<Item>[] = [];

  override then(onValue?: any, onError?: any): Promise<any> {
    if (this.isNewest && isResolver(onValue)) this.#races.push(onValue);
    return super.then(onValue, onError);
  }

  // Its callbacks would look like resolvers.
  override finally(onSettled?: any): Promise<any> {
    return super.then().finally(onSettled);
  }

  /** Returns whether it took the item. If not, its result calls `takeLater` when `value` is read. */
  offer(item: Item, resolve: Resolver<Item>, takeLater: () => Item): boolean {
    if (!this.#races.length) {
      resolve({ done: false, value: item });
      return true;
    }
    let won = false;
    let held: [Item] | undefined;
    const next = {
      done: false as const,
      get value() {
        return (held ??= [takeLater()])[0];
      },
    };
    // A resolver looks for `then` on its argument, unless its promise is already settled.
    Object.defineProperty(next, "then", { get: () => void (won = true) });
    for (const race of this.#races) race(next);
    if (won) held = [item];
    resolve(next);
    return held !== undefined;
  }
}
// `await` skips `then` only for what it takes for a plain promise.
Wait.prototype.constructor = Promise;

/** Oldest first. Past its limits it drops the oldest, and its reader is told so at the gap. */
export class Queue<Item> {
  // By position, since taking from the front of a long array costs time in its length.
  readonly #entries = new Map<number, [item: Item, size: number]>();
  readonly #waits = new Map<Wait<Item>, Resolver<Item>>();
  readonly #limits: Limits;
  #first = 0;
  #size = 0;
  #lost = 0;
  #end: { error?: unknown } | undefined;
  #newest: Wait<Item> | undefined;

  constructor(limits: Limits) {
    this.#limits = limits;
  }

  get length(): number {
    return this.#entries.size;
  }

  get full(): boolean {
    return this.length >= this.#limits.count || this.#size >= this.#limits.size;
  }

  get awaited(): boolean {
    return this.#waits.size > 0;
  }

  /** Returns the items that were dropped to make room. */
  push(item: Item, size: number): Item[] {
    const dropped: Item[] = [];
    for (const [wait, finish] of this.#waits) if (wait.offer(item, finish, this.#takeLater)) return dropped;
    while (this.full) dropped.push(this.shift()!);
    this.#lost += dropped.length;
    this.#entries.set(this.#first + this.length, [item, size]);
    this.#size += size;
    return dropped;
  }

  shift(): Item | undefined {
    const entry = this.#entries.get(this.#first);
    if (!entry) return undefined;
    this.#entries.delete(this.#first++);
    this.#size -= entry[1];
    return entry[0];
  }

  /** What is queued can still be read. The first end is the one that counts. */
  end(how: { error?: unknown } = {}): void {
    this.#end ??= how;
    for (const finish of this.#waits.values()) finish(this.#last());
  }

  next(signal?: Signal): Promise<IteratorResult<Item>> {
    if (signal?.aborted) return Promise.reject(signal.reason);
    if (this.#newest) this.#newest.isNewest = false;
    const lost = this.#lost;
    this.#lost = 0;
    if (lost) return Promise.reject(new EventsLost(lost));
    if (this.length) return Promise.resolve({ done: false, value: this.shift()! });
    return this.#end ? this.#last() : this.#wait(signal);
  }

  #last(): Promise<IteratorResult<Item>> {
    return "error" in this.#end! ? Promise.reject(this.#end.error) : Promise.resolve(DONE);
  }

  #wait(signal: Signal | undefined): Wait<Item> {
    let resolve!: Resolver<Item>;
    const wait = new Wait<Item>((settle) => (resolve = settle));
    const finish: Resolver<Item> = (next) => {
      this.#waits.delete(wait);
      signal?.removeEventListener("abort", abort);
      resolve(next);
    };
    const abort = () => finish(Promise.reject(signal!.reason));
    signal?.addEventListener("abort", abort);
    this.#waits.set(wait, finish);
    return (this.#newest = wait);
  }

  /** For a program that comes back to a wait after its races were over. */
  #takeLater = (): Item => {
    if (!this.length) throw new Error("this wait was abandoned, and its event went to a later one");
    return this.shift()!;
  };
}
