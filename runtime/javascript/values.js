// Futhark's values in JavaScript. The manifest drives it all, and each operation is a function of the
// C API. A `Context` is one of that API, and holds a `Type` for each name in the manifest.

/** An error that the program, or its run-time system, has reported. */
export class FutharkError extends Error {
  name = "FutharkError";
}

function describe(value) {
  if (typeof value === "object" && value !== null) {
    return handles.has(value) ? `a ${handles.get(value).type.name}` : "an object";
  }
  return typeof value === "string" ? JSON.stringify(value) : String(value);
}

// ---- Scalars
//
// `encode` checks a value and gives what C takes, and `decode` undoes that. `Stored` is the typed
// array that holds such elements in memory, and `Shown`, where it differs, the one that callers get.

function integerType(name, Stored) {
  const bits = 8 * Stored.BYTES_PER_ELEMENT;
  const least = name.startsWith("i") ? -(2 ** (bits - 1)) : 0;
  const end = least + 2 ** bits;
  function encode(value) {
    // A larger number may already have been rounded.
    if (typeof value !== "bigint" && !Number.isSafeInteger(value)) {
      throw new TypeError(`expected a whole number of type ${name}, not ${describe(value)}`);
    }
    if (value < least || value >= end) {
      throw new RangeError(`${value} is beyond the range of ${name}`);
    }
    return bits === 64 ? BigInt(value) : Number(value);
  }
  return { name, Stored, encode };
}

function floatType(name, Stored) {
  function encode(value) {
    if (typeof value !== "number") {
      throw new TypeError(`expected a number of type ${name}, not ${describe(value)}`);
    }
    return value;
  }
  return { name, Stored, encode };
}

function halfType(module) {
  const { encode } = floatType("f16");
  return {
    name: "f16",
    Stored: Uint16Array,
    Shown: Float32Array,
    encode: (value) => module._rd_bits_of_half(encode(value)),
    decode: (bits) => module._rd_number_of_half(bits),
  };
}

const booleanType = {
  name: "bool",
  Stored: Uint8Array,
  Shown: Uint8Array,
  encode(value) {
    if (typeof value !== "boolean" && value !== 0 && value !== 1) {
      throw new TypeError(`expected a boolean, not ${describe(value)}`);
    }
    return Number(value);
  },
  decode: (byte) => byte !== 0,
};

function scalarTypes(module) {
  return [
    integerType("i8", Int8Array),
    integerType("i16", Int16Array),
    integerType("i32", Int32Array),
    integerType("i64", BigInt64Array),
    integerType("u8", Uint8Array),
    integerType("u16", Uint16Array),
    integerType("u32", Uint32Array),
    integerType("u64", BigUint64Array),
    halfType(module),
    floatType("f32", Float32Array),
    floatType("f64", Float64Array),
    booleanType,
  ];
}

// ---- Values that live in WebAssembly's memory

/** For each such value, its type and its address, which is 0 once it is freed. */
const handles = new WeakMap();

function handleOf(value) {
  const handle = handles.get(value);
  if (handle.address === 0) {
    throw new FutharkError(`this ${handle.type.name} has been ${handle.fate ?? "freed"}`);
  }
  return handle;
}

/** Makes a call that may change the values in place, and then frees them. No other value changes. */
function consuming(values, call) {
  for (const { type, address } of values.map(handleOf)) {
    type.context.check(type.context.call("rd_unshare", address) !== 0);
  }
  try {
    return call();
  } finally {
    for (const value of values) {
      handles.get(value).fate = "consumed by an entry point";
      value.free();
    }
  }
}

class FutharkValue {
  /** Does nothing if the value or its module has been freed already. */
  free() {
    const handle = handles.get(this);
    if (handle.address !== 0 && handle.type.context.isOpen) {
      handle.type.context.call(handle.type.description.ops.free, handle.address);
    }
    handle.address = 0;
  }
}

export class FutharkArray extends FutharkValue {
  shape() {
    const { type, address } = handleOf(this);
    const { ops, rank } = type.description;
    return type.context.view(BigInt64Array, type.context.call(ops.shape, address), rank).slice();
  }

  async values() {
    return this.toTypedArray();
  }

