// Where one frame ends and the next begins in a stream of bytes. Only Node runs this.

declare const Buffer: { concat(parts: Uint8Array[]): Uint8Array; byteLength(text: string): number };
declare const TextDecoder: any;

export type Framing = "lines" | "content-length";

const NEWLINE = 10;
const RETURN = 13;
const BLANK = /^[\t-\r ]*$/;
const MAX_HEADER = 8192;
const NO_LENGTH = "a frame's header has no valid Content-Length";

export function framed(framing: Framing, text: string): string {
  if (framing === "lines") return `${text}\n`;
  return `Content-Length: ${Buffer.byteLength(text)}\r\n\r\n${text}`;
}

/** Takes chunks and gives frames. It throws where the stream can no longer be followed. */
export class Splitter {
  readonly #framing: Framing;
  readonly #maxSize: number;
  readonly #onFrame: (data: string | Uint8Array) => void;
  readonly #decoder = new TextDecoder("utf-8", { fatal: true });
  // Joined only once they are whole, so that many small reads take linear time.
  #parts: Uint8Array[] = [];
  #size = 0;
  #headerSize = 0;
  /** The Content-Length among the headers that are being read. */
  #stated: number | undefined;
  /** The length of the body that is being read, if one is. */
  #length: number | undefined;

  constructor(framing: Framing, maxSize: number, onFrame: (data: string | Uint8Array) => void) {
    this.#framing = framing;
    this.#maxSize = maxSize;
    this.#onFrame = onFrame;
  }

  push(chunk: Uint8Array): void {
    for (let start = 0; start < chunk.length || this.#length === 0; ) {
      const inBody = this.#length !== undefined;
      const end = inBody ? start + this.#length! - this.#size : chunk.indexOf(NEWLINE, start);
      const whole = end >= 0 && end <= chunk.length;
      const part = chunk.subarray(start, whole ? end : chunk.length);
      this.#parts.push(part);
      this.#size += part.length;
      if (this.#framing === "lines") {
        if (part.length) this.#checkSize(part.at(-1) === RETURN ? this.#size - 1 : this.#size);
      } else if (!inBody && this.#headerSize + this.#size > MAX_HEADER) {
        throw new Error(`a frame's header is longer than ${MAX_HEADER} bytes`);
      }
      if (!whole) return;
      start = inBody ? end : end + 1;
      this.#length = undefined;
      const data = this.#take();
      if (!inBody && this.#framing === "content-length") this.#readHeader(String(data));
      else if (inBody || typeof data !== "string" || !BLANK.test(data)) this.#onFrame(data);
    }
  }

  end(): void {
    if (this.#size && !this.#length) this.push(Uint8Array.of(NEWLINE));
    if (this.#headerSize || this.#length) throw new Error("the stream ended inside a frame");
  }

  /** Drops a byte order mark. What is not UTF-8 stays bytes, which the codec reports as a bad frame. */
  #take(): string | Uint8Array {
    const bytes = this.#parts.length === 1 ? this.#parts[0]! : Buffer.concat(this.#parts);
    this.#parts = [];
    this.#size = 0;
    try {
      return this.#decoder.decode(bytes);
    } catch {
      return bytes;
    }
  }

  #readHeader(line: string): void {
    if (!BLANK.test(line)) {
      this.#headerSize += line.length + 1;
      const name = /^(-*[a-z\d][a-z\d-]*):/i.exec(line)?.[1];
      if (!name) throw new Error(`expected a header, got ${JSON.stringify(line.slice(0, 80))}`);
      if (name.toLowerCase() !== "content-length") return;
      const length = Number(/^[^:]+:[\t-\r ]*(\d{1,20})[\t-\r ]*$/.exec(line)?.[1]);
      if (Number.isNaN(length) || length !== (this.#stated ?? length)) throw new Error(NO_LENGTH);
      this.#stated = length;
    } else if (this.#headerSize) {
      if (this.#stated === undefined) throw new Error(NO_LENGTH);
      this.#checkSize(this.#stated);
      [this.#length, this.#stated, this.#headerSize] = [this.#stated, undefined, 0];
    }
  }

  #checkSize(size: number): void {
    if (size > this.#maxSize) throw new RangeError(`a frame is larger than ${this.#maxSize} bytes`);
  }
}
