// Runs an executable's `main` under Node. It suits both of Node's kinds of module, since the nearest
// package.json decides which this is.

/** Emscripten takes every standard stream for a terminal, and no other file for a pipe. */
function describeFiles(files, require) {
  for (const stream of files.streams.slice(0, 3)) {
    stream.tty = require("node:tty").isatty(stream.fd);
  }
  const open = files.open;
  files.open = (...values) => {
    const stream = open.apply(files, values);
    stream.seekable = require("node:fs").fstatSync(stream.nfd).isFile();
    return stream;
  };
}

async function run() {
  const file = (await import("node:fs")).realpathSync(process.argv[1]);
  const around = await surroundings(file);
  const { Worker, isMainThread, workerData } = around.threads;
  if (workerData === threadName) {
    serveAsThread(around);
    return;
  }
  const words = workerData ?? process.argv.slice(1);
  if (isMainThread && program.isRecursive && !program.hasThreads) {
    // Only a worker's stack can be made deep.
    new Worker(file, { ...threadOptions, workerData: words }).on("exit", (status) => {
      process.exitCode = status;
    });
    return;
  }
  const threads = program.hasThreads ? [`--num-threads=${around.processors}`] : [];
  await instantiate(around, {
    thisProgram: words[0],
    arguments: [...threads, ...words.slice(1)],
    onRuntimeInitialized() {
      describeFiles(this.fileSystem(), around.require);
    },
  });
}

run();
