type Value = string | Uint8Array;

/** A row holds 2 MB, and a character takes at most two bytes of it. */
const LONGEST_PART = 900_000;

const partKey = (key: string, nth: number): string => `~${key}/${nth}`;

/** A Durable Object's synchronous storage, for values of any size. A long value's row holds its number of parts. */
export class Store {
  readonly #storage: DurableObjectStorage;
  readonly #rows: SyncKvStorage;

  constructor(storage: DurableObjectStorage) {
    this.#storage = storage;
    this.#rows = storage.kv;
  }

  /** Either all of `work`'s writes happen, or none. */
  atomically<T>(work: () => T): T {
    return this.#storage.transactionSync(work);
  }

  /** For a key that is not in use. A short value costs one row and no read. */
  add(key: string, value: Value): void {
    if (value.length <= LONGEST_PART) return this.#rows.put(key, value);
    this.atomically(() => {
      const parts = Math.ceil(value.length / LONGEST_PART);
      for (let nth = 0; nth < parts; nth++) {
        this.#rows.put(partKey(key, nth), value.slice(nth * LONGEST_PART, (nth + 1) * LONGEST_PART));
      }
      this.#rows.put(key, parts);
    });
  }

  write(key: string, value: unknown): void {
    this.atomically(() => {
      this.delete(key);
      this.add(key, JSON.stringify(value));
    });
  }

  delete(key: string): void {
    const row = this.#rows.get<Value | number>(key);
    if (row === undefined) return;
    this.#rows.delete(key);
    if (typeof row === "number") for (let nth = 0; nth < row; nth++) this.#rows.delete(partKey(key, nth));
  }

  #join<T extends Value>(key: string, row: T | number): T[] {
    if (typeof row !== "number") return [row];
    return Array.from({ length: row }, (_part, nth) => {
      const part = this.#rows.get<T>(partKey(key, nth));
      if (part === undefined) throw new Error(`a part of ${key} is missing from storage`);
      return part;
    });
  }

  bytes(key: string): Uint8Array[] | undefined {
    const row = this.#rows.get<Uint8Array | number>(key);
    return row === undefined ? undefined : this.#join(key, row);
  }

  read<T>(key: string): T | undefined {
    const row = this.#rows.get<string | number>(key);
    return row === undefined ? undefined : (JSON.parse(this.#join(key, row).join("")) as T);
  }

  /** The JSON text of each value in a range of keys, in order. */
  *texts(range: SyncKvListOptions): Generator<string> {
    for (const [key, row] of this.#rows.list<string | number>(range)) yield this.#join(key, row).join("");
  }
}
