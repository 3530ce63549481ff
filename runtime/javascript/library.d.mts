/** The typed array that holds elements of each type. */
export interface TypedArrays {
  i8: Int8Array;
  i16: Int16Array;
  i32: Int32Array;
  i64: BigInt64Array;
  u8: Uint8Array;
  u16: Uint16Array;
  u32: Uint32Array;
  u64: BigUint64Array;
  f16: Float32Array;
  f32: Float32Array;
  f64: Float64Array;
  bool: Uint8Array;
}

export type ScalarName = keyof TypedArrays;

/** A scalar as the program gives it. */
export type Scalar<T extends ScalarName> = T extends "bool"
  ? boolean
  : T extends "i64" | "u64"
    ? bigint
    : number;

/** A scalar as the program takes it. */
export type Argument<T extends ScalarName> = T extends "bool"
  ? boolean
  : T extends "f16" | "f32" | "f64"
    ? number
    : number | bigint;

type Nested<T, Rank, Depth extends 0[] = []> = Depth["length"] extends Rank
  ? T
  : Nested<T, Rank, [...Depth, 0]>[];

type Sizes<Rank, Given extends unknown[] = []> = Given["length"] extends Rank
  ? Given
  : Sizes<Rank, [...Given, number | bigint]>;

/** An error that the program, or its run-time system, has reported. */
export class FutharkError extends Error {}

/** An array of scalars in WebAssembly's memory. */
export class FutharkArray<T extends ScalarName = ScalarName, Rank extends number = number> {
  private constructor();
  protected readonly futharkType: [T, Rank];
  shape(): BigInt64Array;
  /** A copy of the elements, in row-major order. */
  values(): Promise<TypedArrays[T]>;
  /** The same, at once. */
  toTypedArray(): TypedArrays[T];
  /** A copy of the elements, as nested arrays. */
  toArray(): Nested<Scalar<T>, Rank>;
  free(): void;
}

/** Any other value in WebAssembly's memory. */
export class FutharkOpaque<Name extends string = string, Fields = {}> {
  private constructor();
  protected readonly futharkType: Name;
  /** A field of a record or a tuple. It shares the memory of the whole, and is freed separately. */
  project<Field extends keyof Fields>(name: Field): Fields[Field];
  free(): void;
}

export interface FutharkType {
  readonly name: string;
}

export interface FutharkArrayType<T extends ScalarName, Rank extends number> extends FutharkType {
  /** An array with a copy of the row-major elements in `data`. */
  from_data(data: TypedArrays[T] | Argument<T>[], ...shape: Sizes<Rank>): FutharkArray<T, Rank>;
  /** An array with a copy of the elements of nested JavaScript arrays. */
  from_jsarray(nested: Nested<Argument<T>, Rank>): FutharkArray<T, Rank>;
}

export interface FutharkRecordType<Value, Fields extends unknown[]> extends FutharkType {
  /** Takes a record's fields in alphabetical order. The result shares their memory. */
  from_fields(...fields: Fields): Value;
}

/** The program's WebAssembly, with its memory and its threads. */
export interface LoadedModule {
  readonly threads: number;
  /** Stops the threads, after which the module cannot be used. */
  terminate(): void;
}

export interface ModuleOptions {
  /** For `wasm-multicore`; by default, one for each core. */
  threads?: number;
  /** The bytes of the .wasm file, if it does not lie beside this module. */
  wasmBinary?: ArrayBuffer | Uint8Array;
  /** Gets each line of a trace or a log. */
  printErr?(line: string): void;
}

/** Loads the WebAssembly, and starts its threads. */
export default function Module(options?: ModuleOptions): Promise<LoadedModule>;

export interface ContextOptions {
  profiling?: boolean;
  logging?: boolean;
  /** Values for tuning parameters, by their names. */
  tuning?: Record<string, number | bigint>;
}

/** An instance of the program, which owns the values that it makes. */
export class FutharkModule {
  readonly entry: FutharkEntries;
  readonly types: FutharkTypes;
  /** Without a module, it loads one of its own. */
  init(module?: LoadedModule, options?: ContextOptions): Promise<void>;
  /** Frees the instance and all its values. */
  free(): void;
  /** Calls are complete when they return, so there is nothing to wait for. */
  context_sync(): void;
  /** Gives the memory that is kept for reuse back to WebAssembly's allocator. */
  clear_caches(): void;
  /** The profile, as JSON. */
  report(): string;
  pause_profiling(): void;
  unpause_profiling(): void;
}

/** Futhark's first API, in which the entry points are methods too. */
export class FutharkContext extends FutharkModule {}

export function newFutharkContext(): Promise<
  FutharkContext & Omit<FutharkEntries, keyof FutharkModule | "then">
>;