  toTypedArray() {
    const { Shown, decode } = handleOf(this).type.element;
    return Shown ? Shown.from(elementsOf(this), decode) : elementsOf(this).slice();
  }

  toArray() {
    const { decode } = handleOf(this).type.element;
    const elements = elementsOf(this);
    const shape = Array.from(this.shape(), Number);
    let next = 0;
    const element = () => (decode ? decode(elements[next++]) : elements[next++]);
    const nested = (depth) =>
      depth < shape.length
        ? Array.from({ length: shape[depth] }, () => nested(depth + 1))
        : element();
    return nested(0);
  }
}

/** A view that lasts only until the memory next grows. */
function elementsOf(array) {
  const { type, address } = handleOf(array);
  const count = Number(array.shape().reduce((product, size) => product * size));
  const data = type.context.call(type.description.ops.values_raw, address);
  return type.context.view(type.element.Stored, count > 0 ? data : 0, count);
}

export class FutharkOpaque extends FutharkValue {
  /** A field of a record or a tuple. It shares the memory of the whole, and is freed separately. */
  project(name) {
    const { type, address } = handleOf(this);
    const field = type.fields?.find((each) => each.name === String(name));
    if (!field) {
      throw new TypeError(`${type.name} has no field ${describe(name)}`);
    }
    return type.context.result(field.type, field.project, address);
  }
}

// ---- The types of those values

class Type {
  // A scalar's type has these too.
  Stored = Uint32Array;

  constructor(context, name, description) {
    this.context = context;
    this.name = name;
    this.description = description;
  }

  encode(value) {
    const type = handles.get(value)?.type;
    if (type !== this) {
      const origin = type?.name === this.name ? " of another FutharkModule" : "";
      throw new TypeError(`expected a ${this.name}, not ${describe(value)}${origin}`);
    }
    return handleOf(value).address;
  }

  decode(address) {
    const value = this instanceof ArrayType ? new FutharkArray() : new FutharkOpaque();
    handles.set(value, { type: this, address });
    return value;
  }
}

class ArrayType extends Type {
  get element() {
    return this.context.types.get(this.description.elemtype);
  }

  /** An array with a copy of the row-major elements in `data`. */
  from_data(data, ...shape) {
    const { ops, rank } = this.description;
    if (!Array.isArray(data) && !ArrayBuffer.isView(data)) {
      throw new TypeError(`expected an array or a typed array, not ${describe(data)}`);
    }
    const sizes = shape.map(this.context.types.get("i64").encode);
    if (sizes.length !== rank) {
      throw new TypeError(`a ${this.name} has ${rank} sizes, but ${sizes.length} were given`);
    }
    if (Number(sizes.reduce((product, size) => product * size)) !== data.length) {
      throw new RangeError(`${data.length} elements do not fill the shape [${sizes.join("][")}]`);
    }
    const { Stored, Shown, encode } = this.element;
    const elements = data instanceof Stored && !Shown ? data : Stored.from(data, encode);
    const empty = this.context.call(ops.new_raw, 0, ...sizes);
    const address = this.context.call("rd_give_memory", empty);
    this.context.check(address === 0);
    const array = this.decode(address);
    elementsOf(array).set(elements);
    return array;
  }

  /** An array with a copy of the elements of nested JavaScript arrays. */
  from_jsarray(nested) {
    const shape = [];
    let rows = [nested];
    while (shape.length < this.description.rank) {
      const size = rows[0]?.length ?? 0;
      const odd = rows.findIndex((row) => typeof row !== "object" || row?.length !== size);
      if (odd >= 0) {
        throw new TypeError(`expected ${size} elements in each row, not ${describe(rows[odd])}`);
      }
      shape.push(size);
      rows = rows.flatMap((row) => Array.from(row));
    }
    return this.from_data(rows, ...shape);
  }
}

/** Of a record, a tuple, or an array of those. */
class RecordType extends Type {
  get fields() {
    return (this.description.record ?? this.description.record_array).fields;
  }

  /** Takes the fields in the order of the manifest. The result shares their memory. */
  from_fields(...values) {
    const make = this.description.record?.new ?? this.description.record_array.zip;
    const encoded = this.context.encodeAll(this.name, this.fields, values);
    return this.context.result(this.name, make, ...encoded);
  }
}

