// Runs an executable's `main` under Node. It suits both of Node's kinds of module, since the nearest
// package.json decides which this is.

async function run() {
  const file = (await import("node:fs")).realpathSync(process.argv[1]);
  const around = await surroundings(file);
  const { Worker, isMainThread, workerData } = around.threads;
  if (workerData === threadName) {
    serveAsThread(around);
    return;
  }
  // The engine would first compile quickly and badly, and cannot replace a loop that is running.
  around.require("node:v8").setFlagsFromString("--no-liftoff");
  const words = workerData ?? process.argv.slice(1);
  if (isMainThread && program.isRecursive && !program.hasThreads) {
    // Only a worker's stack can be made deep.
    new Worker(file, { ...threadOptions, workerData: words }).on("exit", (status) => {
      process.exitCode = status;
    });
    return;
  }
  const threads = program.hasThreads ? [`--num-threads=${around.processors}`] : [];
  await instantiate(around, { thisProgram: words[0], arguments: [...threads, ...words.slice(1)] });
}

run();
