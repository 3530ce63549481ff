// The ES module of a library, with Futhark's JavaScript API. library.d.mts documents it.

async function readBinary(around) {
  const url = new URL(encodeURIComponent(program.binary), import.meta.url);
  if (isNode) {
    return around.require("node:fs/promises").readFile(url);
  }
  const response = await fetch(url);
  if (!response.ok) {
    throw new FutharkError(`cannot load ${url}: the server answered ${response.status}`);
  }
  return response.arrayBuffer();
}

/** Loads the WebAssembly, and starts its threads. */
export default async function Module({ threads, ...settings } = {}) {
  const around = await surroundings(import.meta.url);
  if (program.hasThreads && !isNode && !globalThis.crossOriginIsolated) {
    throw new FutharkError(
      "threads need a page that is served with `Cross-Origin-Opener-Policy: same-origin` and " +
        "`Cross-Origin-Embedder-Policy: require-corp`, from localhost or over HTTPS",
    );
  }
  if (threads !== undefined && !(Number.isInteger(threads) && threads > 0)) {
    throw new RangeError(`threads must be a whole number from 1, not ${describe(threads)}`);
  }
  settings.threads = program.hasThreads ? (threads ?? around.processors) : 1;
  settings.wasmBinary ??= await readBinary(around);
  const module = await instantiate(around, settings);
  // Idle threads should not keep Node running.
  module.workers.forEach((worker) => worker.unref?.());
  module.terminate = () => module.workers.forEach((worker) => worker.terminate());
  return module;
}

function entryFunction(context, name, { cfun, inputs, output }) {
  const type = context.types.get(output.type);
  const isTuple = output.type.startsWith("(") && type.description.record?.fields.length > 0;
  return (...values) => {
    const encoded = context.encodeAll(name, inputs, values);
    const consumed = values.filter((value, at) => inputs[at].unique && handles.has(value));
    if (consumed.some((value) => values.indexOf(value) !== values.lastIndexOf(value))) {
      throw new TypeError(`${name} consumes a value that it is given twice`);
    }
    const result = consuming(consumed, () => context.result(output.type, cfun, ...encoded));
    if (!isTuple) {
      return result;
    }
    const fields = type.fields.map((field) => result.project(field.name));
    result.free();
    return fields;
  };
}

/** The methods for a type that Futhark's first JavaScript API had, by their names in C. */
function olderMethods(type) {
  if (type instanceof ArrayType) {
    return [[type.description.ops.new, type.from_data.bind(type)]];
  }
  const projection = (field) => (value) =>
    type.context.result(field.type, field.project, type.encode(value));
  return (type.fields ?? []).map((field) => [field.project, projection(field)]);
}

export class FutharkModule {
  entry = Object.create(null);
  types = Object.create(null);
  #context;
  #ownModule; // One that `init` has loaded, which no one else can use.

  async init(module, options = {}) {
    const used = module ?? (await Module());
    try {
      if (this.#context?.isOpen) {
        throw new FutharkError("the FutharkModule is initialised already");
      }
      this.#context = new Context(used, options);
    } catch (error) {
      if (!module) {
        used.terminate();
      }
      throw error;
    }
    this.#ownModule = module ? undefined : used;
    this.#addMembers();
  }

  #addMembers() {
    for (const name of Object.keys(program.manifest.types)) {
      const type = (this.types[name] = this.#context.types.get(name));
      for (const [cName, method] of olderMethods(type)) {
        this[cName.slice(`${program.prefix}_`.length)] = method;
      }
      if (type instanceof ArrayType) {
        this[`${type.description.elemtype}_${type.description.rank}d`] = type;
      }
    }
    for (const [name, description] of Object.entries(program.manifest.entry_points)) {
      const isFree = !(name in this) || this[name] === this.entry[name];
      this.entry[name] = entryFunction(this.#context, name, description);
      // With a method `then`, this object would be taken for a promise.
      if (isFree && name !== "then") {
        this[name] = this.entry[name];
      }
    }
  }

  #opened() {
    if (!this.#context) {
      throw new FutharkError("the FutharkModule needs `await init()` first");
    }
    return this.#context;
  }

  free() {
    this.#context?.close();
    this.#ownModule?.terminate();
  }

  context_sync() {
    this.#opened().control("sync");
  }

  clear_caches() {
    this.#opened().control("clear_caches");
  }

  report() {
    return this.#opened().text("report");
  }

  pause_profiling() {
    this.#opened().control("pause_profiling");
  }

  unpause_profiling() {
    this.#opened().control("unpause_profiling");
  }
}

export class FutharkContext extends FutharkModule {}

export async function newFutharkContext() {
  const context = new FutharkContext();
  await context.init();
  return context;
}

// A browser's worker must listen before it first waits, or it loses its messages.
if (program.hasThreads && !isNode && globalThis.name === threadName) {
  serveAsThread({ file: import.meta.url });
} else if (program.hasThreads && isNode) {
  surroundings(import.meta.url).then((around) => {
    if (around.threads.workerData === threadName) {
      serveAsThread(around);
    }
  });
}
