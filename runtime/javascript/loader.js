// Starts a program's WebAssembly, under Node or in a browser.
//
// Ahead of this, the compiler puts `program`, which describes it, and Emscripten's scripts as the
// functions `emscripten` and `emscriptenThread`. Their parameters stand in for the globals that the
// scripts use. So all is in one file, which each new thread runs again.

const isNode = typeof process === "object" && typeof process.versions?.node === "string";

// Emscripten knows its threads by this name.
const threadName = "em-pthread";

// Node gives a thread 4 MiB of stack, which would end recursion at a few thousand calls.
const threadOptions = {
  resourceLimits: program.isRecursive ? { stackSizeMb: 256 } : {},
  // Otherwise Node would open its own streams, which makes writes to a full pipe fail.
  stdout: true,
  stderr: true,
  // Node refuses some of its own options in a thread, such as --input-type.
  execArgv: [],
};

/** What Emscripten's scripts need from their surroundings. `file` is this file's path or URL. */
async function surroundings(file) {
  if (!isNode) {
    return { processors: navigator.hardwareConcurrency, file };
  }
  const require = (await import("node:module")).createRequire(file);
  const path = file.startsWith("file:") ? require("node:url").fileURLToPath(file) : file;
  return {
    processors: require("node:os").availableParallelism(),
    file: path,
    folder: require("node:path").dirname(path),
    require,
    threads: require("node:worker_threads"),
  };
}

/** Gives Emscripten's module, with the `workers` that it has started. */
async function instantiate(around, settings) {
  const workers = [];
  let isLoading = true;
  let reject;
  const failure = new Promise((_, fail) => (reject = fail));
  function Thread() {
    const worker = isNode
      ? new around.threads.Worker(around.file, { ...threadOptions, workerData: threadName })
      : new Worker(around.file, { type: "module", name: threadName });
    // Emscripten's own handler comes next, and would throw where no one can catch it.
    worker[isNode ? "on" : "addEventListener"]("error", (cause) => {
      if (isLoading) {
        worker.onerror = () => {};
        reject(new Error(`cannot start a thread from ${around.file}`, { cause }));
      }
    });
    workers.push(worker);
    return worker;
  }
  // The last is in place of `global`, to which Emscripten would add Node's `Worker`.
  const create = emscripten(around.require, around.file, around.folder, Thread, {});
  try {
    const loading = create({ ...settings, mainScriptUrlOrBlob: around.file });
    const module = await Promise.race([loading, failure]);
    isLoading = false;
    return Object.assign(module, { workers });
  } catch (error) {
    workers.forEach((worker) => worker.terminate());
    throw error;
  }
}

/** Waits for work from Emscripten. */
function serveAsThread({ require, file, folder }) {
  // Emscripten 4 defines a thread's functions on `global`, and no caller's code shares this one.
  const create = emscripten(require, file, folder, undefined, globalThis);
  emscriptenThread(require, file, create, () => {});
}
