// What has arrived and is not yet taken: events, a stream's items, or work for handlers.

import { EventsLost } from "./errors.js";

export interface Limits {
  count: number;
  size: number;
}

const DONE = { done: true, value: undefined } as const;

/** A promise that knows whether `Promise.race` or the like took it, and so may have left it. */
class Wait<Value> extends Promise<Value> {
  raced = false;

  override then(onValue?: any, onError?: any): Promise<any> {
    this.raced = true;
    return super.then(onValue, onError);
  }
}
// `await` skips `then` only for what it takes for a plain promise.
Wait.prototype.constructor = Promise;

/** Oldest first. Past its limits it drops the oldest, and its reader is told so at the gap. */
export class Queue<Item> {
  // By position, since taking from the front of a long array costs time in its length.
  readonly #entries = new Map<number, [item: Item, size: number]>();
  readonly #readers: ((next: IteratorResult<Item> | Promise<IteratorResult<Item>>) => void)[] = [];
  readonly #limits: Limits;
  #first = 0;
  #size = 0;
  #lost = 0;
  #end: { error?: unknown } | undefined;
  /** The last wait, until somebody looks at what it gave. */
  #unseen: Wait<IteratorResult<Item>> | undefined;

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
    return this.#readers.length > 0;
  }

  /** Returns the items that were dropped to make room. */
  push(item: Item, size: number): Item[] {
    const dropped: Item[] = [];
    if (this.awaited) {
      this.#readers.shift()!({ done: false, value: item });
      return dropped;
    }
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
    for (const reader of this.#readers.splice(0)) reader(this.#last());
  }

  /** A wait that lost a race is given again, so that its item is not lost with it. */
  next(): Promise<IteratorResult<Item>> {
    if (this.#unseen?.raced) {
      this.#unseen.raced = false;
      return this.#unseen;
    }
    this.#unseen = undefined;
    const lost = this.#lost;
    this.#lost = 0;
    if (lost) return Promise.reject(new EventsLost(lost));
    if (this.length) return Promise.resolve({ done: false, value: this.shift()! });
    return this.#end ? this.#last() : this.#wait();
  }

  #last(): Promise<IteratorResult<Item>> {
    return "error" in this.#end! ? Promise.reject(this.#end.error) : Promise.resolve(DONE);
  }

  #wait(): Promise<IteratorResult<Item>> {
    const wait = new Wait<IteratorResult<Item>>((resolve) => {
      const see = () => void (this.#unseen === wait && (this.#unseen = undefined));
      this.#readers.push((next) => {
        if (next instanceof Promise) return resolve(next);
        resolve({
          done: false,
          get value() {
            see();
            return next.value;
          },
        });
      });
    });
    return (this.#unseen = wait);
  }
}
