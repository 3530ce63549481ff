// This runs inside Emscripten's own script, whose variables it can see.

// The buffer is replaced whenever the memory grows.
Module["currentBuffer"] = () => wasmMemory.buffer;

// Only executables have one.
Module["fileSystem"] = () => FS;