function makeType(context, name, description) {
  if (description.kind === "array") {
    return new ArrayType(context, name, description);
  }
  const hasFields = description.record || description.record_array;
  return new (hasFields ? RecordType : Type)(context, name, description);
}

// ---- Contexts

class Context {
  types = new Map();
  #module;
  #config;
  #address = 0;
  #out; // Where a function of the C API leaves its result.

  constructor(module, { profiling = false, logging = false, tuning = {} }) {
    this.#module = module;
    for (const scalar of scalarTypes(module)) {
      this.types.set(scalar.name, scalar);
    }
    for (const [name, description] of Object.entries(program.manifest.types)) {
      this.types.set(name, makeType(this, name, description));
    }
    try {
      this.#out = this.#allocated(module._malloc(8));
      this.#config = this.#allocated(module._rd_new_config(module.threads, profiling, logging));
      Object.entries(tuning).forEach(([name, value]) => this.#tune(name, value));
      this.#address = this.#allocated(module[`_${program.prefix}_context_new`](this.#config));
      const error = this.text("get_error");
      if (error) {
        throw new FutharkError(error.trimEnd());
      }
    } catch (error) {
      this.close();
      throw error;
    }
  }

  #allocated(address) {
    if (address === 0) {
      throw new FutharkError("Out of memory.");
    }
    return address;
  }

  #tune(name, value) {
    const number = this.types.get("i64").encode(value);
    const bytes = new TextEncoder().encode(`${name}\0`);
    const text = this.#allocated(this.#module._malloc(bytes.length));
    this.view(Uint8Array, text, bytes.length).set(bytes);
    const exists = this.#module._rd_tune(this.#config, text, number);
    this.#module._free(text);
    if (!exists) {
      throw new FutharkError(`There is no tuning parameter ${describe(name)}.`);
    }
  }

  get isOpen() {
    return this.#address !== 0;
  }

  close() {
    if (this.isOpen) {
      this.control("free");
    }
    if (this.#config) {
      this.#module[`_${program.prefix}_context_config_free`](this.#config);
    }
    this.#module._free(this.#out);
    this.#address = this.#config = this.#out = 0;
  }

  view(Elements, address, count) {
    // WebAssembly's addresses arrive as signed numbers.
    return new Elements(this.#module.currentBuffer(), address >>> 0, count);
  }

  /** Calls a C function whose first parameter is the context. */
  call(name, ...values) {
    if (!this.isOpen) {
      throw new FutharkError("the FutharkModule has been freed");
    }
    return this.#module[`_${name}`](this.#address, ...values);
  }

  /** Calls `futhark_context_<name>`. */
  control(name) {
    return this.call(`${program.prefix}_context_${name}`);
  }

  /** The same, for a function that gives a string from `malloc`, or null. */
  text(name) {
    const address = this.control(name);
    const rest = this.view(Uint8Array, address);
    // Browsers decode no shared memory, so the bytes are copied.
    const text = address === 0 ? "" : new TextDecoder().decode(rest.slice(0, rest.indexOf(0)));
    this.#module._free(address);
    return text;
  }

  check(hasFailed) {
    if (hasFailed) {
      throw new FutharkError(this.text("get_error").trimEnd() || "Out of memory.");
    }
  }

  /** Calls a C function that gives a status, and a value of the named type through a pointer. */
  result(typeName, name, ...values) {
    this.check(this.call(name, this.#out, ...values) !== 0);
    const type = this.types.get(typeName);
    const [stored] = this.view(type.Stored, this.#out, 1);
    return type.decode ? type.decode(stored) : stored;
  }

  /** What C takes for the `values` of the `parameters` of `owner`. */
  encodeAll(owner, parameters, values) {
    if (values.length !== parameters.length) {
      throw new TypeError(`${owner} takes ${parameters.length} values, not ${values.length}`);
    }
    return parameters.map(({ name, type }, position) => {
      try {
        return this.types.get(type).encode(values[position]);
      } catch (error) {
        throw new error.constructor(`${owner}, ${name}: ${error.message}`);
      }
    });
  }
}
