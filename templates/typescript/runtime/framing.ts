// Where one frame ends and the next begins in a stream of bytes. Only Node runs this.

declare const Buffer: { concat(parts: Uint8Array[]): Uint8Array; byteLength(text: string): number };
declare const TextDecoder: any;

export type Framing = "lines" | "content-length";

const NEWLINE = 10;
const MAX_HEADER = 8192;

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
  #header = "";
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
      if (this.#framing === "lines") this.#checkSize(this.#size);
      else if (!inBody && this.#header.length + this.#size > MAX_HEADER) {
        throw new Error(`a frame's header is longer than ${MAX_HEADER} bytes`);
      }
      if (!whole) return;
      start = inBody ? end : end + 1;
      this.#length = undefined;
      const data = this.#take();
      if (!inBody && this.#framing === "content-length") this.#readHeader(String(data));
      else if (inBody || typeof data !== "string" || data.trim()) this.#onFrame(data);
    }
  }

  end(): void {
    if (this.#framing === "lines") this.push(Uint8Array.of(NEWLINE));
    else if (this.#size || this.#header || this.#length) {
      throw new Error("the stream ended inside a frame");
    }
  }

  /** What is not UTF-8 stays bytes, which the codec reports as a bad frame. */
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
    if (line.trim()) this.#header += `${line}\n`;
    else if (this.#header) {
      const length = /^content-length:[ \t]*(\d+)[ \t]*$/im.exec(this.#header)?.[1];
      if (!length) throw new Error("a frame's header has no valid Content-Length");
      this.#header = "";
      this.#length = Number(length);
      this.#checkSize(this.#length);
    }
  }

  #checkSize(size: number): void {
    if (size > this.#maxSize) throw new RangeError(`a frame is larger than ${this.#maxSize} bytes`);
  }
}
